"""What goes in and what comes out: articles and summaries, as in docs/formats.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from regat_jax.errors import RegatError

MAX_CHARACTERS = 2_000_000
MAX_SENTENCES = 5_000
MAX_IMAGES = 500


@dataclass(frozen=True)
class Image:
    """A picture of an article. `position` is the number of paragraphs before it."""

    path: str | None = None
    url: str | None = None
    caption: str | None = None
    credit: str | None = None
    position: int | None = None


@dataclass(frozen=True)
class DescribedImage(Image):
    """A picture whose caption the captioner wrote."""


@dataclass(frozen=True)
class Article:
    """Raw `text` with paragraphs on separate lines, or `sentences` that are already split."""

    text: str | None = None
    sentences: Sequence[str] | None = None
    id: str | int | None = None
    title: str | None = None
    lang: str | None = None
    images: Sequence[Image] = ()
    summary: str | Sequence[str] | None = None
    # Where picture paths start from. Readers set it, and JSON never does.
    folder: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.text is not None and not isinstance(self.text, str):
            raise RegatError(f"`text` must be a string, not {type(self.text).__name__}")
        if isinstance(self.sentences, str):
            raise RegatError("`sentences` must be a list: pass a single string as `text`")
        if self.text and self.sentences:
            raise RegatError("give `text` or `sentences`, not both")
        parts = self.sentences or [self.text or ""]
        if not any(part.strip() for part in parts):
            raise RegatError("the article is empty: `text` or `sentences` must hold some words")
        check_limit(sum(map(len, parts)), MAX_CHARACTERS, "characters")
        check_limit(len(parts), MAX_SENTENCES, "sentences")
        check_limit(len(self.images), MAX_IMAGES, "images")
        captions = sum(len(image.caption or "") for image in self._typed_images())
        check_limit(captions + len(self.title or ""), MAX_CHARACTERS, "characters of captions")

    def _typed_images(self) -> Sequence[Image]:
        """Lets callers write pictures as they do in JSON."""
        given: Sequence[Any] = self.images
        images = tuple(i if isinstance(i, Image) else _convert(i, Image) for i in given)
        object.__setattr__(self, "images", images)
        return images

    @classmethod
    def from_dict(cls, record: Any, folder: Path | None = None) -> "Article":
        """Reads a decoded JSON object. Unknown keys are ignored, and null means absent."""
        if not isinstance(record, Mapping):
            raise RegatError(f"an article is a JSON object, not {type(record).__name__}")
        known = {key: value for key, value in record.items() if value is not None}
        known.pop("folder", None)
        article: Article = _convert(known, cls)
        return replace(article, folder=folder) if folder else article

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, without absent keys."""
        keys = ("id", "title", "lang", "text", "sentences", "summary")
        record = {key: getattr(self, key) for key in keys if getattr(self, key) is not None}
        if self.images:
            record["images"] = [
                {key: value for key, value in vars(image).items() if value is not None}
                for image in self.images
            ]
        return record

    @property
    def reference(self) -> list[str]:
        """The reference summary, a sentence an item."""
        lines = self.summary.splitlines() if isinstance(self.summary, str) else self.summary or ()
        return [line for line in lines if line.strip()]


@dataclass(frozen=True)
class ChosenSentence:
    """`text` is `article.text[start:end]`, or `article.sentences[index][start:end]`."""

    index: int
    text: str
    start: int
    end: int
    score: float
    image: int | None = None
    link_score: float | None = None
    # Each feature's share of `score`. An unset key is left out of the JSON.
    explanation: dict[str, float] | msgspec.UnsetType = msgspec.UNSET


@dataclass(frozen=True)
class ChosenImage:
    """`index` counts among the article's pictures."""

    index: int
    path: str | None
    url: str | None
    caption: str | None
    credit: str | None
    score: float
    generated: bool | msgspec.UnsetType = msgspec.UNSET  # the caption is not the publisher's


@dataclass(frozen=True)
class Summary:
    """Sentences in article order, and pictures best first."""

    id: str | int | None
    title: str | None
    lang: str
    scorer: str
    sentences: list[ChosenSentence]
    images: list[ChosenImage]

    @property
    def text(self) -> str:
        """The sentences, one a line."""
        return "\n".join(" ".join(sentence.text.split()) for sentence in self.sentences)

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = msgspec.to_builtins(self)
        return result


@dataclass(frozen=True)
class Failure:
    """Stands in a batch for an article that could not be read."""

    id: str | int | None
    error: str


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise RegatError(f"the article has {count:,} {unit}, and the limit is {limit:,}")


def _convert(record: Any, kind: type) -> Any:
    try:
        return msgspec.convert(record, kind, strict=False)
    except msgspec.ValidationError as error:
        raise RegatError(str(error).replace("`$.", "`")) from error
