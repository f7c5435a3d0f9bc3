"""One line of the table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.timing import in_turns

Run = Callable[[], object]
ROUNDS = 3


@dataclass(frozen=True)
class Row:
    task: str
    seconds: float
    megabytes: float
    count: int = 1  # of articles, pages or pictures in that time
    ratios: Mapping[str, float] = field(default_factory=dict)  # each peer's time over ours

    def cells(self) -> list[str]:
        each = self.seconds / self.count
        time = f"{each:.2f} s" if each >= 0.2 else f"{1000 * each:.3g} ms"
        rate = f"{1 / each:,.0f}" if self.count > 1 else ""
        ratios = ", ".join(f"{ratio:.1f}x {peer}" for peer, ratio in self.ratios.items())
        return [self.task, time, rate, f"{self.megabytes:,.0f}", ratios]


def peak_megabytes(pid: int | str = "self") -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def beside(
    task: str,
    count: int,
    ours: Run,
    peers: Callable[[], Mapping[str, Run]] = dict,
    megabytes: Callable[[], float] = peak_megabytes,
) -> Row:
    """Memory is read before the peers are so much as imported."""
    ours()
    peak = megabytes()
    taken = in_turns({"": ours, **peers()}, ROUNDS)
    own = taken.pop("")
    return Row(task, own, peak, count, {peer: time / own for peer, time in taken.items()})
