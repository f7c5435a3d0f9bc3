"""Beam search for the set of sentences with the highest expected ROUGE-1 + ROUGE-2.

A set is worth `2 * (expected matched words + expected matched pairs) / (its words + expected
reference length)`, less a penalty for each sentence that reads badly in it. A word earns less
each time that it is said, so repetition needs no rule of its own.
"""

import math
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from regat_jax.config import Selection
from regat_jax.scoring import ExpectedMatches
from regat_jax.selection.candidates import Candidate, Candidates
from regat_jax.selection.names import find_surnames

_SPARE_CANDIDATES = 4
_BEAM_WIDTH = 5
_WIDE_BEAM_CANDIDATES = 64  # in a longer summary no single choice matters much
_PENALTY = 4.0  # more than any set is worth: a fault is accepted only to meet a budget
_REFERENCE_WORDS_A_SENTENCE = 14
# The first sentence introduces the names that the others use, so it counts for a little more.
_OPENING_BONUS = 0.04
# A set keeps this share of its worth for each stranger. No more is taken: some need no first name.
_STRANGER_SHARE = 0.93


@dataclass(frozen=True)
class _Mentions:
    """The word and pair units of the pool, one candidate after another."""

    unit: Int[np.ndarray, " mentions"]
    slot: Int[np.ndarray, " mentions"]  # in `chances`, for a set that has not said the unit yet
    last_slot: Int[np.ndarray, " mentions"]  # holds zero: saying it again earns nothing
    bounds: Int[np.ndarray, " candidates+1"]
    chances: Float[np.ndarray, " slots"]

    def gains(self, said: Int[np.ndarray, "beam units"]) -> Float[np.ndarray, "beam candidates"]:
        """The expected matches that each candidate would add to each set."""
        slots = np.minimum(said.take(self.unit, axis=1) + self.slot, self.last_slot)
        return np.add.reduceat(self.chances.take(slots), self.bounds[:-1], axis=1)

    def of(self, candidate: int) -> Int[np.ndarray, " mentions"]:
        return self.unit[self.bounds[candidate] : self.bounds[candidate + 1]]


def best_expected_rouge(
    candidates: Candidates,
    scores: Float[np.ndarray, " sentences"],
    matches: ExpectedMatches,
    selection: Selection,
) -> list[Candidate]:
    count, limit = candidates.budget.sentences, candidates.word_limit
    pool = _pool(candidates, scores, count or selection.sentences)
    costs = np.array([candidate.cost for candidate in pool])
    if len(pool) == 1 or len(pool) <= (count or 0) or costs.sum() <= (limit or 0):
        return pool
    if limit is not None and costs.min() > limit:
        return [min(pool, key=lambda candidate: candidate.flawed or candidate.leans)]

    # A caller who names a length has a reference of about that length in mind.
    if limit is not None:
        return _search(candidates, pool, matches, limit, len(pool))
    if count is not None:
        return _search(candidates, pool, matches, count * _REFERENCE_WORDS_A_SENTENCE, count)
    length = selection.length_scale * matches.reference_length
    if candidates.document.title_words or any(candidates.document.caption_tokens):
        length *= selection.cued_length_scale
    return _search(candidates, pool, matches, length, selection.sentences)


def _pool(
    candidates: Candidates, scores: Float[np.ndarray, " sentences"], count: int
) -> list[Candidate]:
    """The best sentences, with those that they lean on, until enough of them read well."""
    limit = candidates.word_limit
    pool: dict[tuple[str, ...], Candidate] = {}
    sound = words = 0
    for candidate in candidates.ranked(scores):
        pool.setdefault(candidate.words, candidate)
        if candidate.leans and not (before := candidates[candidate.position - 1]).furniture:
            pool.setdefault(before.words, before)
        if not (candidate.flawed or candidate.leans) and candidate.cost <= (limit or math.inf):
            sound += 1
            words += candidate.cost
        if sound >= count + _SPARE_CANDIDATES and words >= 2 * (limit or 0):
            break
    return list(pool.values())


