"""What a command line names (files, folders or standard input) as one stream of articles."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import webencodings

from regat_jax.article import Article, Failure
from regat_jax.errors import RegatError
from regat_jax.readers import corpus, sources, streams

MAX_JSON_BYTES = 200_000_000  # an array is held whole, where JSON Lines are streamed

_LINES_TO_TELL = 5

_KINDS = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "page"),
    ".txt": "text",
}
# Some of these would pass for plain text, and give a summary of their markup.
_OTHER_FORMATS = {
    *(".csv", ".doc", ".docx", ".gif", ".jpeg", ".jpg", ".mht", ".mhtml", ".odt", ".parquet"),
    *(".pdf", ".png", ".rtf", ".tsv", ".webarchive", ".webp", ".xls", ".xlsx", ".xml", ".zip"),
}
_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{|\]\s*$|$))')
_PAGE_START = re.compile(r"\s*<(!doctype|!--|\?xml|[a-z][a-z0-9]*(\s[^<>]*)?/?>|html)", re.I)

# An article that is found but not parsed yet. It takes the id to use if it has none.
_Pending = Callable[[str | int], Article | Failure]


def read_articles(
    paths: Iterable[str | Path], *, encoding: str | None = None, shard: tuple[int, int] = (0, 1)
) -> Iterator[Article | Failure]:
    """Reads JSON Lines, JSON, text and pages, plain or gzipped; `-` is standard input.

    With `shard=(i, n)`, only every nth article is parsed, starting from the ith.
    """
    _check_encoding(encoding)
    found = chain.from_iterable(_find_in_path(Path(path), encoding) for path in paths)
    for position, pending in islice(enumerate(found), shard[0], None, shard[1]):
        yield pending(position)


def read_upload(
    stream: Any, name: str, encoding: str | None, locate: sources.Locator
) -> Iterator[Article | Failure]:
    """The articles of a buffered binary stream. `name` only tells its kind."""
    _check_encoding(encoding)
    found = _guarded(_find_in_stream(stream, Path(name), encoding, locate), Path(name))
    return (pending(position) for position, pending in enumerate(found))


def _check_encoding(encoding: str | None) -> None:
    if encoding and not webencodings.lookup(encoding):
        raise RegatError(f"unknown encoding {encoding!r}: try utf-8, utf-16 or windows-1252")


def _find_in_path(path: Path, encoding: str | None) -> Iterator[_Pending]:
    def find() -> Iterator[_Pending]:
        if str(path) == "-":
            # A piped page has no folder of its own, so it can name no file.
            yield from _find_in_stream(sys.stdin.buffer, path, encoding, lambda _: None)
        elif path.is_dir():
            yield from _find_in_folder(path, encoding)
        else:
            with path.open("rb") as stream:
                yield from _find_in_stream(stream, path, encoding)

    return _guarded(find(), path)


def _guarded(found: Iterator[_Pending], file: Path) -> Iterator[_Pending]:
    """A file that can't be read to its end gives one failure, and the batch goes on."""
    try:
        yield from found
    except RegatError as error:
        yield partial(Failure, error=str(error))
    except OSError as error:
        yield partial(Failure, error=f"{corpus.name_of(file)}: {error.strerror or error}")


def _find_in_folder(folder: Path, encoding: str | None) -> Iterator[_Pending]:
    files = list(list_files(folder))
    if not files:
        raise RegatError(f"{corpus.name_of(folder)}: no .html, .txt, .json or .jsonl file is here")
    for file in files:
        for pending in _find_in_path(file, encoding):
            if kind_of(file) in ("page", "text"):
                # The user did not choose this order, so a position would not tell which file.
                yield partial(_with_id, pending, corpus.name_of(file.relative_to(folder)))
            else:
                yield pending


def _with_id(pending: _Pending, name: str, _position: str | int) -> Article | Failure:
    return pending(name)


