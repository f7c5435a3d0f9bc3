"""The paper's network in PyTorch Geometric, as the baseline for `benchmarks.train_step`.

Tokens are packed end to end, the LSTM runs on packed sequences, attention scores are computed
for each node, and nothing is padded. It has the same weights as `regat_jax.model`, less PyTorch's
second LSTM bias, and dropout in the same places.
"""

from collections.abc import Sequence
from types import SimpleNamespace

import jax
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_sequence
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import scatter, softmax

from regat_jax.config import LossConfig, ModelConfig
from regat_jax.graph.batching import batch_graphs
from regat_jax.graph.types import TFIDF_BUCKETS, Graph, Size, size_of
from regat_jax.model.convolution import POSITIONS, sinusoids


def to_tensors(graphs: Sequence[Graph], device: str) -> SimpleNamespace:
    """A batch with no padding, and with the order of its packed sequences worked out ahead."""
    size = Size(*np.sum([size_of(graph) for graph in graphs], axis=0).tolist())
    graph = batch_graphs(graphs, size)
    _, _, tokens, _, words, sentences, images, edges = jax.tree.map(lambda c: c[:-1], graph)
    token_passage, edge_passage = (
        p - (p > size.sentences) for p in (tokens.passage, edges.passage)
    )
    lengths = [*graph.articles.sentence_count[:-1].tolist(), *[1] * size.images]
    packed = pack_sequence(list(torch.arange(sum(lengths)).split(lengths)), enforce_sorted=False)
    caption = edge_passage - size.sentences
    arrays = {
        "token_form": graph.forms[tokens.form],
        "token_position": tokens.position % POSITIONS,
        "token_remaining": tokens.remaining,
        "token_passage": token_passage,
        "word_form": graph.forms[words.form],
        "position": np.pad(sentences.position, (0, size.images)),
        "to_words": np.stack([edge_passage, edges.word]),
        "to_passages": np.stack([edges.word, edge_passage]),
        "relation": np.where(caption < 0, edges.bucket, caption + TFIDF_BUCKETS),
        "link": images.link,
        "packing": packed.data.numpy(),
        "unpacking": packed.data.argsort().numpy(),
    }
    return SimpleNamespace(
        **{name: torch.tensor(a, dtype=torch.long, device=device) for name, a in arrays.items()},
        pixels=torch.tensor(images.pixels, device=device),
        has_pixels=torch.tensor(images.has_pixels, device=device),
        linked=torch.tensor(images.linked, device=device),
        sentence_label=torch.tensor(sentences.label, dtype=torch.float, device=device),
        image_label=torch.tensor(images.label, dtype=torch.float, device=device),
        batch_sizes=packed.batch_sizes,
        size=size,
    )


class AttentionPass(MessagePassing):
    def __init__(self, config: ModelConfig, sender_types: int) -> None:
        super().__init__(aggr="add", node_dim=0)
        hidden, heads = config.hidden_dim, config.heads
        self.heads, size = heads, hidden // heads
        self.node_w = nn.Parameter(torch.randn(2, hidden, hidden) * hidden**-0.5)
        self.node_a = nn.Parameter(torch.randn(2, 1, hidden) * (2 * size) ** -0.5)
        self.relation = nn.Sequential(
            nn.Linear(config.edge_dim, config.edge_dim), nn.Linear(config.edge_dim, heads)
        )
        self.values = nn.ModuleList(
            nn.Linear(hidden, 2 * hidden, bias=False) for _ in range(sender_types)
        )
        self.join = nn.Parameter(torch.randn(heads, 2 * size, size) * (2 * size) ** -0.5)
        self.join_bias = nn.Parameter(torch.zeros(hidden))
        self.ffn = nn.Sequential(
            nn.Linear(hidden, config.ffn_dim),
            nn.ReLU(inplace=True),
            nn.Linear(config.ffn_dim, hidden),
            nn.Dropout(config.dropout),
        )
        self.norm = nn.LayerNorm(hidden, eps=1e-6)

    def forward(
        self,
        receivers: Tensor,
        senders: list[Tensor],
        relations: Tensor,
        edges: Tensor,
        relation: Tensor,
    ) -> Tensor:
        folded = (self.node_w * self.node_a).unflatten(2, (self.heads, -1)).sum(-1)
        node = (receivers @ folded[0]).index_select(0, edges[1])
        node = node + (torch.cat(senders) @ folded[1]).index_select(0, edges[0])
        scores = torch.stack([node, self.relation(relations).index_select(0, relation)], dim=2)
        weights = softmax(F.leaky_relu(scores.flatten(1), 0.2), edges[1], num_nodes=len(receivers))
        values = torch.cat([f(x) for f, x in zip(self.values, senders, strict=True)])
        values = values.unflatten(1, (2 * self.heads, -1))
        heads = self.propagate(edges, x=values, weights=weights, size=(len(values), len(receivers)))
        heads = F.elu(heads).reshape(len(receivers), self.heads, -1)
        joined = torch.einsum("nhi,hio->nho", heads, self.join).flatten(1)
        states = receivers + F.elu(joined + self.join_bias)
        return self.norm(states + self.ffn(states))

    def message(self, x_j: Tensor, weights: Tensor) -> Tensor:
        return x_j * weights.unsqueeze(-1)


