"""The ranker as a scorer, and as a model folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from regat_jax.config import Selection, from_dict, to_dict
from regat_jax.errors import RegatError
from regat_jax.export import ExportedModel
from regat_jax.ranker.features import FEATURES, sentence_features, text_vectors
from regat_jax.ranker.vectors import TextVectors, WordTable
from regat_jax.scoring import Scores, earlier_first
from regat_jax.text.document import Document

KIND = "ranker"
_BEST_SENTENCES = 3


@dataclass(frozen=True)
class RankerConfig:
    name: str
    weights: dict[str, float]
    selection: Selection
    set_by_rule: tuple[str, ...] = ()  # the features that the training articles could not inform


class Ranker:
    def __init__(
        self, config: RankerConfig, table: WordTable | None = None, explain: bool = False
    ) -> None:
        if set(config.weights) != set(FEATURES):
            raise RegatError(f"a ranker needs a weight for each of {', '.join(FEATURES)}")
        self.config, self.table, self.explain = config, table, explain
        self.name, self.selection = config.name, config.selection
        self._weights = np.array([config.weights[feature] for feature in FEATURES])

    @classmethod
    def from_export(cls, exported: ExportedModel, explain: bool = False) -> "Ranker":
        vectors = exported.weights.get("vectors")
        table = None if vectors is None else WordTable(exported.vocabulary, vectors)
        return cls(from_dict(exported.config, RankerConfig), table, explain)

    def export(self) -> ExportedModel:
        table = self.table
        stems, weights = (list(table.stems), {"vectors": table.vectors}) if table else ([], {})
        return ExportedModel(KIND, to_dict(self.config), stems, weights)

    def score(self, documents: Sequence[Document]) -> Iterable[Scores]:
        return map(self._score, documents)

    def _score(self, document: Document) -> Scores:
        vectors = text_vectors(document, self.table)
        terms = sentence_features(document, vectors) * self._weights
        sentences = terms.sum(1)  # Eq. 1
        shares = dict(zip(FEATURES, terms.T, strict=True)) if self.explain else None
        return Scores(sentences, _picture_scores(vectors, sentences), shares=shares)


def _picture_scores(
    vectors: TextVectors, sentences: Float[np.ndarray, " sentences"]
) -> Float[np.ndarray, " images"]:
    """Half for standing early, and half for a caption near the headline and the best sentences."""
    headline = len(sentences)
    images = len(vectors.lengths) - headline - 1
    if not images:
        return np.zeros(0)
    story = np.zeros(len(vectors.lengths))
    story[[headline, *np.argsort(-sentences, kind="stable")[:_BEST_SENTENCES]]] = 1
    nearness = np.maximum(vectors.along(story)[headline + 1 :], 0)
    return np.asarray(earlier_first(images) + nearness / max(nearness.max(), 1e-9)) / 2
