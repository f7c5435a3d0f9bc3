"""Labels from a reference summary: which sentences and pictures to pick, and their links."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from regat_jax.text.rouge import count_matches, ngrams, overlap_f1

Stems = Sequence[str]


def greedy_oracle(candidates: Sequence[Stems], reference: Stems, limit: int = 3) -> list[int]:
    """Adds the candidate that most raises ROUGE-1 + ROUGE-2 F1, while one does. Best first."""
    orders = []
    for order in (1, 2):
        wanted = Counter(ngrams(reference, order))
        grams = [ngrams(candidate, order) for candidate in candidates]
        sizes = np.array([len(row) for row in grams])
        orders.append((count_matches(grams, wanted), np.array(list(wanted.values())), sizes))

    chosen: list[int] = []
    best = 0.0
    while len(chosen) < min(limit, len(candidates)):
        scores = np.zeros(len(candidates))
        for counts, ceiling, sizes in orders:
            matches = np.minimum(counts + counts[chosen].sum(0), ceiling).sum(1)
            scores += 2 * matches / np.maximum(sizes + sizes[chosen].sum() + ceiling.sum(), 1)
        scores[chosen] = 0
        if scores.max() <= best:
            break
        best = scores.max()
        chosen.append(int(scores.argmax()))
    return chosen


def oracle_links(
    sentences: Sequence[Stems], chosen: Sequence[int], captions: Sequence[Stems]
) -> list[int | None]:
    """For each caption, the chosen sentence nearest to it, or None if they share nothing."""
    if not chosen:
        return [None] * len(captions)
    rows = [sentences[index] for index in chosen]
    nearness = overlap_f1(rows, captions, 1) + overlap_f1(rows, captions, 2)
    return [chosen[column.argmax()] if column.any() else None for column in nearness.T]
