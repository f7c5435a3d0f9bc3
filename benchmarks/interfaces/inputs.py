"""The benchmark's input files, from articles that no model was trained or tuned on."""

import copy
import gzip
import json
import shutil
from itertools import islice
from pathlib import Path

import lxml.html

from regat_jax.readers.corpus import read_records
from regat_jax.render.lines import json_line

LANGUAGES = {"en": "English", "hi": "Hindi"}
SOURCES = {"en": "cnn-raw/test.jsonl.gz", "hi": "hindi/test.jsonl.gz"}
TIMES = 10
PICTURES = 100
ONE_BY_ONE = 99  # articles, where each is a call of its own
_LONG_ARTICLES = 5
_LONG_PAGES = 10


def write_inputs(data: Path, folder: Path) -> None:
    """For each language: `one`, `usual`, `long` (ten joined as one) and `many` (ten times)."""
    for lang, source in SOURCES.items():
        articles = [json.loads(record.text) for record in read_records(data / source)]
        joined = [
            {"text": "\n".join(article["text"] for article in articles[i : i + TIMES])}
            for i in range(0, _LONG_ARTICLES * TIMES, TIMES)
        ]
        sizes = {"one": articles[:1], "usual": articles, "long": joined, "many": articles * TIMES}
        for size, records in sizes.items():
            (folder / f"{lang}-{size}.jsonl").write_bytes(b"".join(map(json_line, records)))
        (folder / f"{lang}.txt").write_text(articles[0]["text"], encoding="utf-8")
    shutil.copy(data / "guardian/test.jsonl.gz", folder / "illustrated.jsonl.gz")

    files = sorted((data / "pages/en").glob("*.html.gz"))
    pages = {file.stem: gzip.decompress(file.read_bytes()) for file in files}
    long = {name: _lengthened(page) for name, page in islice(pages.items(), _LONG_PAGES)}
    for size, contents in (("usual", pages), ("long", long)):
        (folder / f"pages-{size}").mkdir()
        for name, page in contents.items():
            (folder / f"pages-{size}" / name).write_bytes(page)

    (folder / "pictures").mkdir()
    for name in (data / "flickr8k/Flickr_8k.testImages.txt").read_text().split()[:PICTURES]:
        shutil.copy(data / "flickr8k/images" / name, folder / "pictures")


def _lengthened(page: bytes) -> bytes:
    """Each paragraph ten times, with a word added so that none is dropped as a repeat."""
    tree = lxml.html.document_fromstring(page, lxml.html.HTMLParser(encoding="utf-8"))
    for paragraph in list(tree.iter("p")):
        for number in range(1, TIMES):
            twin = copy.deepcopy(paragraph)
            twin.text = f"Part {number} {twin.text or ''}"
            paragraph.addnext(twin)
    return lxml.html.tostring(tree, encoding="utf-8")


def lines_of(file: Path) -> list[str]:
    return [record.text for record in read_records(file)]


def pages_of(folder: Path, size: str) -> list[bytes]:
    return [file.read_bytes() for file in sorted((folder / f"pages-{size}").iterdir())]
