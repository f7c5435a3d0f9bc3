"""The paper's Table 2: ROUGE of the sentences, and the rows that need the reference or a model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regat_jax.evaluation.tables import Measures
from regat_jax.scoring import earlier_first
from regat_jax.selection.budget import Budget
from regat_jax.selection.candidates import Candidates
from regat_jax.text.document import Document
from regat_jax.text.oracle import greedy_oracle
from regat_jax.text.rouge import rouge
from regat_jax.text.words import is_word, normalize, tokenize

COLUMNS = ("R-1", "R-2", "R-Lsum", "Words")


def count_words(text: str) -> int:
    return sum(map(is_word, tokenize(normalize(text))))


def text_measures(reference: Sequence[str], sentences: Sequence[str], lang: str) -> Measures:
    totals = [*100 * rouge(reference, sentences, lang), count_words(" ".join(sentences))]
    return np.column_stack([totals, np.ones(len(COLUMNS))])


def oracle_sentences(document: Document, budget: Budget) -> list[str]:
    """The greedy oracle within the budget; with none, its usual three sentences at most."""
    room = budget.word_limit(document)
    if room is None:
        chosen = greedy_oracle(document.words, document.reference_words, budget.sentences or 3)
    else:
        plain = Candidates(document, budget, readable=False)
        fitting = [i for i in range(len(document.words)) if plain[i].cost <= room]
        words = [document.words[i] for i in fitting]
        chosen = []
        for pick in greedy_oracle(words, document.reference_words, len(words)):
            if (cost := plain[fitting[pick]].cost) <= room:
                chosen.append(fitting[pick])
                room -= cost
        chosen = chosen or greedy_oracle(document.words, document.reference_words, 1)
    return [document.sentences[i].text for i in sorted(chosen)]


class Opening(NamedTuple):
    """An article without its dateline, bylines and credits, kept until a length is known."""

    sentences: list[str]
    reference: list[str]
    lang: str

    @classmethod
    def of(cls, document: Document, lang: str) -> "Opening":
        order = earlier_first(len(document.sentences))
        kept = Candidates(document, Budget(), readable=True).ranked(order)
        sentences = [document.sentences[c.position].text[c.trimmed :] for c in kept]
        return cls(sentences, document.article.reference, lang)

    def measures(self, words: int) -> Measures:
        """Of its first `words` words, which may end inside a sentence."""
        cut = []
        for sentence in self.sentences:
            if (size := count_words(sentence)) > words:
                pieces = sentence.split()
                sizes = np.cumsum([count_words(piece) for piece in pieces])
                cut.append(" ".join(pieces[: np.searchsorted(sizes, words, "right")]))
                break
            cut.append(sentence)
            words -= size
        return text_measures(self.reference, cut, self.lang)
