"""A trained captioner: picture features in, captions out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jaxtyping import Float

from regat_jax.captioning.config import DecoderConfig, SearchConfig
from regat_jax.captioning.decoder import Decoder
from regat_jax.captioning.search import beam_search
from regat_jax.captioning.words import spell
from regat_jax.config import from_dict, to_dict
from regat_jax.errors import RegatError
from regat_jax.export import ExportedModel, read_model
from regat_jax.model.weights import as_arrays, as_tree
from regat_jax.shipped import find_model

KIND = "captioner"
_BATCH_SIZES = (4, 64)  # each is one compiled program


@dataclass(frozen=True)
class Description:
    name: str
    backbone: str
    model: DecoderConfig
    search: SearchConfig


def compress(features: Float[np.ndarray, "*pictures dim"]) -> Float[np.ndarray, "*pictures dim"]:
    """Square roots at a mean square of 1, so that every backbone's features have one scale."""
    size = np.abs(features)
    return np.asarray(np.sign(features) * np.sqrt(size / (size.mean(-1, keepdims=True) + 1e-12)))


@dataclass(frozen=True)
class Captioner:
    description: Description
    vocabulary: list[str]
    params: Any
    feature_mean: Float[np.ndarray, " dim"]  # of the compressed training features

    @classmethod
    def load(cls, model: str | Path) -> "Captioner":
        """`captioner-en`, `captioner-hi` or an exported folder."""
        exported = read_model(find_model(model, "a model folder, captioner-en or captioner-hi"))
        if exported.kind != KIND:
            raise RegatError(f"{model} holds a {exported.kind}, which does not write captions")
        weights = {name: array.astype(np.float32) for name, array in exported.weights.items()}
        mean = weights.pop("feature_mean")
        description = from_dict(exported.config, Description)
        return cls(description, exported.vocabulary, as_tree(weights), mean)

    def export(self, dtype: str) -> ExportedModel:
        weights = {**as_arrays(self.params), "feature_mean": self.feature_mean}
        arrays = {name: np.asarray(array, dtype) for name, array in weights.items()}
        return ExportedModel(KIND, to_dict(self.description), self.vocabulary, arrays)

    def caption(self, features: Sequence[Float[np.ndarray, " dim"] | None]) -> list[str | None]:
        """A caption for each picture's features from `description.backbone`; None for None."""
        captions: list[str | None] = [None] * len(features)
        given = [(i, vector) for i, vector in enumerate(features) if vector is not None]
        decoder = Decoder(self.description.model, len(self.vocabulary))
        size = _BATCH_SIZES[len(given) > 4 * _BATCH_SIZES[0]]
        for start in range(0, len(given), size):
            places, vectors = zip(*given[start : start + size], strict=True)
            batch = np.resize(
                compress(np.stack(vectors)) - self.feature_mean, (size, len(vectors[0]))
            )
            found = beam_search(decoder, self.description.search, self._on_device, batch)
            for place, numbers in zip(places, found.tolist(), strict=False):
                captions[place] = spell(numbers, self.vocabulary)
        return captions

    @cached_property
    def _on_device(self) -> Any:
        return jax.device_put(self.params)
