"""People whom a summary would call by surname alone, though the article introduces them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Int

from regat_jax.text.document import Document

# Capitalized words in a row. After "the" they name a thing.
_NAMES = re.compile(r"(\b[Tt]he )?\b([A-Z][^\W\d]++(?:(?: [A-Z]\.)?[ -][A-Z][^\W\d]++)*+)")
_WORDS_BEFORE = re.compile(r"\b(the )?([A-Z][^\W\d]+)(?: [A-Z]\.)? $")
_LOOK_BACK = 30


@dataclass(frozen=True)
class Surnames:
    alone: Bool[np.ndarray, "candidates names"]
    in_full: Bool[np.ndarray, "candidates names"]

    def strangers(
        self, chosen: Bool[np.ndarray, "beam candidates"]
    ) -> Int[np.ndarray, "beam candidates"]:
        """How many people each set would leave unintroduced, with each candidate added to it."""
        named = (chosen @ self.alone)[:, None] | self.alone
        return (named & ~((chosen @ self.in_full)[:, None] | self.in_full)).sum(2)


def find_surnames(document: Document, positions: Sequence[int]) -> Surnames | None:
    """Of the sentences at `positions`. Whoever the title names is known already."""
    stop_words = document.language.stop_words
    alone: dict[str, list[int]] = {}
    in_full: dict[str, list[int]] = {}
    for row, position in enumerate(positions):
        for article, phrase in _NAMES.findall(document.sentences[position].plain):
            words = [word for word in phrase.split() if word.lower() not in stop_words]
            if words and (len(words) > 1 or not article):
                (in_full if len(words) > 1 else alone).setdefault(words[-1], []).append(row)

    title = document.article.title or document.headline or ""
    text = "\n".join(sentence.plain for sentence in document.sentences[: max(positions) + 1])
    names = [n for n in alone if n not in title and _has_first_name(n, text, stop_words)]
    if not names:
        return None
    tables = np.zeros((2, len(positions), len(names)), bool)
    for column, name in enumerate(names):
        tables[0, alone[name], column] = tables[1, in_full.get(name, []), column] = True
    return Surnames(*tables)


def _has_first_name(name: str, text: str, stop_words: frozenset[str]) -> bool:
    """At its first mention."""
    at = text.find(name)
    before = _WORDS_BEFORE.search(text, max(at - _LOOK_BACK, 0), at)
    return bool(before and not before[1] and before[2].lower() not in stop_words)
