"""Fits a ranker to article folders, choosing its settings by cross-validation on `train`."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path

import numpy as np
from jaxtyping import Float

from regat_jax.config import Selection
from regat_jax.errors import RegatError
from regat_jax.export import read_model
from regat_jax.ranker.features import FEATURES, sentence_features, text_vectors
from regat_jax.ranker.scorer import Ranker, RankerConfig
from regat_jax.ranker.vectors import WordTable
from regat_jax.ranker.weights import Example, equal_weights, fit_weights, informed
from regat_jax.readers.corpus import Record, read_records, split_files
from regat_jax.selection.budget import Budget
from regat_jax.selection.candidates import Candidates
from regat_jax.selection.greedy import best_scores
from regat_jax.shipped import find_model
from regat_jax.text.document import Document, parse
from regat_jax.text.oracle import greedy_oracle
from regat_jax.text.rouge import overlap_f1
from regat_jax.text.vectors import read_vectors
from regat_jax.text.words import is_word

FOLDS = 10
PENALTIES = (1e-4, 1e-3, 1e-2, 1e-1)
_COMMON_WORDS = 50_000  # kept from a vector file, beside the training articles' own
_SELECTION = Selection(readable=True, link_by_caption=True)


@dataclass(frozen=True)
class Setting:
    penalty: float | None  # None for equal weights
    blocking: bool

    @property
    def selection(self) -> Selection:
        return replace(_SELECTION, blocking=self.blocking)

    def weights(self, examples: Sequence[Example]) -> Float[np.ndarray, " features"]:
        return equal_weights() if self.penalty is None else fit_weights(examples, self.penalty)


class Fitting:
    """The features and oracle labels of some articles, with the length to judge summaries at."""

    def __init__(
        self, documents: Sequence[Document], budget: Budget, table: WordTable | None = None
    ) -> None:
        if len(documents) < 2:
            raise RegatError("fitting needs at least two training articles with a `summary`")
        self.documents, self.table = documents, table
        self.examples = [_example(document, table) for document in documents]
        self._candidates = [Candidates(document, budget, readable=True) for document in documents]

    def held_out_scores(self, setting: Setting) -> list[Float[np.ndarray, " sentences"]]:
        """Each article's scores under weights that were fitted without its fold."""
        weights = [
            setting.weights([e for i, e in enumerate(self.examples) if i % FOLDS != fold])
            for fold in range(min(FOLDS, len(self.examples)))
        ]
        return [example.features @ weights[i % FOLDS] for i, example in enumerate(self.examples)]

    def cross_validate(self, setting: Setting) -> float:
        """The mean held-out ROUGE-2 F1, from 0 to 100."""
        total = 0.0
        for candidates, scores in zip(self._candidates, self.held_out_scores(setting), strict=True):
            chosen = best_scores(candidates, scores, setting.selection)
            chosen.sort(key=lambda candidate: candidate.position)
            words = [word for candidate in chosen for word in candidate.words]
            total += overlap_f1([words], [candidates.document.reference_words], 2).item()
        return 100 * total / len(self.documents)

    def search(self) -> dict[Setting, float]:
        """Every setting with its cross-validated ROUGE-2, best first."""
        settings = [Setting(*values) for values in product((*PENALTIES, None), (True, False))]
        scored = {setting: self.cross_validate(setting) for setting in settings}
        return dict(sorted(scored.items(), key=lambda item: -item[1]))

    def ranker(self, name: str, setting: Setting) -> Ranker:
        weights = dict(zip(FEATURES, setting.weights(self.examples).round(5).tolist(), strict=True))
        known = informed(self.examples)
        by_rule = tuple(feature for i, feature in enumerate(FEATURES) if not known[i])
        return Ranker(RankerConfig(name, weights, setting.selection, by_rule), self.table)


def _example(document: Document, table: WordTable | None) -> Example:
    chosen = np.zeros(len(document.sentences), bool)
    chosen[greedy_oracle(document.words, document.reference_words, len(chosen))] = True
    return Example(sentence_features(document, text_vectors(document, table)), chosen)


def read_training(folders: Iterable[Path], limit: int, lang: str | None = None) -> list[Document]:
    """A seeded sample of at most `limit` articles of each folder, less those with no reference."""
    documents = []
    for folder in folders:
        if not (files := split_files(folder, "train")):
            raise RegatError(f"{folder} is not a data folder: it has no train*.jsonl[.gz]")
        for record in _sample(chain.from_iterable(map(read_records, files)), limit):
            if (article := record.article()).reference:
                try:
                    documents.append(parse(article, lang))
                except RegatError as error:
                    raise RegatError(f"{record.file}:{record.line}: {error}") from error
    return documents


def _sample(records: Iterator[Record], limit: int) -> list[Record]:
    """Reservoir sampling: a corpus may be sorted by date or source, and too large to hold."""
    rng = random.Random(0)
    kept: list[Record] = []
    for seen, record in enumerate(records):
        if seen < limit:
            kept.append(record)
        elif (slot := rng.randrange(seen + 1)) < limit:
            kept[slot] = record
    return kept


class _UsefulWords:
    """The articles' words and a file's first ones: vector files list the commonest first."""

    def __init__(self, documents: Sequence[Document]) -> None:
        sentences = chain.from_iterable(document.sentences for document in documents)
        self._used = {token.lower() for sentence in sentences for token in sentence.tokens}
        self._asked = 0

    def __contains__(self, word: object) -> bool:
        self._asked += 1
        return self._asked <= _COMMON_WORDS or word in self._used


def read_table(source: str, documents: Sequence[Document]) -> WordTable:
    """From a vector file, or from the embeddings of a captioner given by name or folder."""
    if Path(source).is_file():
        words = read_vectors(Path(source), _UsefulWords(documents))
    else:
        exported = read_model(find_model(source, "a vector file or a captioner"))
        if exported.kind != "captioner":
            raise RegatError(f"{source} holds a {exported.kind}: give a vector file or a captioner")
        words = dict(zip(exported.vocabulary, exported.weights["embedding"], strict=True))
    words = {word: vector for word, vector in words.items() if word and is_word(word)}
    table = WordTable.of(words, documents[0].language) if words else None
    used = (word for document in documents for row in document.words for word in row)
    if table is None or table.rows.keys().isdisjoint(used):
        raise RegatError(f"{source} has no vector for any word of the articles")
    return table
