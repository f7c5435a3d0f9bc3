"""Sentences as they would be printed, with what counts against each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from regat_jax.selection.budget import Budget
from regat_jax.selection.readability import has_unbalanced_quotes, is_hindi_fragment
from regat_jax.text import hindi_datelines
from regat_jax.text.document import Document
from regat_jax.text.furniture import dateline_length, is_furniture
from regat_jax.text.paragraphs import is_finished
from regat_jax.text.words import normalize

# A dateline can follow a byline or an editor's note, but not the story itself.
_DATELINE_SENTENCES = 4


@dataclass(frozen=True, slots=True)
class Candidate:
    position: int  # in `document.sentences`
    trimmed: int  # characters of dateline left off
    words: tuple[str, ...]
    cost: int  # against a word budget
    furniture: bool = False
    flawed: bool = False  # reads badly wherever it stands
    leans: bool = False  # reads badly unless the sentence before it is there


class Candidates:
    """Judges a sentence only when it is asked for, since most are never in the running."""

    def __init__(self, document: Document, budget: Budget, readable: bool) -> None:
        self.document = document
        self.budget = budget
        self.word_limit = budget.word_limit(document)
        self.readable = readable
        self._judged: dict[int, Candidate] = {}

    def __getitem__(self, position: int) -> Candidate:
        if position not in self._judged:
            self._judged[position] = self._judge(position)
        return self._judged[position]

    def ranked(self, scores: Float[np.ndarray, " sentences"]) -> Iterator[Candidate]:
        """Best first, without repeats or furniture, unless the article has nothing else."""
        order = np.argsort(-scores, kind="stable").tolist()
        seen = set()
        for candidate in map(self.__getitem__, order):
            if not candidate.furniture and candidate.words not in seen:
                seen.add(candidate.words)
                yield candidate
        if not seen:
            yield self[order[0]]

    def _judge(self, position: int) -> Candidate:
        document = self.document
        sentence = document.sentences[position]
        plain, words = sentence.plain, document.language.stems(sentence.tokens)
        if not self.readable:
            return Candidate(position, 0, tuple(words), self.budget.cost(plain, len(words)))

        furniture = is_furniture(plain)
        trimmed = self._dateline_length(position) if position < _DATELINE_SENTENCES else 0
        if trimmed:
            plain = normalize(sentence.text[trimmed:])
            words = words[len(document.stems(sentence.text[:trimmed])) :]
        return Candidate(
            position,
            trimmed,
            tuple(words),
            self.budget.cost(plain, len(words)),
            furniture=furniture or not words,
            flawed=has_unbalanced_quotes(plain)
            or (document.lang == "en" and not is_finished(plain) and self._has_stops)
            or (document.lang == "hi" and is_hindi_fragment(sentence)),
            leans=position > 0 and not trimmed and bool(document.language.leaning.match(plain)),
        )

    @cached_property
    def _has_stops(self) -> bool:
        """Whether a line with no stop stands out, as a subheading or the title of a link does."""
        sample = self.document.sentences[:10]
        return 2 * sum(is_finished(sentence.plain) for sentence in sample) >= len(sample)

    def _dateline_length(self, position: int) -> int:
        sentences = self.document.sentences
        if self.document.lang != "hi":
            return dateline_length(sentences[position].text)
        # A Hindi label has no capitals to tell it by, so it counts only before the story starts.
        opening = all(self[i].furniture or is_hindi_fragment(sentences[i]) for i in range(position))
        return hindi_datelines.dateline_length(sentences[position].text) if opening else 0