def _mentions(pool: list[Candidate], matches: ExpectedMatches) -> _Mentions:
    ends = matches.sentence_ends.tolist()
    spans = [slice(ends[c.position] - len(c.words), ends[c.position]) for c in pool]
    units = [kind[span] for span in spans for kind in (matches.word_units, matches.pair_units)]
    sizes = np.array([2 * len(candidate.words) for candidate in pool])
    # Sorting by candidate and unit brings a sentence's repeats together, to be numbered.
    keys = np.concatenate(units) + np.repeat(np.arange(len(pool)) * len(matches.chances), sizes)
    keys.sort()
    repeat = np.arange(len(keys)) - np.searchsorted(keys, keys)
    unit = keys % len(matches.chances)
    chances = np.zeros((len(matches.chances), matches.chances.shape[1] + 1), np.float32)
    chances[:, :-1] = matches.chances
    first = unit * chances.shape[1]
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    return _Mentions(unit, first + repeat, first + chances.shape[1] - 1, bounds, chances.ravel())


def _search(
    candidates: Candidates,
    pool: list[Candidate],
    matches: ExpectedMatches,
    reference_length: float,
    steps: int,
) -> list[Candidate]:
    exact, limit = candidates.budget.sentences is not None, candidates.word_limit
    mentions = _mentions(pool, matches)
    width = _BEAM_WIDTH if len(pool) <= _WIDE_BEAM_CANDIDATES else 1
    surnames = None
    if width > 1 and candidates.readable:
        surnames = find_surnames(candidates.document, [c.position for c in pool])
    costs = np.array([candidate.cost for candidate in pool])
    flawed = np.array([candidate.flawed for candidate in pool], int)
    leans = np.array([candidate.leans for candidate in pool])
    worth = np.array([1 + _OPENING_BONUS * (candidate.position == 0) for candidate in pool])
    # A sentence is its own antecedent where the real one is not in the pool: never satisfied.
    place = {candidate.position: i for i, candidate in enumerate(pool)}
    antecedent = np.array([place.get(c.position - 1, i) for i, c in enumerate(pool)])

    chosen = np.zeros((1, len(pool)), bool)
    said = np.zeros((1, len(matches.chances)), int)
    matched, words, faults = np.zeros(1), np.zeros(1, int), np.zeros(1, int)
    best, best_value = chosen[0], -math.inf
    for step in range(steps):
        # Every set of the beam with every candidate added: (beam, candidates).
        new_matched = matched[:, None] + worth * mentions.gains(said)
        new_words = words[:, None] + costs
        new_faults = faults[:, None] + flawed + (leans & ~chosen[:, antecedent])
        counted = new_matched
        if surnames:
            counted = new_matched * _STRANGER_SHARE ** surnames.strangers(chosen)
        values = 2 * counted / (new_words + reference_length) - _PENALTY * new_faults
        values[chosen] = -math.inf
        if limit is not None:
            values[new_words > limit] = -math.inf
        if step and not exact:
            values[new_faults > 0] = -math.inf

        parents, picks = _distinct_best(values, chosen, width)
        if not parents:
            break
        chosen, said = chosen[parents], said[parents]
        for row, pick in enumerate(picks):
            chosen[row, pick] = True
            said[row] += np.bincount(mentions.of(pick), minlength=said.shape[1])
        matched, counted, words, faults, values = (
            table[parents, picks] for table in (new_matched, counted, new_words, new_faults, values)
        )
        if limit is not None:  # the words are paid for, so only what they match counts
            values = counted / reference_length - _PENALTY * faults
        if exact or values.max() > best_value:
            best, best_value = chosen[values.argmax()], values.max()
        elif limit is None:
            break  # one more sentence made it worse
    return [pool[i] for i in np.flatnonzero(best)]


def _distinct_best(
    values: Float[np.ndarray, "beam candidates"], chosen: np.ndarray, width: int
) -> tuple[list[int], list[int]]:
    """The best extensions, counting a set once in whatever order it was reached."""
    found: dict[bytes, tuple[int, int]] = {}
    flat = values.ravel()
    for cell in np.argsort(-flat, kind="stable")[: width * width].tolist():
        if len(found) == width or flat[cell] == -math.inf:
            break
        parent, pick = divmod(cell, values.shape[1])
        members = bytearray(chosen[parent])
        members[pick] = 1
        found.setdefault(bytes(members), (parent, pick))
    return [parent for parent, _ in found.values()], [pick for _, pick in found.values()]
