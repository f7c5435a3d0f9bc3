"""Where the tokens of one article stand, end to end: its sentences, then its captions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int


class Pairs(NamedTuple):
    """Each two words in a row, over punctuation as in ROUGE, but within one passage."""

    token: Int[np.ndarray, " occurrences"]
    next_token: Int[np.ndarray, " occurrences"]
    pair: Int[np.ndarray, " occurrences"]  # a row of the two tables below
    codes: Int[np.ndarray, " pairs"]
    first_occurrence: Int[np.ndarray, " pairs"]


@dataclass(frozen=True)
class Layout:
    lengths: Int[np.ndarray, " passages"]
    sentence_count: int
    passage: Int[np.ndarray, " tokens"]
    word: Int[np.ndarray, " tokens"]  # meaningless for a token that has no node
    first_token: Int[np.ndarray, " words"]
    first_of_key: dict[str, int]
    is_word: Bool[np.ndarray, " tokens"]
    is_content: Bool[np.ndarray, " tokens"]
    is_capital: Bool[np.ndarray, " tokens"]
    is_number: Bool[np.ndarray, " tokens"]
    is_quote: Bool[np.ndarray, " tokens"]

    @property
    def word_count(self) -> int:
        return len(self.first_token)

    @cached_property
    def body_tokens(self) -> int:
        """How many tokens come before the captions."""
        return int(self.lengths[: self.sentence_count].sum())

    @cached_property
    def pairs(self) -> Pairs:
        words = np.flatnonzero(self.is_word)
        together = self.passage[words[:-1]] == self.passage[words[1:]]
        token, next_token = words[:-1][together], words[1:][together]
        codes, first, pair = np.unique(
            self.word[token] * self.word_count + self.word[next_token],
            return_index=True,
            return_inverse=True,
        )
        return Pairs(token, next_token, pair, codes, first)

    def found_in(
        self, stems: Sequence[str]
    ) -> tuple[Int[np.ndarray, " words"], Bool[np.ndarray, " tokens"]]:
        """How often another text has each word, and whether it has the pair that a token starts."""
        has_pair = np.zeros(len(self.word), bool)
        if not stems:
            return np.zeros(self.word_count, int), has_pair
        first = np.array([self.first_of_key.get(stem, -1) for stem in stems])
        known, word = first >= 0, self.word[first]
        codes = np.sort((word[:-1] * self.word_count + word[1:])[known[:-1] & known[1:]])
        ours = self.pairs.codes
        shared = np.searchsorted(codes, ours, "right") > np.searchsorted(codes, ours)
        has_pair[self.pairs.token] = shared[self.pairs.pair]
        return np.bincount(word[known], minlength=self.word_count), has_pair