class ReGAT(nn.Module):
    def __init__(self, config: ModelConfig, vectors: np.ndarray, pixel_dim: int) -> None:
        super().__init__()
        dim, hidden = config.word_dim, config.hidden_dim
        features = len(config.conv_widths) * config.conv_channels
        self.vectors = nn.Embedding.from_pretrained(torch.tensor(vectors))
        self.positions, self.places = (
            nn.Embedding.from_pretrained(torch.tensor(np.array(sinusoids(np.arange(POSITIONS), d))))
            for d in (dim, features)
        )
        self.convs = nn.ModuleList(
            nn.Conv1d(dim, config.conv_channels, width) for width in config.conv_widths
        )
        self.lstm = nn.LSTM(
            features,
            config.lstm_dim,
            config.lstm_layers,
            dropout=config.dropout,
            bidirectional=True,
        )
        self.dropout = nn.Dropout(config.dropout)
        self.local = nn.Linear(features, hidden)
        self.in_context = nn.Linear(2 * config.lstm_dim, hidden)
        self.passages = nn.Linear(2 * hidden, hidden)
        self.words = nn.Linear(dim, hidden)
        self.pixels = nn.Linear(pixel_dim, hidden) if pixel_dim else None
        self.buckets = nn.Parameter(torch.randn(TFIDF_BUCKETS, config.edge_dim))
        self.captions = nn.Linear(hidden, config.edge_dim)
        self.to_words = nn.ModuleList(AttentionPass(config, 2) for _ in range(config.layers))
        self.to_passages = nn.ModuleList(AttentionPass(config, 1) for _ in range(config.layers))
        self.sentence_logit, self.image_logit = nn.Linear(hidden, 1), nn.Linear(hidden, 1)

    def encode_passages(self, batch: SimpleNamespace) -> Tensor:
        tokens = (self.vectors(batch.token_form) + self.positions(batch.token_position)).T[None]
        tokens, features = tokens.contiguous(), []
        for conv in self.convs:
            windows = conv(tokens)[0].T
            count, width = len(windows), conv.kernel_size[0]
            windows = F.relu(windows) * (batch.token_remaining[:count, None] >= width)
            features.append(
                scatter(windows, batch.token_passage[:count], 0, len(batch.position), "max")
            )
        local = torch.cat(features, dim=1)
        packed, _ = self.lstm(
            PackedSequence(local.index_select(0, batch.packing), batch.batch_sizes)
        )
        in_context = self.dropout(packed.data.index_select(0, batch.unpacking))
        both = [self.local(local + self.places(batch.position)), self.in_context(in_context)]
        return self.passages(torch.cat(both, dim=1))

    def forward(self, batch: SimpleNamespace) -> tuple[Tensor, Tensor, Tensor]:
        count = batch.size.sentences
        passages = self.encode_passages(batch)
        relations = torch.cat([self.buckets, self.captions(passages[count:])])
        if self.pixels is not None:
            seen = self.pixels(F.rms_norm(batch.pixels, batch.pixels.shape[1:]))
            images = torch.where(batch.has_pixels[:, None], seen, passages[count:])
            passages = torch.cat([passages[:count], images])
        words = self.words(self.vectors(batch.word_form))
        for to_words, to_passages in zip(self.to_words, self.to_passages, strict=True):
            by_type = [passages[:count], passages[count:]]
            words = to_words(words, by_type, relations, batch.to_words, batch.relation)
            passages = to_passages(passages, [words], relations, batch.to_passages, batch.relation)
        return (
            self.sentence_logit(passages[:count])[:, 0],
            self.image_logit(passages[count:])[:, 0],
            F.normalize(passages),
        )

    def loss(self, batch: SimpleNamespace, config: LossConfig) -> Tensor:
        sentence_logits, image_logits, unit = self(batch)
        logits = torch.cat([sentence_logits, image_logits])
        labels = torch.cat([batch.sentence_label, batch.image_label])
        total = F.binary_cross_entropy_with_logits(logits, labels, reduction="sum")
        if batch.size.images:
            cosines = unit[batch.link] @ unit[batch.size.sentences :].T
            positive = batch.linked[None] & (batch.link[:, None] == batch.link[None])
            hardest = cosines.masked_fill(positive, -1 - config.margin).amax(1)
            hinge = F.relu(config.margin - cosines.diagonal() + hardest)
            total = total + config.contrastive * (hinge * batch.linked).sum()
        return total / batch.size.articles
