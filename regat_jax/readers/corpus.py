"""JSON files as undecoded records, which are cheap to skip, count and send to other processes."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from regat_jax.article import Article, Failure
from regat_jax.errors import RegatError
from regat_jax.readers import streams

_SURROGATE = re.compile("[\ud800-\udfff]")
_GAP = re.compile(r"[\s,]*")


class Record(NamedTuple):
    """The JSON text of one article. `file` may also be an `etils.epath.Path`."""

    file: Path
    line: int
    text: str

    def article(self) -> Article:
        """Raises a RegatError that names the file, the line and the field."""
        result = self.parse()
        if isinstance(result, Failure):
            raise RegatError(result.error)
        return result

    def parse(self, default_id: str | int | None = None) -> Article | Failure:
        """The article, or a failure that keeps the record's own id if it has one."""
        try:
            value = self._decode()
        except RegatError as error:
            return Failure(default_id, str(error))
        if isinstance(value, dict):
            if value.get("id") is None:
                value["id"] = default_id
            elif type(value["id"]) in (str, int):
                default_id = value["id"]
        try:
            return Article.from_dict(value, self.file.parent)
        except RegatError as error:
            return Failure(default_id, f"{name_of(self.file)}:{self.line}: {error}")

    def _decode(self) -> Any:
        if len(self.text) > streams.MAX_BYTES:
            raise RegatError(
                f"{name_of(self.file)}:{self.line}: "
                f"larger than the limit of {streams.MAX_BYTES // 10**6} MB"
            )
        return decode_json(self.text, name_of(self.file), self.line)


def decode_json(text: str, name: str, line: int = 1) -> Any:
    """Also reads what common writers add to JSON: NaN as null, and half an emoji as U+FFFD."""
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        streams.check_decoded(text, name, line)
    try:
        unescaped = json.dumps(json.loads(text, strict=False), ensure_ascii=False)
        return json.loads(_SURROGATE.sub("\ufffd", unescaped), parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise _invalid_json(error, name, line) from error


def split_files(folder: Path, split: str) -> list[Path]:
    """The files of `train`, `valid` or `test` in a data folder."""
    files = [file for end in (".jsonl", ".jsonl.gz") for file in folder.glob(f"{split}*{end}")]
    return sorted(files, key=lambda file: file.name)


def read_records(path: Path, encoding: str | None = None) -> Iterator[Record]:
    """Streams a JSON Lines file, plain or `.gz`."""
    with path.open("rb") as stream:
        chunks = streams.read_chunks(stream, str(path), packed=path.name.endswith(".gz"))
        lines = streams.split_lines(streams.decode_chunks(chunks, str(path), encoding))
        yield from line_records(lines, path)


def line_records(lines: Iterable[str], file: Path) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        # Files joined with `cat` keep their byte-order marks.
        if (text := line.removeprefix("\ufeff")) and not text.isspace():
            yield Record(file, number, text)


def document_records(text: str, file: Path) -> Iterator[Record]:
    """The items of JSON arrays, and objects one after another, as `jq` prints them."""

    def skip_gap(offset: int) -> int:
        gap = _GAP.match(text, offset)
        return gap.end() if gap else offset

    decoder = json.JSONDecoder(strict=False)
    end, line, counted, in_array = 0, 1, 0, False
    while (start := skip_gap(end)) < len(text) or in_array:
        if text.startswith("]" if in_array else "[", start):
            end, in_array = start + 1, not in_array
            continue
        line += text.count("\n", counted, start)
        counted = start
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError) as error:
            streams.check_decoded(text[start:], name_of(file), line)
            raise _invalid_json(error, name_of(file), 1) from error
        yield Record(file, line, text[start:end])


def name_of(file: Path) -> str:
    """The name for messages. Bytes of a file name that are not UTF-8 could not be printed."""
    return "<stdin>" if str(file) == "-" else _SURROGATE.sub("\ufffd", str(file))


def _invalid_json(error: Exception, name: str, line: int) -> RegatError:
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        return RegatError(f"{name}:{line + error.lineno - 1}: not valid JSON: {cause}")
    return RegatError(
        f"{name}:{line}: not valid JSON: it is nested too deep or a number is too long"
    )
