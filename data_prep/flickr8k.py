"""Convert Flickr8k for the captioner: an article for each photo, its captions as sentences."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from data_prep.conversion import SPLITS, Drop, Item, convert, make_parser, read_lines
from regat_jax.cli import exit_status
from regat_jax.errors import RegatError

_LISTS = {"test": "test", "valid": "dev", "train": "train"}
_PHOTO_FOLDERS = ("images", "Images", "Flicker8k_Dataset", "Flickr8k_Dataset")


def read_captions(file: Path) -> dict[str, list[str]]:
    """Lines of `PHOTO#N`, white space, and a caption."""
    captions = defaultdict(list)
    for line in read_lines(file):
        key, _, caption = line.partition(" ")
        photo, mark, _ = key.rpartition("#")
        if not mark:
            raise RegatError(f"{file}: {line[:60]!r} does not start with PHOTO#N")
        if caption:
            captions[photo].append(caption)
    return captions


def read_article(photo: str, captions: list[str] | None, lang: str) -> dict[str, Any]:
    if not captions:
        raise Drop("with no caption")
    return {"lang": lang, "sentences": captions, "images": [{"path": f"images/{photo}"}]}


def items(source: Path, args: argparse.Namespace) -> Iterator[Item]:
    default = "Flickr8k.token.txt" if args.lang == "en" else f"Flickr8k.token.{args.lang}.txt"
    captions = read_captions(args.captions or source / default)
    for split in SPLITS:
        photos = read_lines(source / f"Flickr_8k.{_LISTS[split]}Images.txt")
        for photo in photos:
            yield Item(split, photo, partial(read_article, photo, captions.get(photo), args.lang))
        if split == "test" and args.human:
            human = read_captions(args.human)
            for photo in filter(human.__contains__, photos):
                read = partial(read_article, photo, human[photo], args.lang)
                yield Item("human", f"{photo}#human", read)


def main(argv: Sequence[str] | None = None) -> None:
    parser = make_parser("flickr8k", __doc__, "holds the caption files and the split lists")
    parser.add_argument("--lang", default="en", help="of the captions (default: en)")
    parser.add_argument(
        "--captions", type=Path, help="default: Flickr8k.token.txt, or Flickr8k.token.LANG.txt"
    )
    parser.add_argument(
        "--human", type=Path, help="more references: those of test photos go to human.jsonl.gz"
    )
    parser.add_argument("--images", type=Path, help="the photos' folder (default: found in SOURCE)")
    args = parser.parse_args(argv)
    source = Path(args.source)
    folders = [args.images] if args.images else [source / name for name in _PHOTO_FOLDERS]
    photos = next(filter(Path.is_dir, folders), None)
    if photos is None:
        raise RegatError(f"{folders[0]} is missing: give the photos' folder with --images")
    pictures = {"images": photos}
    print(convert(items(source, args), args.out, pictures=pictures, overwrite=args.overwrite))


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
