"""A network's weights with all that is needed to run them, and their exported form."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import numpy as np

from regat_jax import config as configs
from regat_jax.config import ModelConfig, Selection
from regat_jax.export import ExportedModel
from regat_jax.graph.build import GraphSettings
from regat_jax.graph.vocabulary import Vocabulary

KIND = "regat"
Arrays = dict[str, Any]  # by path: "vectors", and "network/..." for Flax's parameters


def as_arrays(tree: Any, separator: str = "/") -> Arrays:
    name = partial(jax.tree_util.keystr, simple=True, separator=separator)
    return {name(path): array for path, array in jax.tree.leaves_with_path(tree)}


def as_tree(arrays: Arrays) -> dict[str, Any]:
    from flax.traverse_util import unflatten_dict  # slow to import, and summarizing may not need it

    tree: dict[str, Any] = unflatten_dict(arrays, sep="/")
    return tree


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
    arrays: Arrays

    def to_export(self, dtype: str) -> ExportedModel:
        weights = {name: np.asarray(array, dtype) for name, array in self.arrays.items()}
        weights["statistics"] = self.vocabulary.without_fold(None)
        return ExportedModel(
            KIND, configs.to_dict(self.description), self.vocabulary.forms, weights
        )

    @classmethod
    def from_export(cls, exported: ExportedModel) -> "TrainedNetwork":
        weights = {name: array.astype(np.float32) for name, array in exported.weights.items()}
        vocabulary = Vocabulary(exported.vocabulary, weights.pop("statistics")[None])
        description = configs.from_dict(exported.config, Description)
        return cls(description, vocabulary, weights)
