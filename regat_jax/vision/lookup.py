"""The features that a trained model needs: stored ones if there are any, else extracted."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from jaxtyping import Float

from regat_jax.article import Article
from regat_jax.features import FeatureStore
from regat_jax.vision.backbone import Backbone
from regat_jax.vision.pictures import PictureError, open_picture, read_picture

logger = logging.getLogger(__name__)


class PictureFeatures:
    """Imports torch only when it meets a picture file that has no stored features."""

    def __init__(self, backbone: str) -> None:
        self.backbone = backbone
        self._last_store: tuple[Path, FeatureStore | None] | None = None

    def of(self, article: Article) -> list[Float[np.ndarray, "dim"] | None]:
        """An item for each of the article's pictures; None where there are no pixels."""
        folder = article.folder or Path()
        paths = [image.path for image in article.images]
        store = self._store(folder) if any(paths) else None
        vectors = {path: store.get(path) if store else None for path in paths if path}
        absent = [path for path, vector in vectors.items() if vector is None]
        vectors.update(zip(absent, self.of_files([folder / path for path in absent]), strict=True))
        return [vectors[path] if path else None for path in paths]

    def of_files(self, paths: Sequence[Path]) -> list[Float[np.ndarray, "dim"] | None]:
        """An item for each file; None, with a warning, for one that can't be read."""
        vectors: dict[int, np.ndarray] = {}
        crops = {}
        for index, path in enumerate(paths):
            try:
                crops[index] = self._crop(Path(path))
            except PictureError as error:
                logger.warning("%s: %s", path, error)
            if crops and (len(crops) == self._network.batch_size or index == len(paths) - 1):
                vectors.update(zip(crops, self._network(list(crops.values())), strict=True))
                crops = {}
        return [vectors.get(index) for index in range(len(paths))]

    def _crop(self, path: Path) -> np.ndarray:
        content = read_picture(path)
        if "_network" not in vars(self):
            open_picture(content, at_least=1)  # a corrupt file is no reason to load torch
        return self._network.crop(open_picture(content, at_least=2 * self._network.side))

    def _store(self, folder: Path) -> FeatureStore | None:
        folder, last = folder.absolute(), self._last_store
        if last is None or last[0] != folder:
            self._last_store = last = folder, FeatureStore.open(folder, self.backbone)
        return last[1]

    @cached_property
    def _network(self) -> Backbone:
        return Backbone(self.backbone)
