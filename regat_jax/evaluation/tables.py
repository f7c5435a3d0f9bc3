"""Per-article measures to means with intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float

from regat_jax.evaluation.markdown import markdown_table

RESAMPLES = 2000

# A figure is the sum of its totals over the sum of its counts. So one form serves a mean over
# articles, a mean over links, and a share; and a count of 0 leaves an article out of a column.
Measures = Float[np.ndarray, "columns total_and_count"]


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def format(self, sign: str = "") -> str:
        margin = max(self.high - self.value, self.value - self.low)
        return f"{self.value:{sign}.2f} ±{margin:.2f}"


@dataclass(frozen=True)
class Row:
    """`differences` are from the row named `against`. A figure with nothing to count is None."""

    scores: dict[str, Estimate | None]
    against: str | None
    differences: dict[str, Estimate | None]


@dataclass(frozen=True)
class Table:
    title: str
    articles: int
    compared: Sequence[str]  # the columns whose differences are printed
    rows: dict[str, Row]

    def markdown(self) -> str:
        columns = next(iter(self.rows.values())).scores
        lines = [
            [
                name,
                *(_cell(row.scores[column]) for column in columns),
                *(_cell(row.differences.get(column), "+") for column in self.compared),
            ]
            for name, row in self.rows.items()
        ]
        header = ["System", *columns, *(f"Δ {column}" for column in self.compared)]
        return f"## {self.title} ({self.articles:,} articles)\n\n{markdown_table(header, lines)}"


def _cell(estimate: Estimate | None, sign: str = "") -> str:
    return estimate.format(sign) if estimate else ""


@dataclass
class Tally:
    """Every system's measures on the same articles, in the same order."""

    title: str
    columns: Sequence[str]
    compared: Sequence[str]
    measures: dict[str, list[Measures]] = field(default_factory=dict)

    def add(self, article: Mapping[str, Measures]) -> None:
        for name, measures in article.items():
            self.measures.setdefault(name, []).append(measures)

    def __len__(self) -> int:
        return len(next(iter(self.measures.values()), ()))

    def table(self, against: Mapping[str, str], seed: int = 0) -> Table:
        """The systems that `against` names, in its order, each compared with the one it gives."""
        names = {*against, *against.values()}
        figures = {name: resample(np.array(self.measures[name]), seed) for name in names}
        rows = {
            name: Row(
                self._estimates(figures[name]),
                None if other == name else other,
                {} if other == name else self._estimates(figures[name] - figures[other]),
            )
            for name, other in against.items()
        }
        return Table(self.title, len(self), self.compared, rows)

    def _estimates(self, figures: Float[np.ndarray, "draws columns"]) -> dict[str, Estimate | None]:
        estimates: dict[str, Estimate | None] = dict.fromkeys(self.columns)
        for column, (value, *draws) in zip(self.columns, figures.T, strict=True):
            if not np.isnan(value):
                bounds = np.nanpercentile(draws, [2.5, 97.5])
                estimates[column] = Estimate(*np.round([value, *bounds], 4).tolist())
        return estimates


def resample(
    measures: Float[np.ndarray, "articles columns 2"], seed: int
) -> Float[np.ndarray, "draws columns"]:
    """The figures on the articles as they are, then on each bootstrap sample of them.

    One seed draws the same articles for every system, which is what pairs the differences.
    """
    count = len(measures)
    flat = measures.reshape(count, -1)
    rng = np.random.default_rng(seed)
    sums = [flat.sum(0)] + [
        np.bincount(rng.integers(count, size=count), minlength=count) @ flat
        for _ in range(RESAMPLES)
    ]
    totals, counts = np.moveaxis(np.reshape(sums, (len(sums), -1, 2)), -1, 0)
    return np.divide(totals, counts, out=np.full_like(totals, np.nan), where=counts > 0)
