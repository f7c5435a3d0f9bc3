"""What the commands that read articles share: their inputs, and how they report a bad one."""

import argparse
import select
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from regat_jax.article import Failure
from regat_jax.render.terminal import one_line

_Result = TypeVar("_Result")


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help=".jsonl, .json, .txt or .html, plain or .gz; a folder of them; - for standard input",
    )
    parser.add_argument(
        "--encoding", help="of files with no byte-order mark (default: a page's own, else UTF-8)"
    )
    parser.add_argument(
        "--shard",
        type=_shard,
        default=(0, 1),
        metavar="I/N",
        help="only every Nth article, starting from the Ith; I counts from 0",
    )


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count) < 2**31):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 0 to N-1, such as 0/4")
    return int(index), int(count)


def bursts(items: Iterator[_Result], files: list[str]) -> Iterator[Iterator[_Result]]:
    """Cuts a stream where standard input pauses, so that no result waits for a batch to fill."""

    def until_pause() -> Iterator[_Result]:
        while not ("-" in files and _stdin_is_quiet()) and (item := next(items, None)):
            yield item

    return (chain([first], until_pause()) for first in items)


def _stdin_is_quiet() -> bool:
    try:
        return not select.select([sys.stdin], [], [], 0.002)[0]
    except OSError:  # Windows selects only on sockets
        return False


class Batch:
    """Writes results to standard output and failures to standard error."""

    def __init__(self) -> None:
        self.status = 0

    def watch(self, results: Iterable[_Result]) -> Iterator[_Result]:
        for result in results:
            if isinstance(result, Failure):
                self.status = 1
                print(f"regat: {one_line(result.error)}", file=sys.stderr)
            yield result

    def write(self, pieces: Iterable[bytes]) -> int:
        """UTF-8 whatever the locale, and flushed so that a pipe sees each result at once."""
        for piece in pieces:
            sys.stdout.buffer.write(piece)
            sys.stdout.buffer.flush()
        return self.status
