"""How long the caller wants a summary to be."""

from dataclasses import dataclass
from numbers import Integral, Real

from regat_jax.errors import RegatError
from regat_jax.text.document import Document


@dataclass(frozen=True)
class Budget:
    """At most one of `sentences`, `words` and `ratio`. With none, the model chooses."""

    sentences: int | None = None
    words: int | None = None
    ratio: float | None = None
    images: int | None = None

    def __post_init__(self) -> None:
        if sum(limit is not None for limit in (self.sentences, self.words, self.ratio)) > 1:
            raise RegatError("give only one of sentences, words and ratio")
        for name, least in (("sentences", 1), ("words", 1), ("images", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise RegatError(f"{name} must be a whole number from {least} up, not {value!r}")
        if self.ratio is not None and not (isinstance(self.ratio, Real) and 0 < self.ratio <= 1):
            raise RegatError(f"ratio must be above 0 and at most 1, not {self.ratio!r}")

    def word_limit(self, document: Document) -> float | None:
        if self.ratio is not None:
            return self.ratio * sum(map(len, document.words))
        return self.words

    def cost(self, plain: str, words: int) -> int:
        """A number of words holds whether the caller counts as ROUGE does or by spaces."""
        return max(words, plain.count(" ") + 1) if self.words else words
