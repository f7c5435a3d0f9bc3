"""Texts as unit vectors: their TF-IDF, or a TF-IDF-weighted sum of word vectors."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat

import numpy as np
from jaxtyping import Float

from regat_jax.text.languages import Language

_TINY = 1e-12


@dataclass(frozen=True)
class WordTable:
    """A vector for each stem."""

    stems: Sequence[str]
    vectors: Float[np.ndarray, "stems dim"]

    @classmethod
    def of(cls, words: Mapping[str, np.ndarray], language: Language) -> "WordTable":
        """Averages the words of a stem, and removes the direction that all words share."""
        groups: dict[str, list[np.ndarray]] = {}
        for word, vector in words.items():
            groups.setdefault(language.stem(word), []).append(vector)
        groups.pop("", None)
        vectors = np.array([np.mean(group, 0) for group in groups.values()], np.float32)
        vectors -= vectors.mean(0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + _TINY
        return cls(list(groups), vectors.astype(np.float16))

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.stems, count()))


class TextVectors:
    """One vector for each text. The first `sentences` of them are the documents of the IDF.

    Every feature is a dot product with a weighted sum of these, so no pair of texts is ever
    compared, and time and memory grow with the number of words.
    """

    def __init__(
        self,
        texts: Sequence[Sequence[str]],
        sentences: int,
        ignored: Container[str],
        table: WordTable | None = None,
    ) -> None:
        column: dict[str, int] = defaultdict(count().__next__)
        self._texts, sizes = len(texts), list(map(len, texts))
        cells = np.fromiter(map(column.__getitem__, chain(*texts)), np.intp, sum(sizes))
        cells += (np.arange(len(texts)) * len(column)).repeat(sizes)
        cells, counts = np.unique(cells, return_counts=True)
        self._rows, self._columns = np.divmod(cells, len(column))
        self._content = ~np.fromiter(map(ignored.__contains__, column), bool, len(column))

        holders = np.bincount(self._columns, self._rows < sentences)
        idf = (np.log((1 + sentences) / (1 + holders)) + 1) * self._content
        self._values = counts * idf[self._columns]
        self._dense = None
        if table is None:
            self.lengths = np.sqrt(self._by_text(self._values**2))
            self._values /= self.lengths[self._rows] + _TINY
        else:
            known = np.fromiter(map(table.rows.get, column, repeat(-1)), np.intp, len(column))
            dense = self._embedded(table, known[self._columns])
            self.lengths = np.linalg.norm(dense, axis=1)
            self._dense = dense / (self.lengths[:, None] + _TINY)

    def along(self, weights: Float[np.ndarray, " texts"]) -> Float[np.ndarray, " texts"]:
        """Each text's cosines with all the texts, weighted and summed."""
        if self._dense is not None:
            return np.asarray(self._dense @ (weights @ self._dense))
        direction = np.bincount(self._columns, self._values * weights[self._rows])
        return self._by_text(self._values * direction[self._columns])

    def cosines(self, text: int) -> Float[np.ndarray, " texts"]:
        weights = np.zeros(self._texts)
        weights[text] = 1
        return self.along(weights)

    def shared_words(self, text: int) -> Float[np.ndarray, " texts"]:
        """How many of one text's distinct content words each text has."""
        held = np.bincount(self._columns, self._rows == text) * self._content
        return self._by_text(held[self._columns])

    def _by_text(self, values: Float[np.ndarray, " cells"]) -> Float[np.ndarray, " texts"]:
        return np.bincount(self._rows, values, self._texts)

    def _embedded(self, table: WordTable, entries: np.ndarray) -> Float[np.ndarray, "texts dim"]:
        from scipy.sparse import csr_array

        known = entries >= 0
        used, columns = np.unique(entries[known], return_inverse=True)
        cells = (self._values[known], (self._rows[known], columns))
        weights = csr_array(cells, (self._texts, len(used)))
        return np.asarray(weights @ table.vectors[used].astype(np.float32))