def list_files(folder: Path) -> Iterator[Path]:
    """The files of articles in and below a folder, in order of name."""
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    pages = {entry.stem for entry in entries if kind_of(entry) == "page"}
    for entry in entries:
        if entry.is_file() and kind_of(entry):
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            # Browsers put a page's frames and adverts in NAME_files, or NAME-Dateien and so on.
            owner = re.sub(r"[-_.][^-_.]+$", "", entry.name)
            if not (entry.name.endswith("_files") or (owner != entry.name and owner in pages)):
                yield from list_files(entry)


def kind_of(file: Path) -> str | None:
    return _KINDS.get(_suffix(file))


def _suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _find_in_stream(
    stream: Any, file: Path, encoding: str | None, locate: sources.Locator | None = None
) -> Iterator[_Pending]:
    name = corpus.name_of(file)
    if _suffix(file) in _OTHER_FORMATS:
        raise RegatError(f"{name}: can't read {_suffix(file)}: give .html, .txt, .json or .jsonl")
    chunks = streams.read_chunks(stream, name, packed=stream.peek(2).startswith(b"\x1f\x8b"))
    head = b""
    for chunk in streams.up_to(chunks, name):
        head += chunk
        if len(head.strip()) > 16 or head.endswith(b"}\n") or len(head) > 1 << 16:
            break
    chunks = chain([head], chunks)
    kind = kind_of(file) or _guess_kind(head, encoding)
    if kind == "page":
        data = b"".join(streams.up_to(chunks, name))
        yield partial(_attempt, partial(_parse_page, data, file, encoding, locate), name)
        return
    if kind == "text":
        text = "".join(streams.decode_chunks(streams.up_to(chunks, name), name, encoding))
        streams.check_decoded(text, name)
        yield partial(_attempt, partial(_parse_text, text, file), name)
        return
    lines = streams.split_lines(streams.decode_chunks(chunks, name, encoding))
    record = None
    for record in _json_records(lines, file):
        yield record.parse
    if record is None:
        raise RegatError(f"{name}: there is no article in it")


def _guess_kind(head: bytes, encoding: str | None) -> str:
    start = webencodings.decode(head, encoding or "utf-8")[0]
    # A batch whose first line is broken is still a batch.
    if _JSON_START.match(start) or re.search(r'^\{"\w+":.*\}\s*$', start, re.M):
        return "json"
    return "page" if _PAGE_START.match(start) else "text"


def _json_records(lines: Iterator[str], file: Path) -> Iterator[corpus.Record]:
    """One document or JSON Lines: either is saved under the other's name, and both are piped."""
    head: list[str] = []
    filled, is_object = 0, False
    for line in lines:
        head.append(line)
        filled += bool(line.strip())
        is_object = line.lstrip("\ufeff").startswith("{") and line.rstrip().endswith("}")
        if is_object or filled == _LINES_TO_TELL:
            break
    first = next((line.strip() for line in head if line.strip()), "")
    is_array = _JSON_START.match(first) and first.startswith("[")
    # A batch that starts with a broken line soon has a whole one.
    is_open = _suffix(file) == ".json" or (first.startswith("{") and not first.endswith("}"))
    is_document = is_array or (is_open and not is_object)
    lines = chain(head, lines)
    if not is_document:
        return corpus.line_records(lines, file)
    text = "\n".join(streams.up_to(lines, corpus.name_of(file), MAX_JSON_BYTES))
    return corpus.document_records(text, file)


def _parse_text(text: str, file: Path, id: str | int) -> Article:
    return Article(text=text, id=id, folder=file.parent)


def _parse_page(
    data: bytes, file: Path, encoding: str | None, locate: sources.Locator | None, id: str | int
) -> Article:
    from regat_jax.readers.page import read_page  # trafilatura is slow to import

    return read_page(data, folder=file.parent, encoding=encoding, id=id, locate=locate)


def _attempt(parse: Callable[[str | int], Article], name: str, id: str | int) -> Article | Failure:
    try:
        return parse(id)
    except RegatError as error:
        return Failure(id, f"{name}: {error}")
