"""The vocabulary of a corpus, and the vectors that it starts with."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from jaxtyping import Float

from regat_jax.config import Config
from regat_jax.errors import RegatError
from regat_jax.graph.vocabulary import FOLDS, UNKNOWN, Vocabulary
from regat_jax.text.vectors import read_vectors
from regat_jax.training.examples import WordCounts

_ERRORS_SHOWN = 5
_PRIOR_ARTICLES = 10  # a rare word's rate is pulled this hard toward that of all rare words
_RANDOM_SCALE = 0.4  # about GloVe's


class CorpusCounts:
    """Adds up the chunks' counts, and refuses a corpus with a bad record."""

    def __init__(self, chunks: Iterable[WordCounts]) -> None:
        self.articles: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
        self.references: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
        self.fold_sizes = np.zeros(FOLDS)
        self.records: Counter[str] = Counter()
        errors: list[str] = []
        bad = 0
        for chunk in chunks:
            self.articles[chunk.fold].update(chunk.articles)
            self.references[chunk.fold].update(chunk.references)
            self.fold_sizes[chunk.fold] += chunk.records * (chunk.split == "train")
            self.records[chunk.split] += chunk.records
            errors, bad = (errors + chunk.errors)[:_ERRORS_SHOWN], bad + len(chunk.errors)
        if errors:
            more = [f"and {bad - len(errors):,} more bad records"] if bad > len(errors) else []
            raise RegatError("\n".join(errors + more))
        for split in ("train", "valid"):
            if not self.records[split]:
                raise RegatError(f"the {split} files hold no article")


def build_word_table(
    counts: CorpusCounts, config: Config
) -> tuple[Vocabulary, Float[np.ndarray, "forms dim"]]:
    """The commonest forms. Frozen vectors from a file leave out the forms that it lacks."""
    data, model = config.data, config.model
    totals: Counter[str] = sum(counts.articles, Counter())
    forms = sorted(totals, key=lambda form: (-totals[form], form))
    pretrained = read_vectors(Path(data.vectors).expanduser(), totals) if data.vectors else {}
    if data.vectors and not pretrained:
        raise RegatError(f"{data.vectors} has a vector for no word of the training articles")
    if pretrained and not model.learn_vectors:
        forms = [form for form in forms if form in pretrained]
    else:
        forms = [form for form in forms if totals[form] >= data.min_count]
    forms = [UNKNOWN, *forms[: data.vocabulary_size - 1]]

    shape = (len(forms), model.word_dim)
    vectors = _RANDOM_SCALE * np.random.default_rng(0).standard_normal(shape, np.float32)
    if pretrained:
        known = np.stack(list(pretrained.values()))
        if known.shape[1] != model.word_dim:
            raise RegatError(
                f"{data.vectors} has {known.shape[1]} numbers a word, and config.model.word_dim "
                f"is {model.word_dim}"
            )
        mean = known.mean(0)
        vectors = np.stack([pretrained.get(form, mean) for form in forms])
    return Vocabulary(forms, _statistics(counts, forms)), vectors


def _statistics(counts: CorpusCounts, forms: list[str]) -> Float[np.ndarray, "folds forms 2"]:
    def outside_each_fold(by_fold: np.ndarray) -> np.ndarray:
        whole = by_fold.sum(0, keepdims=True)
        return np.concatenate([whole - by_fold, whole])

    def table(counters: list[Counter[str]]) -> np.ndarray:
        by_fold = np.array([[counter[form] for form in forms] for counter in counters], float)
        by_fold[:, 0] = [counter.total() for counter in counters] - by_fold.sum(1)
        return outside_each_fold(by_fold)

    articles, references = table(counts.articles), table(counts.references)
    prior = (references[:, :1] + 1) / (articles[:, :1] + 10)
    rates = (references + _PRIOR_ARTICLES * prior) / (articles + _PRIOR_ARTICLES)
    articles[:, 0] = 0  # an unknown word is rare, though there are many of them
    shares = (articles + 1) / (outside_each_fold(counts.fold_sizes)[:, None] + 1)
    return np.stack([np.log(shares), np.log(rates / (1 - rates))], axis=-1).astype(np.float32)
