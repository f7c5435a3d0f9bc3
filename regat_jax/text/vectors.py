"""Word vectors from a GloVe, word2vec or fastText text file."""

import gzip
import io
import zlib
from collections.abc import Container, Iterator
from pathlib import Path

import numpy as np
from jaxtyping import Float

from regat_jax.errors import RegatError
from regat_jax.text.words import normalize


def read_vectors(path: Path, wanted: Container[str]) -> dict[str, Float[np.ndarray, " dim"]]:
    """The vectors of the wanted normalized, lowercase words, read a line at a time.

    A file that has a word in several cases gives the lowercase one, or else its first.
    """
    found: dict[str, Float[np.ndarray, " dim"]] = {}
    dim = 0
    for number, line in enumerate(_lines(path), 1):
        written, *rest = line.split(maxsplit=1) or [""]
        if not rest or (not dim and written.isdigit() and rest[0].strip().isdigit()):
            continue  # a blank line, or the "words dim" header of word2vec and fastText
        word = normalize(written).lower()
        needed = word in wanted and (word not in found or written == word)
        if dim and not needed:
            continue
        values = rest[0].split()
        dim = dim or len(values)
        if len(values) > dim or line[0].isspace():
            continue  # GloVe 840B and fastText have entries that hold, or are, a space
        try:
            vector = np.array(values, np.float32)
        except ValueError as error:
            raise RegatError(f"{path}:{number}: not a word and its numbers: {error}") from error
        if len(vector) != dim or not np.isfinite(vector).all():
            raise RegatError(f"{path}:{number}: expected {dim} finite numbers after {written!r}")
        if needed:
            found[word] = vector
    return found


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb") as stored:
        content = gzip.GzipFile(fileobj=stored) if path.suffix == ".gz" else stored
        try:
            yield from io.TextIOWrapper(content, encoding="utf-8-sig")
        except (UnicodeDecodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise RegatError(
                f"{path} is not a whole UTF-8 text file of vectors: {error}"
            ) from error
