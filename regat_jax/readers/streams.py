"""Bytes to text, a piece at a time, so that a limit stops a file before it fills the memory."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import webencodings

from regat_jax.errors import RegatError

MAX_BYTES = 20_000_000  # of a page, a text file or a JSON line, unpacked
ENCODING_ADVICE = "name its encoding, as in --encoding windows-1252, or save it as UTF-8"

_CHUNK_BYTES = 1 << 16
_Piece = TypeVar("_Piece", str, bytes)


def read_chunks(stream: Any, name: str, *, packed: bool = False) -> Iterator[bytes]:
    """The bytes of a binary stream as they arrive. `packed` means gzip."""
    if packed:
        stream = gzip.GzipFile(fileobj=stream)
    read = getattr(stream, "read1", stream.read)  # read() would wait for a slow pipe to fill
    try:
        while chunk := read(_CHUNK_BYTES):
            yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise RegatError(f"{name}: the gzip file is cut short or corrupt: {error}") from error


def decode_chunks(chunks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Bad bytes become lone surrogates, so that they spoil their own line and not the file."""
    try:
        yield from webencodings.iter_decode(chunks, encoding or "utf-8", "surrogateescape")[0]
    except UnicodeDecodeError as error:
        raise RegatError(f"{name}: not valid {error.encoding}: {ENCODING_ADVICE}") from error


def check_decoded(text: str, name: str, first_line: int = 1) -> None:
    """Refuses text that held bad bytes, or the many NULs of binary files and unmarked UTF-16."""
    try:
        text.encode()
        bad = text.find("\0") if text.count("\0") > 1 + len(text) / 100 else -1
    except UnicodeEncodeError as error:
        bad = error.start
    if bad >= 0:
        line = first_line + text.count("\n", 0, bad)
        raise RegatError(f"{name}:{line}: these bytes are not readable text: {ENCODING_ADVICE}")


def up_to(pieces: Iterable[_Piece], name: str, limit: int = MAX_BYTES) -> Iterator[_Piece]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > limit:
            raise RegatError(f"{name}: larger than the limit of {limit // 10**6} MB")
        yield piece


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Lines ended by LF, CRLF or CR. One that is over the limit is cut just past it."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    pending: list[str] = []
    size = 0
    for chunk in chunks:
        *ended, rest = newlines.decode(chunk).split("\n")
        if ended:
            ended[0] = "".join([*pending, ended[0]])
            pending, size = [], 0
            yield from ended
        if size <= MAX_BYTES:
            pending.append(rest)
            size += len(rest)
    if size:
        yield "".join(pending)
