"""Gives captions to an article's pictures that have none. JAX is imported for the first one."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from regat_jax.article import DescribedImage
from regat_jax.text.document import Document

if TYPE_CHECKING:
    from regat_jax.captioning.captioner import Captioner

logger = logging.getLogger(__name__)

SHIPPED_CAPTIONERS = {"en": "captioner-en", "hi": "captioner-hi"}


class Describer:
    def __init__(self) -> None:
        self._captioners: dict[str, Captioner | None] = {}

    def describe(self, document: Document) -> Document:
        """A publisher's caption stays, and so does a picture with no readable file."""
        article = document.article
        images = list(article.images)
        bare = [
            i for i, image in enumerate(images) if image.path and not (image.caption or "").strip()
        ]
        if not bare or not (captioner := self._captioner(document.lang)):
            return document
        vectors = captioner.pictures.of(replace(article, images=[images[i] for i in bare]))
        for i, caption in zip(bare, captioner.caption(vectors), strict=True):
            if caption:
                images[i] = DescribedImage(**vars(images[i]) | {"caption": caption})
        return replace(document, article=replace(article, images=images))

    def _captioner(self, lang: str) -> "Captioner | None":
        if lang not in self._captioners:
            self._captioners[lang] = None
            if lang in SHIPPED_CAPTIONERS:
                from regat_jax.captioning.captioner import Captioner

                self._captioners[lang] = Captioner.load(SHIPPED_CAPTIONERS[lang])
            else:
                logger.warning("pictures are described only in English and Hindi, not %r", lang)
        return self._captioners[lang]
