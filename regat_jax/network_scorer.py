"""Scores documents with a trained ReGAT network, in a few compiled shapes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, cycle
from typing import Any

import jax
import numpy as np
from jaxtyping import Float

from regat_jax.article import Article
from regat_jax.compilation import cache_compiled_programs
from regat_jax.config import ModelConfig
from regat_jax.export import ExportedModel
from regat_jax.graph.batching import batch_graphs
from regat_jax.graph.build import Pixels, build_graph
from regat_jax.graph.layout import Layout
from regat_jax.graph.packing import BatchShape, pack
from regat_jax.graph.types import MAX_REPEATS, Graph, Size, size_of, without_rows
from regat_jax.model.network import Predictions, ReGAT
from regat_jax.model.weights import TrainedNetwork
from regat_jax.scoring import ExpectedMatches, Scores, earlier_first
from regat_jax.text.document import Document, parse
from regat_jax.text.rouge import overlap_f1

# Its scratch memory is under 32 MB, which is the most that glibc reuses without being asked.
_BULK = BatchShape(Size(12, 7_168, 2_816, 320, 48, 3_456, 2_048), longest=112)
_MIN_BULK_ARTICLES = 6
_WARM_SHAPES = 3
_CAPTION_WEIGHT = 5.0


def _single_shape(rung: int) -> BatchShape:
    """Room for one article of 2,048, 8,192 or 32,768 tokens. Each further rung doubles."""
    scale = 2 ** (rung + min(rung, 2))
    room = Size(1, *(rows * scale for rows in (2_048, 896, 128, 32, 1_280, 768)))
    return BatchShape(room, room.sentences)


@partial(jax.jit, static_argnums=(0, 1))
def predict(
    config: ModelConfig, longest: int, weights: dict[str, Any], graph: Graph
) -> Predictions:
    network = ReGAT(config, longest)
    return network.apply({"params": weights["network"]}, weights["vectors"], graph)  # type: ignore[return-value]


class NetworkScorer:
    """`pixels` gives an article's picture features. By default they are looked up or extracted."""

    def __init__(
        self, network: TrainedNetwork, pixels: Callable[[Article], Pixels] | None = None
    ) -> None:
        self.description = description = network.description
        self.name, self.selection = description.name, description.selection
        self._vocabulary = network.vocabulary
        self._weights = [jax.device_put(network.weights, device) for device in jax.local_devices()]
        self._used_bulk = False
        self._pixels = pixels
        if description.backbone and pixels is None:
            from regat_jax.vision import PictureFeatures

            self._pixels = PictureFeatures(description.backbone).of

    @classmethod
    def from_export(cls, exported: ExportedModel) -> "NetworkScorer":
        cache_compiled_programs()
        return cls(TrainedNetwork.from_export(exported))

    def score(self, documents: Sequence[Document]) -> Iterator[Scores]:
        """Starts every batch at once and waits for none, so the devices work while Python does."""
        graphs, layouts = zip(*map(self._build, documents), strict=True)
        running: dict[int, _Batch] = {}
        for weights, (shape, rows) in zip(cycle(self._weights), self._plan(graphs)):
            members = {row: graphs[row] for row in rows}
            batch = _Batch(members, self._start(weights, list(members.values()), shape))
            running |= dict.fromkeys(rows, batch)
        return (
            self._scores(running.pop(row).predictions_of(row), layout, document)
            for row, (document, layout) in enumerate(zip(documents, layouts, strict=True))
        )

    def warm_up(self) -> None:
        nothing = without_rows(self._build(parse(Article(text="Ready.")))[0])
        for rung in range(_WARM_SHAPES):
            jax.block_until_ready(self._start(self._weights[0], [nothing], _single_shape(rung)))

    def _build(self, document: Document) -> tuple[Graph, Layout]:
        pixels = self._pixels(document.article) if self._pixels else ()
        return build_graph(document, self._vocabulary, self.description.graph_settings, pixels)

    def _start(
        self, weights: dict[str, Any], graphs: list[Graph], shape: BatchShape
    ) -> Predictions:
        batch = batch_graphs(graphs, shape.room)
        predictions: Predictions = predict(self.description.model, shape.longest, weights, batch)
        return predictions

    def _plan(self, graphs: Sequence[Graph]) -> Iterator[tuple[BatchShape, list[int]]]:
        sizes = [size_of(graph) for graph in graphs]
        usual = [row for row, size in enumerate(sizes) if _BULK.holds(size)]
        # The last few articles of a long file stay with the shape that is already compiled.
        self._used_bulk = len(usual) >= (2 if self._used_bulk else _MIN_BULK_ARTICLES)
        if self._used_bulk:
            for batch in pack(np.array([sizes[row] for row in usual]), _BULK.room):
                yield _BULK, [usual[member] for member in batch]
        for row in sorted(set(range(len(sizes))).difference(usual if self._used_bulk else ())):
            yield next(s for s in map(_single_shape, count()) if s.holds(sizes[row])), [row]

    def _scores(self, predictions: Predictions, layout: Layout, document: Document) -> Scores:
        sentences = _sigmoid(predictions.sentence_logits)
        matches = _expected_matches(predictions, layout)
        if not self.description.model.images:
            return Scores(sentences, earlier_first(len(document.article.images)), matches=matches)
        logits = predictions.image_logits
        if matches is not None and len(logits) > 1:
            # Alone, the picture head trusts the first picture too much, whatever its caption says.
            opening = [stem for words in document.words[:3] for stem in words]
            logits = logits + _CAPTION_WEIGHT * overlap_f1(document.caption_words, [opening])[:, 0]
        images = _sigmoid(logits)
        vectors = np.asarray(predictions.sentence_vectors), np.asarray(predictions.image_vectors)
        return Scores(sentences, images, *vectors, matches=matches)


