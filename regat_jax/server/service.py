"""A request's bytes to a reply's bytes. It reads no file but those that the request brought."""

import io
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from regat_jax.article import Article, Failure, Image
from regat_jax.errors import RegatError
from regat_jax.readers.inputs import read_upload
from regat_jax.render.card import render_cards
from regat_jax.render.lines import json_line
from regat_jax.render.terminal import format_summary
from regat_jax.summarizer import Analysis, Summarizer
from regat_jax.vision import PictureError, open_picture


@dataclass(frozen=True)
class Picture:
    name: str
    content: bytes
    caption: str | None = None


@dataclass(frozen=True)
class Submission:
    """An article in any format that `regat summarize` reads. `name` only tells which."""

    name: str
    content: bytes
    encoding: str | None = None
    pictures: Sequence[Picture] = ()
    options: Mapping[str, Any] = field(default_factory=dict)


def answer(summarizer: Summarizer, submission: Submission, format: str) -> Iterator[bytes]:
    """Two steps: nothing, once the network is started, and then the reply."""
    article = _read(submission)
    # Scorers and the card open `path`, so they get only names of our own, in a folder of our own.
    with tempfile.TemporaryDirectory(prefix="regat-") as folder:
        pictures = {picture.name: picture for picture in submission.pictures}
        images = []
        for index, image in enumerate(article.images):
            picture = pictures.get(_file_name(image.path or ""))
            if picture:
                _save(picture, Path(folder, str(index)))
            images.append(replace(image, path=str(index) if picture else None))
        private = replace(article, images=images, folder=Path(folder))
        finish = summarizer.start(private, **submission.options)
        yield b""
        reply = _reply(finish(), article, format)
    yield reply


def _reply(analysis: Analysis, article: Article, format: str) -> bytes:
    """Pictures get back the paths that `article` gave them, except in a card, which opens them."""
    if format == "html":
        return "".join(render_cards([analysis])).encode()
    chosen = [replace(i, path=article.images[i.index].path) for i in analysis.summary.images]
    summary = replace(analysis.summary, images=chosen)
    return json_line(summary) if format == "json" else format_summary(summary).encode()


def _read(submission: Submission) -> Article:
    """Pictures go to the places that name them. If none is named, they are added at the end."""
    names = {picture.name for picture in submission.pictures}

    def locate(reference: str) -> str | None:
        name = _file_name(unquote(reference.partition("?")[0]))
        return name if name in names else None

    stream = io.BufferedReader(io.BytesIO(submission.content))
    article, *more = islice(read_upload(stream, submission.name, submission.encoding, locate), 2)
    if isinstance(article, Failure):
        raise RegatError(article.error)
    if more:
        raise RegatError("send one article a request")
    if any(_file_name(image.path or "") in names for image in article.images):
        return article
    added = [Image(path=picture.name, caption=picture.caption) for picture in submission.pictures]
    return replace(article, images=[*article.images, *added])


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _save(picture: Picture, file: Path) -> None:
    try:
        open_picture(picture.content, at_least=1)
    except PictureError as error:
        raise RegatError(f"{picture.name}: {error}") from error
    file.write_bytes(picture.content)
