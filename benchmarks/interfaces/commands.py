"""From the command line: whole commands, from start to exit."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.interfaces.inputs import LANGUAGES, PICTURES, lines_of
from benchmarks.interfaces.rows import Row, beside

Command = Sequence[str | Path]


def _run(command: Command, **environment: str) -> float:
    """Returns its peak memory, which Linux starts from this process's: keep this one small."""
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise SystemExit(errors.read().decode())
    return usage.ru_maxrss / 1000


def regat(
    task: str, count: int, arguments: Command, peer: Command = (), forget: Path | None = None
) -> Row:
    """`forget` is a folder to delete before each run. It also holds the compiled programs."""
    command = [Path(sys.executable).with_name("regat"), *arguments]
    peaks = []

    def ours() -> None:
        if forget:
            shutil.rmtree(forget, ignore_errors=True)
        cache = {"XDG_CACHE_HOME": str(forget)} if forget else {}
        peaks.append(_run(command, **cache))

    sumy = {"sumy": partial(_run, [sys.executable, "-m", "benchmarks.peers", *peer])}
    return beside(task, count, ours, lambda: sumy if peer else {}, lambda: peaks[-1])


def cases(data: Path, folder: Path) -> Iterator[partial[Row]]:
    case, new = partial(partial, regat), folder / "new"
    yield case("Help", 1, ["--help"])
    yield case("English: one story, first run ever", 1, ["summarize", folder / "en.txt"], (), new)
    for lang, name in LANGUAGES.items():
        one = [lang, folder / f"{lang}-one.jsonl"]
        yield case(f"{name}: one story", 1, ["summarize", folder / f"{lang}.txt"], one)
        for size in ("usual", "many"):
            count = len(lines_of(file := folder / f"{lang}-{size}.jsonl"))
            peer: Command = [lang, file] if size == "usual" else ()
            yield case(f"{name}: {count:,}", count, ["summarize", file, "--format=json"], peer)

    count = len(lines_of(file := folder / "illustrated.jsonl.gz"))
    yield case(f"{count:,} with pictures", count, ["summarize", file, "--format=json"])
    yield case("A page to a card", 1, ["summarize", "examples/story.html", "--format=html"])
    count = len(list((pages := folder / "pages-usual").iterdir()))
    yield case(f"Extract {count} pages", count, ["extract", pages])
    if find_spec("timm"):
        pictures = sorted((folder / "pictures").iterdir())
        for count in (1, PICTURES):
            yield case(f"Caption {count} from files", count, ["caption", *pictures[:count]])
    count = len(lines_of(file := folder / "en-usual.jsonl"))
    yield case(f"Evaluate {count}, with five baselines", count, ["evaluate", file])
    demo = ["train", "--config=configs/demo.py", f"--workdir={new / 'run'}"]
    yield case("Train, test and export the demo", 1, demo, (), new)
