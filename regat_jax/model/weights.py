"""A network's weights with all that is needed to run them, and their exported form."""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from regat_jax import config as configs
from regat_jax.config import ModelConfig, Selection
from regat_jax.export import ExportedModel
from regat_jax.graph.build import GraphSettings
from regat_jax.graph.vocabulary import Vocabulary

KIND = "regat"


@dataclass(frozen=True)
class Description:
    name: str
    model: ModelConfig
    selection: Selection
    backbone: str | None = None  # of the picture features, if it reads any
    pixel_dim: int = 0

    @property
    def graph_settings(self) -> GraphSettings:
        return GraphSettings(self.model.images, self.pixel_dim, self.model.predicts_words)


@dataclass(frozen=True)
class TrainedNetwork:
    description: Description
    vocabulary: Vocabulary
    weights: dict[str, Any]  # "vectors", and the Flax parameters under "network"

    def to_export(self, dtype: str) -> ExportedModel:
        weights = flatten_dict(jax.device_get(self.weights), sep="/")
        weights = {name: array.astype(dtype) for name, array in weights.items()}
        weights["statistics"] = self.vocabulary.without_fold(None)
        return ExportedModel(
            KIND, configs.to_dict(self.description), self.vocabulary.forms, weights
        )

    @classmethod
    def from_export(cls, exported: ExportedModel) -> "TrainedNetwork":
        weights = {name: array.astype(np.float32) for name, array in exported.weights.items()}
        vocabulary = Vocabulary(exported.vocabulary, weights.pop("statistics")[None])
        description = configs.from_dict(exported.config, Description)
        return cls(description, vocabulary, unflatten_dict(weights, sep="/"))
