"""How the benchmarks time things."""

import statistics
import time
from collections.abc import Callable, Mapping


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def in_turns(systems: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median seconds. The systems take turns, after one round to compile and warm up."""
    taken = [{name: seconds(run) for name, run in systems.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(times[name] for times in taken[1:]) for name in systems}
