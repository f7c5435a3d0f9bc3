"""Files and saved pages to articles."""

from regat_jax.readers.inputs import read_articles

__all__ = ["read_articles"]
