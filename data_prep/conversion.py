"""What the converters share: reading raw files, and writing and counting an article folder."""

import argparse
import gzip
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import msgspec
from tqdm import tqdm

from data_prep.statistics import Statistics
from regat_jax.article import Article
from regat_jax.errors import RegatError
from regat_jax.readers import corpus, streams

# Test first: an article that two lists name is then kept out of training.
SPLITS = ("test", "valid", "train")


class Drop(Exception):
    """An article that is left out for an ordinary reason. The message is what is counted."""


class Item(NamedTuple):
    """`read` returns the article as a JSON object, or raises Drop, RegatError or OSError."""

    split: str
    id: str
    read: Callable[[], dict[str, Any]]


@dataclass
class Report:
    kept: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    pictures_without_file: int = 0
    statistics: Statistics = field(default_factory=Statistics)

    def __str__(self) -> str:
        kept = ", ".join(f"{count:,} {split}" for split, count in reversed(self.kept.items()))
        lines = [f"Kept: {kept or 0}", f"Dropped: {self.dropped.total():,}"]
        lines += [f"  {count:,} {reason}" for reason, count in self.dropped.most_common()]
        if self.pictures_without_file:
            lines.append(f"Pictures kept without a file: {self.pictures_without_file:,}")
        return "\n".join(lines)


def make_parser(name: str, description: str | None, source: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"python -m data_prep.{name}", description=description)
    parser.add_argument("source", help=source)
    parser.add_argument("out", type=Path, help="the article folder to write")
    parser.add_argument("--overwrite", action="store_true", help="replace the articles in OUT")
    return parser


def read_lines(file: Path) -> list[str]:
    """The lines that hold something, with white space collapsed."""
    text = "".join(streams.decode_chunks([file.read_bytes()], str(file), None))
    try:
        streams.check_decoded(text, str(file))
    except RegatError as error:
        raise RegatError(str(error).replace(streams.ENCODING_ADVICE, "save it as UTF-8")) from error
    return [line for raw in streams.split_lines([text, "\n"]) if (line := " ".join(raw.split()))]


def convert(
    items: Iterable[Item],
    out: Path,
    *,
    pictures: Mapping[str, Path] | None = None,
    marks: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> Report:
    """Streams the items to `out/SPLIT.jsonl.gz`; the files appear only once all are whole.

    `pictures` maps a folder that article paths name to the real one, which is linked, not copied.
    `marks` are further keys for every record.
    """
    old = [file for split in SPLITS for file in corpus.split_files(out, split)]
    if old and not overwrite:
        raise RegatError(f"{old[0]} exists: choose another folder, or pass --overwrite")
    out.mkdir(parents=True, exist_ok=True)
    for name, folder in (pictures or {}).items():
        _link(out / name, folder, overwrite)

    with TemporaryDirectory(prefix=".partial-", dir=out) as partial:
        report = _write(items, out, Path(partial), marks or {})
        if not report.kept:
            raise RegatError(f"no article was kept, so nothing was written\n{report}")
        for file in old:
            file.unlink()
        for file in Path(partial).iterdir():
            file.replace(out / file.name)
    return report


def _link(link: Path, folder: Path, overwrite: bool) -> None:
    if not folder.is_dir() or link.resolve() == folder.resolve():
        return
    if link.is_symlink() and (overwrite or not link.exists()):
        link.unlink()
    if link.exists():
        raise RegatError(f"{link} exists and is not {folder}: move it, or choose another folder")
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(folder.resolve(), target_is_directory=True)


def _write(items: Iterable[Item], out: Path, partial: Path, marks: Mapping[str, Any]) -> Report:
    report = Report()
    seen: set[str] = set()
    files: dict[str, IO[bytes] | gzip.GzipFile] = {}
    with ExitStack() as stack:
        for item in tqdm(items, unit=" articles", disable=None):
            try:
                if item.id in seen:
                    raise Drop("listed twice")
                article = _article(item, out, report)
            except Drop as reason:
                report.dropped[str(reason)] += 1
                continue
            except (RegatError, OSError) as error:
                report.dropped["unreadable"] += 1
                tqdm.write(f"{item.id}: {error}", file=sys.stderr)
                continue
            seen.add(item.id)
            if item.split not in files:
                # With no time stamp, a rerun gives the same bytes and prepared graphs stay valid.
                file = gzip.GzipFile(partial / f"{item.split}.jsonl.gz", "wb", 4, mtime=0)
                files[item.split] = stack.enter_context(file)
            files[item.split].write(msgspec.json.encode({**article.to_dict(), **marks}) + b"\n")
            report.kept[item.split] += 1
    return report


def _article(item: Item, out: Path, report: Report) -> Article:
    record = item.read()
    if not (record.get("text") or record.get("sentences")):
        raise Drop("with no text")
    absent = [
        image
        for image in record.get("images", ())
        if not (image.get("path") and (out / image["path"]).is_file())
    ]
    for image in absent:
        image["path"] = None
    article = Article.from_dict({"id": item.id, **record})
    report.statistics.add(article)
    report.pictures_without_file += len(absent)
    return article


def require_summary(record: dict[str, Any], *, captioned_picture: bool = False) -> dict[str, Any]:
    """The paper keeps an article of its two corpora only if it has both."""
    if not record["summary"]:
        raise Drop("with no summary")
    if captioned_picture and not any(image["caption"] for image in record["images"]):
        raise Drop("with no captioned picture")
    return record
