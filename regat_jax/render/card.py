"""The story card: one HTML page that needs no other file and runs no script."""

import base64
import io
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from regat_jax.article import Article, ChosenImage, Failure
from regat_jax.readers.sources import web_address
from regat_jax.render.story import Panel, arrange
from regat_jax.render.terminal import explain, one_line
from regat_jax.summarizer import Analysis
from regat_jax.vision import PictureError, open_picture

logger = logging.getLogger(__name__)

_PICTURE_PIXELS = 960  # twice the widest that a picture is shown
_HINDI_LABELS = {
    "Summary": "सारांश",
    "The full article": "पूरा लेख",
    "Chosen": "चुने गए वाक्य",
    "Lower score": "कम अंक",
    "higher": "अधिक अंक",
    "Picture": "चित्र",
    "Generated caption": "मशीन का लिखा कैप्शन",
    "{} of {} sentences": "{1} में से {0} वाक्य",
}

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("regat_jax.render", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(clean=one_line, explain=explain)


@dataclass(frozen=True)
class _Shaded:
    """A sentence of the full article. A dateline that the summary left off is `before`."""

    before: str
    text: str
    score: float
    shade: float
    chosen: bool


def render_cards(results: Iterable[Analysis | Failure]) -> Iterator[str]:
    """One page, in pieces, with a card for each article. Nothing, if every one failed."""
    results, failures = iter(results), []
    for first in results:
        if isinstance(first, Analysis):
            break
        failures.append(first)
    else:
        return
    page: Any = TEMPLATES.get_template("card.html").module
    yield str(page.opening(first.summary))
    for result in chain(failures, [first], results):
        yield str(
            page.failure(result) if isinstance(result, Failure) else page.card(**_view(result))
        )
    yield str(page.closing())


def _view(analysis: Analysis) -> dict[str, Any]:
    summary, article = analysis.summary, analysis.document.article
    panels = arrange(summary)
    linked = [panel.image.index for panel in panels if panel.image and panel.sentences]
    if summary.images and not linked:  # the best picture then stands beside the whole summary
        panels = [Panel(summary.sentences, summary.images[0]), *panels[2:]]
    # Numbers say which goes with which, where the layout alone would not.
    numbered = dict.fromkeys(linked) if any(panel.repeat for panel in panels) else {}
    labels = _HINDI_LABELS if summary.lang == "hi" else {}
    return {
        "summary": summary,
        "panels": [panel for panel in panels if panel.sentences],
        "extras": [panel.image for panel in panels if not panel.sentences],
        "numbers": {index: number for number, index in enumerate(numbered, 1)},
        "sources": {image.index: _source(image, article) for image in summary.images},
        "paragraphs": _paragraphs(analysis),
        "total": len(analysis.document.sentences),
        "say": lambda label: labels.get(label, label),
    }


def _paragraphs(analysis: Analysis) -> list[list[_Shaded]]:
    scores = np.asarray(analysis.scores.sentences, float)
    shades = (scores - scores.min()) / (np.ptp(scores) or 1.0)
    starts = {sentence.index: sentence.start for sentence in analysis.summary.sentences}
    rows = zip(analysis.document.sentences, scores.tolist(), shades.tolist(), strict=True)
    return [
        [
            _Shaded(s.text[:cut], s.text[cut:], score, shade, s.index in starts)
            for s, score, shade in group
            for cut in [starts.get(s.index, s.start) - s.start]
        ]
        for _, group in groupby(rows, lambda row: row[0].paragraph)
    ]


def _source(image: ChosenImage, article: Article) -> str | None:
    """The picture's own pixels as a new JPEG, with no metadata; else its web address."""
    if path := article.images[image.index].path:
        try:
            picture = open_picture(_file(path, article.folder), at_least=_PICTURE_PIXELS)
        except PictureError as error:
            logger.warning("%s: %s", one_line(image.path or path), error)
        else:
            picture.thumbnail((_PICTURE_PIXELS, _PICTURE_PIXELS))
            picture.save(encoded := io.BytesIO(), "JPEG", quality=85)
            return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return web_address(image.url)


def _file(path: str, folder: Path | None) -> Path:
    """A card gets published, so an article from a file can't put any picture on the disk in it."""
    if folder is None:
        return Path(path)
    # Not resolve(): a corpus may link its `images` to another disk.
    root = Path(os.path.normpath(folder.absolute()))
    file = Path(os.path.normpath(root / path))
    if not file.is_relative_to(root):
        raise PictureError("missing", "it is outside the article's folder")
    return file
