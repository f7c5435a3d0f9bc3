"""Gives captions to an article's pictures that have none. JAX is imported for the first one."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from regat_jax.article import Article, DescribedImage
from regat_jax.text.document import Document

if TYPE_CHECKING:
    from regat_jax.captioning.captioner import Captioner
    from regat_jax.vision import PictureFeatures

logger = logging.getLogger(__name__)

SHIPPED_CAPTIONERS = {"en": "captioner-en", "hi": "captioner-hi"}


class Describer:
    def __init__(self) -> None:
        self._captioners: dict[str, Captioner | None] = {}
        self._pictures: dict[str, PictureFeatures] = {}

    def describe(self, document: Document) -> Document:
        """A publisher's caption stays, and so does a picture with no readable file."""
        article = document.article
        images = list(article.images)
        bare = [
            i for i, image in enumerate(images) if image.path and not (image.caption or "").strip()
        ]
        if not bare or not (captioner := self._captioner(document.lang)):
            return document
        wanted = replace(article, images=[images[i] for i in bare])
        vectors = self._features(wanted, captioner.description.backbone)
        for i, caption in zip(bare, captioner.caption(vectors), strict=True):
            if caption:
                images[i] = replace(DescribedImage(**vars(images[i])), caption=caption)
        return replace(document, article=replace(article, images=images))

    def _features(self, article: Article, backbone: str) -> list[np.ndarray | None]:
        from regat_jax.features import FeatureStore
        from regat_jax.vision import PictureFeatures

        pictures = self._pictures.setdefault(backbone, PictureFeatures(backbone))
        folder = article.folder or Path()
        # The folder's stored features may be another backbone's, made for ReGAT.
        store = FeatureStore.open(folder)
        if store is not None and store.backbone == backbone:
            return pictures.of(article)
        return pictures.of_files([folder / str(image.path) for image in article.images])

    def _captioner(self, lang: str) -> "Captioner | None":
        if lang not in self._captioners:
            self._captioners[lang] = None
            if lang in SHIPPED_CAPTIONERS:
                from regat_jax.captioning.captioner import Captioner

                self._captioners[lang] = Captioner.load(SHIPPED_CAPTIONERS[lang])
            else:
                logger.warning("pictures are described only in English and Hindi, not %r", lang)
        return self._captioners[lang]
