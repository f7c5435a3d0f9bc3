"""Convert MSMO: Daily Mail articles with titles, highlights, pictures and captions."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from data_prep.conversion import SPLITS, Item, convert, make_parser, read_lines, require_summary
from data_prep.stories import read_story
from regat_jax.cli import exit_status
from regat_jax.errors import RegatError

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_BRACKET = re.compile("|".join(_BRACKETS))
_PICTURE = re.compile(r"(.+)_(\d+)\.(?:jpg|caption)")


def _clean(text: str) -> str:
    """Stories carry the Penn Treebank's names for brackets, and captions carry HTML entities."""
    return " ".join(_BRACKET.sub(lambda name: _BRACKETS[name[0]], html.unescape(text)).split())


def read_article(part: Path, link: str, name: str, numbers: set[str]) -> dict[str, Any]:
    title, paragraphs, summary = read_story(part / "article" / f"{name}.txt")
    images = []
    for number in sorted(numbers, key=int):
        file = part / "caption" / f"{name}_{number}.caption"
        caption = _clean(" ".join(read_lines(file))) if file.is_file() else None
        images.append({"path": f"{link}/{name}_{number}.jpg", "caption": caption or None})
    record = {
        "lang": "en",
        "title": title and _clean(title),
        "text": "\n".join(map(_clean, paragraphs)),
        "summary": [_clean(line) for line in summary],
        "images": images,
    }
    return require_summary(record)


def part_items(part: Path, link: str, split: str) -> Iterator[Item]:
    numbers = defaultdict(set)
    for folder in ("img", "caption"):
        for file in (part / folder).glob("*"):
            if match := _PICTURE.fullmatch(file.name):
                numbers[match[1]].add(match[2])
    for file in sorted((part / "article").glob("[!.]*.txt")):
        yield Item(
            split, file.stem, partial(read_article, part, link, file.stem, numbers[file.stem])
        )


def find_parts(folder: Path) -> Iterator[Path]:
    if (folder / "article").is_dir():
        yield folder
    else:
        for inner in sorted(folder.glob("[!._]*/")):
            yield from find_parts(inner)


def split_of(part: Path) -> str:
    """The release has `test_data`, `valid_data`, and `data1` onwards for training."""
    words = re.findall("[a-z]+", str(part).lower())
    if "test" in words:
        return "test"
    return "valid" if {"valid", "validation", "val", "dev"} & set(words) else "train"


def main(argv: Sequence[str] | None = None) -> None:
    parser = make_parser("msmo", __doc__, "a folder with article/, img/ and caption/, or of such")
    parser.add_argument("--split", choices=SPLITS, help="default: told from each folder's name")
    args = parser.parse_args(argv)

    source = Path(args.source).resolve()
    names = {part: part.relative_to(source).parts or (source.name,) for part in find_parts(source)}
    if not names:
        raise RegatError(f"there is no article/ folder in or below {source}")
    links = {part: f"images/{'-'.join(name)}" for part, name in names.items()}
    items = (
        item
        for split in SPLITS
        for part, name in names.items()
        if split == (args.split or split_of(Path(*name)))
        for item in part_items(part, links[part], split)
    )
    pictures = {link: part / "img" for part, link in links.items()}
    report = convert(items, args.out, pictures=pictures, overwrite=args.overwrite)
    print(report, report.statistics.table(), sep="\n\n")


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
