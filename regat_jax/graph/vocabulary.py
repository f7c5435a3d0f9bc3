"""Lowercase word forms, commonest first, and what the corpus says of each."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from regat_jax.text.words import remembered

UNKNOWN = "<unk>"  # row 0, which no token spells
FOLDS = 5


class Vocabulary:
    """`statistics` has each form's log share of articles, and log odds of reaching a reference.

    Row `f` leaves out fold `f`, so that no training article sees its own label in an input. The
    last row is from the whole corpus, and is the only one exported.
    """

    def __init__(
        self, forms: Sequence[str], statistics: Float[np.ndarray, "folds forms 2"]
    ) -> None:
        self.forms = list(forms)
        self.statistics = statistics
        rows = {form: row for row, form in enumerate(forms)}
        self.row = remembered(lambda token: rows.get(token.lower(), 0))

    def __len__(self) -> int:
        return len(self.forms)

    def __reduce__(self) -> tuple[type, tuple[list[str], np.ndarray]]:
        return Vocabulary, (self.forms, self.statistics)

    def without_fold(self, fold: int | None) -> Float[np.ndarray, "forms 2"]:
        whole = fold is None or len(self.statistics) == 1
        statistics: np.ndarray = self.statistics[-1 if whole else fold]
        return statistics
