"""Scores documents with a trained ReGAT network."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Float

from regat_jax.article import Article
from regat_jax.compilation import cache_compiled_programs
from regat_jax.export import ExportedModel
from regat_jax.graph.build import Pixels, build_graph
from regat_jax.graph.layout import Layout
from regat_jax.graph.types import MAX_REPEATS, Graph, Size, size_of
from regat_jax.model.predictions import Predictions
from regat_jax.model.weights import TrainedNetwork
from regat_jax.programs import Programs
from regat_jax.scoring import ExpectedMatches, Scores, earlier_first
from regat_jax.text.document import Document, parse
from regat_jax.text.rouge import overlap_f1

_CAPTION_WEIGHT = 5.0


class NetworkScorer:
    """`pixels` gives an article's picture features. By default they are looked up or extracted."""

    def __init__(
        self, network: TrainedNetwork, pixels: Callable[[Article], Pixels] | None = None
    ) -> None:
        self.description = description = network.description
        self.name, self.selection = description.name, description.selection
        self._vocabulary = network.vocabulary
        self._programs = Programs(network)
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
        for rows, predictions in self._programs.start(graphs):
            batch = _Batch({row: graphs[row] for row in rows}, predictions)
            running |= dict.fromkeys(rows, batch)
        return (
            self._scores(running.pop(row).predictions_of(row), layout, document)
            for row, (document, layout) in enumerate(zip(documents, layouts, strict=True))
        )

    def warm_up(self) -> None:
        self._programs.warm_up(self._build(parse(Article(text="Ready.")))[0])

    def _build(self, document: Document) -> tuple[Graph, Layout]:
        pixels = self._pixels(document.article) if self._pixels else ()
        return build_graph(document, self._vocabulary, self.description.graph_settings, pixels)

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
