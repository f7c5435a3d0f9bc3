"""Sentences in order of score, with trigram blocking."""

import math
from collections.abc import Iterator

import numpy as np
from jaxtyping import Float

from regat_jax.config import Selection
from regat_jax.selection.candidates import Candidate, Candidates


def best_scores(
    candidates: Candidates, scores: Float[np.ndarray, " sentences"], selection: Selection
) -> list[Candidate]:
    """Takes each sentence that fits, repeats no trigram and reads well.

    The ones passed over are the reserve for a number of sentences that is still owed.
    """
    limit = candidates.word_limit
    count = math.inf if limit is not None else candidates.budget.sentences or selection.sentences
    room = math.inf if limit is None else limit
    chosen: dict[int, Candidate] = {}
    said: set[tuple[str, ...]] = set()
    passed_over: list[Candidate] = []
    waiting: dict[int, Candidate] = {}  # by the position of the sentence that each leans on

    for best in candidates.ranked(scores):
        if best.cost > room and not selection.fill:
            return list(chosen.values()) or [best]
        passed_over.append(best)
        if best.leans and best.position - 1 not in chosen:
            waiting[best.position - 1] = best
            continue
        candidate: Candidate | None = best
        while candidate and len(chosen) < count and candidate.cost <= room:
            if candidate.flawed or not said.isdisjoint(_trigrams(candidate)):
                break
            chosen[candidate.position] = candidate
            room -= candidate.cost
            if selection.blocking:
                said.update(_trigrams(candidate))
            candidate = waiting.pop(candidate.position, None)
        if len(chosen) == count:
            break

    reserve = [candidate for candidate in passed_over if candidate.position not in chosen]
    reserve.sort(
        key=lambda c: (c.cost > room, c.flawed or (c.leans and c.position - 1 not in chosen))
    )
    if limit is not None and limit >= sum(candidate.cost for candidate in passed_over):
        owed = len(passed_over)  # the whole article fits
    else:
        owed = candidates.budget.sentences or (1 if limit is not None else selection.sentences)
    return [*chosen.values(), *reserve[: max(owed - len(chosen), 0)]]


def _trigrams(candidate: Candidate) -> Iterator[tuple[str, ...]]:
    words = candidate.words
    return zip(words, words[1:], words[2:], strict=False)
