"""The scorer protocol, and the baselines."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from jaxtyping import Float, Int

from regat_jax.config import Selection
from regat_jax.text.document import Document


@dataclass(frozen=True)
class ExpectedMatches:
    """What a model expects of the reference, over the words of the sentences, end to end.

    A unit is a distinct word or word pair. `chances[u, k]` is the chance that the reference has
    unit `u` more than `k` times. Unit 0 never matches: a sentence's last word starts no pair.
    """

    word_units: Int[np.ndarray, " words"]
    pair_units: Int[np.ndarray, " words"]
    sentence_ends: Int[np.ndarray, " sentences"]
    chances: Float[np.ndarray, "units times"]
    reference_length: float


@dataclass(frozen=True)
class Scores:
    """Higher is better. A link is the dot product of two vectors; without them, captions decide."""

    sentences: Float[np.ndarray, " sentences"]
    images: Float[np.ndarray, " images"]
    sentence_vectors: Float[np.ndarray, "sentences hidden"] | None = None
    image_vectors: Float[np.ndarray, "images hidden"] | None = None
    matches: ExpectedMatches | None = None
    # When asked to explain: each feature's term of the sum that is `sentences`.
    shares: Mapping[str, Float[np.ndarray, " sentences"]] | None = None


class Scorer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def selection(self) -> Selection: ...

    def score(self, documents: Sequence[Document]) -> Iterable[Scores]:
        """Scores in the documents' order. They may be produced lazily."""


@dataclass(frozen=True)
class RuleScorer:
    """A scorer that looks at one document at a time."""

    name: str
    selection: Selection
    rule: Callable[[Document], Scores]

    def score(self, documents: Sequence[Document]) -> Iterable[Scores]:
        return map(self.rule, documents)


def earlier_first(count: int) -> Float[np.ndarray, " count"]:
    return 1 / np.arange(1.0, count + 1)


def lead(document: Document) -> Scores:
    return Scores(
        earlier_first(len(document.sentences)), earlier_first(len(document.article.images))
    )


def random_scores(document: Document) -> Scores:
    """Seeded by the text, so that an article's result does not depend on its neighbours."""
    text = " ".join(token for sentence in document.sentences for token in sentence.tokens)
    rng = np.random.default_rng(zlib.crc32(text.encode()))
    sentences, images = len(document.sentences), len(document.article.images)
    return Scores(rng.random(sentences), rng.random(images))


def textrank(document: Document) -> Scores:
    """Mihalcea and Tarau 2004: PageRank over shared words, divided by the log lengths."""
    from scipy.sparse import csr_array

    stem, stop_words = document.language.stem, document.language.stop_words
    ignored = {stem(word) for word in stop_words}
    column: dict[str, int] = {}
    cells = [
        (row, column.setdefault(word, len(column)))
        for row, words in enumerate(document.words)
        for word in dict.fromkeys(words)
        if word not in ignored
    ]
    count = len(document.sentences)
    rows, columns = np.array(cells, int).reshape(-1, 2).T
    holds = csr_array((np.ones(len(cells), np.float32), (rows, columns)), (count, len(column)))
    weights = (holds @ holds.T).toarray()
    log_lengths = np.log([max(len(words), 2) for words in document.words], dtype=np.float32)
    weights /= log_lengths[:, None] + log_lengths
    np.fill_diagonal(weights, 0)
    weights /= np.maximum(weights.sum(1, keepdims=True), 1e-9)
    ranks = np.ones(count, np.float32)
    for _ in range(50):
        ranks = 0.15 + 0.85 * (ranks @ weights)
    return Scores(ranks / ranks.max(), earlier_first(len(document.article.images)))


_PLAIN = Selection(blocking=False, link_by_caption=True)
BASELINES = {
    "lead": RuleScorer("lead", replace(_PLAIN, fill=False), lead),
    "textrank": RuleScorer("textrank", _PLAIN, textrank),
    "random": RuleScorer("random", _PLAIN, random_scores),
}
