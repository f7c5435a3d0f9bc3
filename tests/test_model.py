"""The fast network against plain statements of the same mathematics."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tiny

from regat_jax.config import LossConfig, ModelConfig
from regat_jax.graph.batching import batch_graphs
from regat_jax.graph.types import Size, Tokens, size_of, without_rows
from regat_jax.model.attention import AttentionPass
from regat_jax.model.convolution import POSITIONS, NgramEncoder, sinusoids
from regat_jax.model.losses import hardest_negative, losses
from regat_jax.model.lstm import BiLSTM
from regat_jax.model.network import ReGAT
from regat_jax.model.predictions import Predictions

RNG = np.random.default_rng(0)
ROOM = Size(5, 300, 150, 40, 14, 200, 8)
VECTORS = RNG.standard_normal((len(tiny.VOCABULARY), 16), np.float32)


def random_params(module, *inputs):
    """Biases too, which start at zero and would hide a mistake."""
    rng = np.random.default_rng(1)
    shapes = jax.eval_shape(lambda key: module.init(key, *inputs), jax.random.key(0))["params"]
    return jax.tree.map(lambda s: 0.3 * rng.standard_normal(s.shape, np.float32), shapes)


def assert_same_values_and_gradients(fast, plain, inputs):
    """`plain` is NumPy in float64, differentiated along random directions of each input."""
    rng = np.random.default_rng(2)
    precise = jax.tree.map(np.float64, inputs)
    expected = plain(*precise)
    np.testing.assert_allclose(jax.jit(fast)(*inputs), expected, atol=2e-5)
    weights = rng.standard_normal(expected.shape)
    gradients = jax.jit(jax.grad(lambda inputs: (fast(*inputs) * weights).sum()))(inputs)
    leaves, structure = jax.tree.flatten(precise)
    for index, gradient in enumerate(jax.tree.leaves(gradients)):
        direction = rng.standard_normal(gradient.shape)
        moved = [leaf + 1e-7 * direction if i == index else leaf for i, leaf in enumerate(leaves)]
        slope = ((plain(*jax.tree.unflatten(structure, moved)) - expected) * weights).sum() / 1e-7
        assert float((gradient * direction).sum()) == pytest.approx(slope, rel=2e-3, abs=2e-3)


def elu(x):
    return np.where(x > 0, x, np.expm1(x))


def dense(params, x):
    return x @ params["kernel"] + params["bias"]


@pytest.mark.parametrize("kinds", [("node", "relation"), ("node",), ("relation",)])
@pytest.mark.parametrize("joined_columns", [3, 6])
def test_the_layer_is_equations_1_to_7(kinds, joined_columns, monkeypatch):
    monkeypatch.setattr("regat_jax.model.attention._JOINED_COLUMNS", joined_columns)
    hidden, heads, size = 6, 2, 3
    config = ModelConfig(hidden_dim=hidden, heads=heads, edge_dim=5, ffn_dim=7)
    config = replace(config, node_heads="node" in kinds, relation_heads="relation" in kinds)
    # Word, passage, relation, real. Passages 3 and 4 are pictures, and word 3 has only padding.
    edges = [(0, 0, 0, 1), (0, 1, 2, 1), (0, 3, 3, 1), (1, 2, 1, 1), (2, 4, 4, 1), (2, 0, 2, 1)]
    edges += [(3, 2, 0, 0), (0, 2, 1, 0)]
    *indices, real = np.array(edges).T
    states = [RNG.standard_normal(s, np.float32) for s in ((4, 6), (3, 6), (2, 6), (5, 5))]

    def plain(p, words, sentences, pictures, relations):
        senders, updated = np.concatenate([sentences, pictures]), []
        for i, word in enumerate(words):
            neighbours = [(j, r) for w, j, r, is_real in edges if w == i and is_real]
            joined = []
            for head in range(heads):
                own, results = slice(head * size, (head + 1) * size), []
                for number, kind in enumerate(kinds):
                    scores, values = [], []
                    for j, r in neighbours:
                        if kind == "relation":  # Eq. 1
                            u = dense(p["relation_2"], dense(p["relation_1"], relations[r]))[head]
                        else:  # Eq. 4
                            both = [
                                word @ p["node_w"][0][:, own],
                                senders[j] @ p["node_w"][1][:, own],
                            ]
                            u = p["node_a"][:, own].ravel() @ np.concatenate(both)
                        scores.append(np.exp(max(u, 0.2 * u)))
                        kernel = p[f"values_{int(j >= 3)}"]["kernel"]
                        values.append((senders[j] @ kernel)[number * hidden :][own])
                    shares = (s / sum(scores) * v for s, v in zip(scores, values, strict=True))
                    results.append(elu(sum(shares, np.zeros(size))))  # Eq. 2, 3 and 5
                kernel = p["join_kernel"][:, head].reshape(-1, size)
                joined.append(elu(np.concatenate(results) @ kernel + p["join_bias"][0, own]))  # 6
            x = word + np.concatenate(joined)
            x = x + dense(p["ffn_2"], np.maximum(dense(p["ffn_1"], x), 0))  # Eq. 7
            normal = (x - x.mean()) / np.sqrt(x.var() + 1e-6)
            updated.append(normal * p["norm"]["scale"] + p["norm"]["bias"])
        return np.array(updated)

    def arguments(words, sentences, pictures, relations):
        return words, [sentences, pictures], relations, *indices, real > 0

    layer = AttentionPass(config)
    assert_same_values_and_gradients(
        lambda p, *states: layer.apply({"params": p}, *arguments(*states)),
        plain,
        (random_params(layer, *arguments(*states)), *states),
    )


def ngram_case(lengths):
    lengths = np.array(lengths)
    passage = np.repeat(np.arange(len(lengths)), lengths)
    position = np.concatenate([np.arange(length) for length in lengths])
    form = np.random.default_rng(3).integers(0, 9, len(passage))
    tokens = Tokens(*map(jnp.asarray, (form, passage, position, lengths[passage] - position)))
    encoder, vectors = NgramEncoder((2, 3, 7), 4), VECTORS[:9, :6]
    places = np.asarray(sinusoids(position % POSITIONS, 6))

    def plain(p, vectors):
        features = np.zeros((len(lengths), 3, 4))
        for row in range(len(lengths)):
            x = (vectors[form] + places)[passage == row]
            for column, width in enumerate(encoder.widths):
                for start in range(len(x) - width + 1):
                    window = np.einsum("td,tdc->c", x[start : start + width], p[f"kernel_{width}"])
                    best = features[row, column]
                    features[row, column] = np.maximum(best, window + p[f"bias_{width}"])
        return features.reshape(len(lengths), -1)

    def fast(p, vectors):
        return encoder.apply({"params": p}, vectors, tokens, len(lengths))

    return fast, plain, (random_params(encoder, vectors, tokens, len(lengths)), vectors)


def test_the_encoder_is_a_plain_convolution():
    assert_same_values_and_gradients(*ngram_case([9, 1, 0, 2, POSITIONS, 7]))


def test_the_encoder_reads_a_longer_sentence_than_training_does():
    fast, plain, inputs = ngram_case([3, 300])
    np.testing.assert_allclose(jax.jit(fast)(*inputs), plain(*inputs), atol=2e-5)


@pytest.mark.parametrize("on_cpu", [True, False])
@pytest.mark.parametrize("articles", [1, 2, 5])
def test_the_lstm_is_two_plain_ones_for_each_article_and_caption(articles, on_cpu, monkeypatch):
    """Five articles fill the batch, so that on a CPU some share a lane. Two leave padding."""
    monkeypatch.setattr(jax, "default_backend", lambda: "cpu" if on_cpu else "gpu")
    graphs = [tiny.graph(tiny.record(np.random.default_rng(seed))) for seed in range(articles)]
    room = Size(*np.sum([size_of(graph) for graph in graphs], axis=0).tolist())
    room = ROOM if articles == 2 else room
    batch = jax.tree.map(jnp.asarray, batch_graphs(graphs, room))
    ends = np.cumsum([len(graph.sentences.label) for graph in graphs])
    captions = np.arange(room.images)[:, None] + room.sentences + 1
    sequences = [*np.split(np.arange(ends[-1]), ends[:-1]), *captions]
    rows = np.concatenate(sequences)
    lstm, passages = BiLSTM(3, 9), RNG.standard_normal((room.sentences + room.images + 2, 5), "f")

    def plain(p, passages):
        outputs = np.zeros((len(passages), 2, 3))
        for sequence in sequences:
            for direction, order in enumerate([sequence, sequence[::-1]]):
                output = memory = np.zeros(3)
                for row in order:
                    gates = dense(p["inputs"], passages[row]).reshape(2, -1)[direction]
                    gates = (gates + output @ p["recurrent"][direction]).reshape(4, 3)
                    write, keep, _, show = 1 / (1 + np.exp(-gates))
                    memory = keep * memory + write * np.tanh(gates[2])
                    outputs[row, direction] = output = show * np.tanh(memory)
        return outputs.reshape(-1, 6)[rows]

    assert_same_values_and_gradients(
        lambda p, passages: lstm.apply({"params": p}, passages, batch)[rows],
        plain,
        (random_params(lstm, passages, batch), passages),
    )


def network_case(**changes):
    config = tiny.config(**changes).model
    records = [tiny.record(np.random.default_rng(seed)) for seed in range(3)]
    records[1]["images"] = []
    records[2]["images"][0] = {}
    pixels = [[np.arange(4.0), None, np.ones(4)], [], [np.ones(4), None, None]]
    graphs = [
        tiny.graph(record, config.predicts_words, given, 4)
        for record, given in zip(records, pixels, strict=True)
    ]
    network = ReGAT(config, 9)
    params = random_params(network, VECTORS, jax.tree.map(jnp.asarray, batch_graphs(graphs, ROOM)))
    return graphs, params, jax.jit(lambda p, batch: network.apply({"params": p}, VECTORS, batch))


@pytest.mark.parametrize("context_width", [0, 3])
def test_scores_and_losses_do_not_depend_on_padding_or_batch_mates(context_width):
    graphs, params, run = network_case(model__context_width=context_width)
    config = LossConfig(contrastive=0)
    together = run(params, batch := batch_graphs(graphs, ROOM))
    total = 0
    for number, graph in enumerate(graphs):
        alone = run(params, own := batch_graphs([graph], Size(1, 90, 50, 9, 4, 70, 0)))
        for name, table in (("sentence_logits", "sentences"), ("image_logits", "images")):
            np.testing.assert_allclose(
                getattr(together, name)[getattr(batch, table).article == number],
                getattr(alone, name)[getattr(own, table).article == 0],
                atol=1e-4,
            )
        total += float(losses(alone, own, config)["loss"])
    assert float(losses(together, batch, config)["loss"]) == pytest.approx(total, rel=1e-4)
    nothing = batch_graphs([without_rows(graphs[0])], ROOM)
    assert losses(run(params, nothing), nothing, LossConfig())["loss"] == 0


def test_bfloat16_is_near_float32_and_not_the_same():
    results = []
    for dtype in ("float32", "bfloat16"):
        graphs, params, run = network_case(model__compute_dtype=dtype)
        results.append(run(params, batch_graphs(graphs, ROOM)).sentence_logits[:15])
    assert results[1].dtype == np.float32
    assert 1e-5 < np.abs(results[0] - results[1]).max() < 0.05


def test_the_hardest_negative_skips_padding_and_other_positives():
    graph = batch_graphs([tiny.graph(tiny.record(RNG))], Size(1, 90, 50, 9, 3, 70, 0))
    images = graph.images._replace(linked=np.array([1, 1, 0, 0]) > 0, link=np.array([2, 2, 0, 0]))
    sentences = np.zeros((10, 1))
    sentences[2] = 1
    cosines = np.array([[0.5], [0.9], [0.4], [1.0]])  # two positives, a negative, and padding
    predictions = Predictions(None, None, sentences, cosines, None)
    loss = hardest_negative(predictions, graph._replace(images=images), 0.2)
    assert loss == pytest.approx(0.2 - 0.5 + 0.4)
