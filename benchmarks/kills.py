"""Kills a training run at random moments, and compares its weights with an unbroken run's.

    python -m benchmarks.kills

It trains `configs/demo.py`. A kill is timed from the first sign on disk of one of the run's
phases, since a plain timer would mostly hit Python while it imports.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

# What appears in the workdir when a phase starts, and the longest wait after it, in seconds.
_PHASES = {
    "preparation": ("prepared/*/*", 0.02),
    "steps": ("checkpoints/*[0-9]", 0.05),
    "a save": ("checkpoints/*tmp*", 0.02),
    "export": ("*model*", 0.001),
}


def start(workdir: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "regat_jax.main", "--config=configs/demo.py"]
    settings = [f"--workdir={workdir}", "--config.train.checkpoint_seconds=0"]
    return subprocess.Popen(
        command + settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def kill_in(phase: str, workdir: Path, rng: random.Random) -> bool:
    """Whether the run was still alive to be killed."""
    pattern, longest = _PHASES[phase]

    def signs() -> set[tuple[Path, int]]:
        try:
            return {(path, path.stat().st_mtime_ns) for path in workdir.glob(pattern)}
        except FileNotFoundError:  # renamed in between
            return set()

    before, process = signs(), start(workdir)
    while signs() <= before and process.poll() is None:
        time.sleep(0.0005)
    time.sleep(rng.uniform(0, longest))
    process.kill()
    return process.wait() < 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    middle = rng.choices(["steps", "a save"], k=args.kills - 4)
    with tempfile.TemporaryDirectory() as scratch:
        unbroken, broken = Path(scratch, "unbroken"), Path(scratch, "broken")
        phases = ["preparation"] * 3 + middle + ["export"]
        killed = Counter(phase for phase in phases if kill_in(phase, broken, rng))
        finished = start(broken).wait() == start(unbroken).wait() == 0
        weights = {
            (run / "model" / "weights.safetensors").read_bytes() for run in (unbroken, broken)
        }
    same = finished and len(weights) == 1
    print(f"killed {killed.total()} times, in {dict(killed)}; identical weights: {same}")
    return 0 if same else 1


if __name__ == "__main__":
    raise SystemExit(main())
