"""ROUGE F1: the reported metric on text, and a quick form on stems for labels and links."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from rouge_score_rs.rouge_scorer import RougeScorer
from rouge_score_rs.tokenizers import Tokenizer

from regat_jax.text.languages import language
from regat_jax.text.words import normalize, tokenize

ROUGE_TYPES = ("rouge1", "rouge2", "rougeLsum")


class _AnyScriptTokenizer(Tokenizer):
    """rouge-score's own tokenizer drops every letter that is not ASCII."""

    def __init__(self, lang: str) -> None:
        self.language = language(lang)

    def tokenize(self, text: str) -> list[str]:
        return self.language.stems(tokenize(normalize(text)))


@cache
def _scorer(lang: str) -> RougeScorer:
    tokenizer = None if lang == "en" else _AnyScriptTokenizer(lang)
    return RougeScorer(list(ROUGE_TYPES), use_stemmer=True, tokenizer=tokenizer)


def rouge(reference: Sequence[str], summary: Sequence[str], lang: str) -> Float[np.ndarray, "3"]:
    """Stemmed ROUGE-1, ROUGE-2 and ROUGE-Lsum F1 between two lists of sentences, from 0 to 1.

    English scores are exactly rouge-score's. `lang="und"` turns stemming off.
    """
    texts = ("\n".join(" ".join(s.split()) for s in side) for side in (reference, summary))
    scores = _scorer(lang).score(*texts)
    return np.array([scores[kind].fmeasure for kind in ROUGE_TYPES])


def overlap_f1(
    rows: Sequence[Sequence[str]], columns: Sequence[Sequence[str]], order: int = 1
) -> Float[np.ndarray, "rows columns"]:
    """ROUGE-1 or ROUGE-2 F1 of every row of stems against every column."""
    scores = np.zeros((len(rows), len(columns)))
    grams = [ngrams(row, order) for row in rows]
    sizes = np.array([len(row) for row in grams])
    for j, column in enumerate(columns):
        wanted = Counter(ngrams(column, order))
        matches = np.minimum(count_matches(grams, wanted), list(wanted.values())).sum(1)
        scores[:, j] = 2 * matches / np.maximum(sizes + wanted.total(), 1)
    return scores


def ngrams(words: Sequence[str], order: int) -> Sequence[Hashable]:
    return words if order == 1 else list(pairwise(words))


def count_matches(
    rows: Sequence[Sequence[Hashable]], wanted: Counter[Hashable]
) -> Float[np.ndarray, "rows wanted"]:
    """How often each row holds each wanted item."""
    column = {item: j for j, item in enumerate(wanted)}
    cells = [
        i * len(column) + column[item]
        for i, row in enumerate(rows)
        for item in filter(column.__contains__, row)
    ]
    counts = np.bincount(np.array(cells, int), minlength=len(rows) * len(column))
    return counts.reshape(len(rows), len(column)).astype(float)