class _Batch:
    """Predictions that may still be running, and each article's rows in them."""

    def __init__(self, graphs: dict[int, Graph], predictions: Predictions) -> None:
        self._predictions = predictions
        self._fetched = False
        sizes = np.array([size_of(graph) for graph in graphs.values()])
        ends = sizes.cumsum(0)
        self._rows = {
            key: dict(zip(Size._fields, map(slice, start, end), strict=True))
            for key, start, end in zip(graphs, (ends - sizes).tolist(), ends.tolist(), strict=True)
        }

    def predictions_of(self, key: int) -> Predictions:
        if not self._fetched:
            self._predictions, self._fetched = jax.tree.map(np.asarray, self._predictions), True
        whole, rows = self._predictions, self._rows[key]
        sentences, images, words = rows["sentences"], rows["images"], whole.words
        return Predictions(
            whole.sentence_logits[sentences],
            whole.image_logits[images],
            whole.sentence_vectors[sentences],
            whole.image_vectors[images],
            words
            and words._replace(
                word_logits=words.word_logits[rows["words"]],
                pair_logits=words.pair_logits[rows["tokens"]],
                log_length=words.log_length[rows["articles"]],
            ),
        )


def _sigmoid(logits: Any) -> Float[np.ndarray, "*shape"]:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def _expected_matches(predictions: Predictions, layout: Layout) -> ExpectedMatches | None:
    """Numbers the units: none, then the words, then the pairs."""
    if (words := predictions.words) is None:
        return None
    pairs, first_pair = layout.pairs, 1 + layout.word_count
    chances = np.zeros((first_pair + len(pairs.codes), MAX_REPEATS), np.float32)
    chances[1:first_pair] = _sigmoid(words.word_logits)
    # The network judges each occurrence of a pair.
    occurrences = _sigmoid(words.pair_logits[pairs.token])
    chances[first_pair:, 0] = np.bincount(pairs.pair, occurrences) / np.bincount(pairs.pair)
    pair_units = np.zeros(len(layout.word), int)
    pair_units[pairs.token] = first_pair + pairs.pair
    in_sentences = np.flatnonzero(layout.is_word[: layout.body_tokens])
    return ExpectedMatches(
        1 + layout.word[in_sentences],
        pair_units[in_sentences],
        np.searchsorted(in_sentences, layout.lengths[: layout.sentence_count].cumsum()),
        chances,
        float(np.exp(words.log_length[0])),
    )
