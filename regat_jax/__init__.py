"""Illustrated extractive news summaries in English and Hindi."""

from typing import TYPE_CHECKING, Any

from regat_jax.article import Article, Image, Summary
from regat_jax.errors import RegatError

if TYPE_CHECKING:
    from regat_jax.summarizer import Summarizer

__all__ = ["Article", "Image", "RegatError", "Summarizer", "Summary"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `regat --help` does not wait for NumPy.
    if name == "Summarizer":
        from regat_jax.summarizer import Summarizer

        return Summarizer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
