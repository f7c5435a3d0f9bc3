"""Times each feature through the command line, Python and the server, beside its peer.

    python -m benchmarks.interfaces DATA [--only PATTERN]

DATA holds cnn-raw, cnndm, guardian, hindi, pages and flickr8k. Linux only.
"""

import argparse
import multiprocessing
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.interfaces import commands, library, served
from benchmarks.interfaces.inputs import write_inputs
from regat_jax.cli import exit_status
from regat_jax.errors import import_extra
from regat_jax.evaluation.markdown import markdown_table

_INTERFACES = {"Command line": commands, "Python": library, "Server": served}
_HEADER = ["Each", "A second", "Peak MB", "Speed over the peer's"]


def in_new_process(work: Callable[[], Any]) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="such as Python.summarize or 'Command.*Hindi'")
    args = parser.parse_args()
    import_extra("sumy", "bench")
    with tempfile.TemporaryDirectory() as scratch:
        in_new_process(partial(write_inputs, args.data, Path(scratch)))
        for interface, module in _INTERFACES.items():
            rows = []
            for case in module.cases(args.data, Path(scratch)):
                if re.search(args.only, f"{interface} {case.func.__name__} {case.args}"):
                    found = in_new_process(case)
                    rows += found if isinstance(found, list) else [found]
            if rows:
                table = markdown_table([interface, *_HEADER], [row.cells() for row in rows])
                print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
