"""Turn a folder of saved pages into an article folder, with machine-made TextRank references."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import regex

from data_prep.conversion import Drop, Item, convert, make_parser
from regat_jax.article import Article, Failure
from regat_jax.cli import exit_status
from regat_jax.errors import RegatError
from regat_jax.readers.inputs import kind_of, list_files, read_articles
from regat_jax.selection import Budget
from regat_jax.summarizer import Summarizer
from regat_jax.text.furniture import is_furniture
from regat_jax.text.words import normalize

_LINK = "pages"
_ADDRESS = regex.compile(
    r" ?\(?\b(?:https?://|www\.|pic\.twitter\.com/|t\.co/)\S*[^\s.,;:!?।\"'”’]", regex.I
)
_ABOUT_VIDEO = regex.compile(
    r"^\W*(?:watch|video|वीडियो|देखें|देखिए)(?: \w+)? ?(?:[:|–—]|- |\W*$)"
    r"|\bwatch (?:the|this|our) (?:\w+ )?video\b|\bvideo (?:below|above|loading|unavailable)\b"
    r"|browser (?:does not|doesn.t) support|enable javascript"
    r"|वीडियो (?:\S+ )?(?:देखें|देखिए|देखने के लिए)|(?:देखें|देखिए) (?:\S+ )?वीडियो",
    regex.I,
)
_MAX_POINTER_CHARACTERS = 200


def strip_links_and_video(text: str) -> str:
    """Removes addresses, and short paragraphs that point to a video or to another page."""
    kept = []
    for line in text.splitlines():
        line = _ADDRESS.sub("", line).strip()
        is_pointer = _ABOUT_VIDEO.search(line) or is_furniture(normalize(line))
        if any(map(str.isalpha, line)) and not (is_pointer and len(line) < _MAX_POINTER_CHARACTERS):
            kept.append(line)
    return "\n".join(kept)


def to_record(
    article: Article | Failure, folder: Path, ratio: float, lang: str | None, seen: set[bytes]
) -> dict[str, Any]:
    """`folder` is the page's, from the new article folder."""
    if isinstance(article, Failure):
        raise RegatError(article.error)
    if not any(image.path or image.url for image in article.images):
        raise Drop("with no picture")
    if not (text := strip_links_and_video(article.text or "")):
        raise Drop("with no text")
    if (digest := hashlib.sha256(text.encode()).digest()) in seen:
        raise Drop("with the same text as another")
    seen.add(digest)
    images = [replace(i, path=i.path and (folder / i.path).as_posix()) for i in article.images]
    article = replace(article, text=text, images=images)
    summary = Summarizer.load("textrank").summarize(article, ratio=ratio, lang=lang)
    reference = [sentence.text for sentence in summary.sentences]
    record = replace(article, lang=summary.lang, summary=reference).to_dict()
    del record["id"]
    return record


def split_of(name: str, valid: float, test: float) -> str:
    """By a hash of the name, so that adding pages moves no article to another split."""
    draw = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
    return "test" if draw < test else "valid" if draw < test + valid else "train"


def main(argv: Sequence[str] | None = None) -> None:
    parser = make_parser("pages", __doc__, "a folder of .html or .html.gz files")
    parser.add_argument("--ratio", type=float, default=0.05, help="of the words (default: 0.05)")
    parser.add_argument("--valid", type=float, default=0.1, help="share of pages (default: 0.1)")
    parser.add_argument("--test", type=float, default=0.1, help="share of pages (default: 0.1)")
    parser.add_argument("--lang", help="default: told from each text")
    parser.add_argument("--encoding", help="default: each page's own")
    args = parser.parse_args(argv)
    Budget(ratio=args.ratio)  # refuses a bad one now, and not once for each page
    if not (args.valid >= 0 and args.test >= 0 and args.valid + args.test <= 1):
        raise RegatError("--valid and --test are shares that add up to at most 1")

    source = Path(args.source)
    files = [file for file in list_files(source) if kind_of(file) == "page"]
    if not files:
        raise RegatError(f"there is no .html file in or below {source}")

    def items() -> Iterator[Item]:
        seen: set[bytes] = set()
        for file, article in zip(files, read_articles(files, encoding=args.encoding), strict=True):
            name = file.relative_to(source)
            read = partial(to_record, article, _LINK / name.parent, args.ratio, args.lang, seen)
            yield Item(split_of(name.as_posix(), args.valid, args.test), name.as_posix(), read)

    marks = {"summary_source": f"machine-made: TextRank at ratio {args.ratio:g}"}
    report = convert(
        items(), args.out, pictures={_LINK: source}, overwrite=args.overwrite, marks=marks
    )
    print(report, "The references are machine-made, by TextRank.", sep="\n")


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
