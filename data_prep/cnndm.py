"""Convert CNN/DailyMail .story files, split by the official URL lists."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from data_prep.conversion import (
    SPLITS,
    Drop,
    Item,
    convert,
    make_parser,
    read_lines,
    require_summary,
)
from data_prep.stories import read_story
from regat_jax.cli import exit_status
from regat_jax.errors import RegatError

_LISTS = {"test": "all_test.txt", "valid": "all_val.txt", "train": "all_train.txt"}


def read_article(file: Path | None) -> dict[str, Any]:
    if file is None:
        raise Drop("with no story file")
    _, paragraphs, summary = read_story(file)
    return require_summary({"lang": "en", "text": "\n".join(paragraphs), "summary": summary})


def _unlisted() -> dict[str, Any]:
    raise Drop("in no URL list")


def listed_items(stories: dict[str, Path], url_lists: Path) -> Iterator[Item]:
    unlisted = set(stories)
    for split in SPLITS:
        for url in read_lines(url_lists / _LISTS[split]):
            name = hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest()
            unlisted.discard(name)
            yield Item(split, name, partial(read_article, stories.get(name)))
    yield from (Item("train", name, _unlisted) for name in unlisted)


def main(argv: Sequence[str] | None = None) -> None:
    parser = make_parser("cnndm", __doc__, "a folder with .story files anywhere below it")
    splits = parser.add_mutually_exclusive_group()
    splits.add_argument(
        "--url-lists",
        type=Path,
        metavar="DIR",
        help=f"holds {', '.join(_LISTS.values())} (default: SOURCE/url_lists)",
    )
    splits.add_argument("--split", choices=SPLITS, help="use no lists: put every story in this")
    args = parser.parse_args(argv)

    source = Path(args.source)
    # Archives made on a Mac have a hidden ._NAME beside each file.
    stories = {file.stem: file for file in sorted(source.rglob("[!.]*.story"))}
    if not stories:
        raise RegatError(f"there is no .story file below {source}")
    url_lists = args.url_lists or source / "url_lists"
    if args.split:
        items: Iterator[Item] = (
            Item(args.split, name, partial(read_article, file)) for name, file in stories.items()
        )
    elif absent := [name for name in _LISTS.values() if not (url_lists / name).is_file()]:
        raise RegatError(
            f"{url_lists / absent[0]} is missing: give --url-lists the url_lists folder of "
            "https://github.com/abisee/cnn-dailymail, or give --split"
        )
    else:
        items = listed_items(stories, url_lists)
    report = convert(items, args.out, overwrite=args.overwrite)
    print(report, report.statistics.table(), sep="\n\n")


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
