"""Convert E-DailyMail. Unconfirmed: its layout is inferred, and no sample has been seen."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from data_prep.conversion import SPLITS, Item, convert, make_parser, read_lines, require_summary
from data_prep.stories import read_story
from regat_jax.cli import exit_status
from regat_jax.errors import RegatError

PAPER = (209_152, 26.4, 3.8, 5.4, 25.2, 24.7)
_LISTS = {"test": "tests", "valid": "devs", "train": "trains"}
# Three digits at most, so that a year on a line of its own stays in its caption.
_NUMBERS = re.compile(r"\d{1,3}([ ,]+\d{1,3})*,?")


def read_captions(file: Path) -> list[tuple[list[str], list[str]]]:
    """Groups of picture numbers, each with the lines of the caption that they share."""
    groups: list[tuple[list[str], list[str]]] = []
    for line in read_lines(file) if file.is_file() else ():
        if _NUMBERS.fullmatch(line):
            groups.append((re.findall(r"\d+", line), []))
        elif groups:
            groups[-1][1].append(line)
        else:
            raise RegatError(f"{file}: the first line should hold picture numbers")
    return groups


def read_titles(file: Path, names: Collection[str]) -> dict[str, str]:
    """A hash, then its title. Pairing by hash lets an empty title shift nothing."""
    lines = read_lines(file) if file.is_file() else []
    return {
        name: title
        for name, title in pairwise(lines)
        if name in names and title not in names and not re.fullmatch("[0-9a-f]{40}", title)
    }


def read_article(source: Path, name: str, title: str | None) -> dict[str, Any]:
    _, lines, summary = read_story(source / "stories" / f"{name}.story")
    groups = read_captions(source / "captions-bak" / name)
    captions = {text for _, caption in groups for text in (*caption, " ".join(caption))}
    paragraphs: list[str] = []
    positions: dict[str, int] = {}
    for line in lines:
        if line in captions:
            positions.setdefault(line, len(paragraphs))
        else:
            paragraphs.append(line)
    images = [
        {
            "path": f"images/{name}-{number}.jpg",
            "caption": " ".join(caption) or None,
            "position": next(
                (positions[text] for text in (" ".join(caption), *caption) if text in positions),
                None,
            ),
        }
        for numbers, caption in groups
        for number in numbers
    ]
    text = "\n".join(paragraphs)
    record = {"lang": "en", "title": title, "text": text, "summary": summary, "images": images}
    return require_summary(record, captioned_picture=True)


def items(source: Path) -> Iterator[Item]:
    lists = {split: read_lines(source / _LISTS[split]) for split in SPLITS}
    titles = read_titles(source / "titles.txt", set().union(*lists.values()))
    for split, names in lists.items():
        for name in names:
            yield Item(split, name, partial(read_article, source, name, titles.get(name)))


def main(argv: Sequence[str] | None = None) -> None:
    parser = make_parser("e_dailymail", __doc__, "holds stories/, captions-bak/, images/, trains")
    args = parser.parse_args(argv)
    source = Path(args.source)
    for name in ("stories", "captions-bak", *_LISTS.values()):
        if not (source / name).exists():
            raise RegatError(f"{source / name} is missing: docs/corpora.md gives the layout")
    pictures = {"images": source / "images"}
    report = convert(items(source), args.out, pictures=pictures, overwrite=args.overwrite)
    print(report, report.statistics.table(PAPER), sep="\n\n")


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
