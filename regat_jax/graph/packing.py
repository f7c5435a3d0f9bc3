"""Which graphs share a batch, decided from their sizes alone."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from regat_jax.graph.types import Size

_LOOK_AHEAD = 96
_IN_ORDER_SHARE = 0.6


class BatchShape(NamedTuple):
    """Fixes a compiled program: room for this many rows, and for an article of `longest`."""

    room: Size
    longest: int  # sentences

    def holds(self, size: Size) -> bool:
        fits = all(needed <= room for needed, room in zip(size, self.room, strict=True))
        return fits and size.sentences <= self.longest


def training_shape(sizes: Int[np.ndarray, "graphs kinds"], batch_size: int) -> BatchShape:
    """Room for `batch_size` graphs on average, and for the largest one."""
    # Pictures are few and unevenly spread, so they get more slack than the costly rows.
    slack = Size(1.25, 1.03, 1.03, 1.05, 1.5, 1.03, 1.05)  # type: ignore[arg-type]
    room = np.ceil(sizes.mean(0) * min(batch_size, len(sizes)) * slack)
    largest = Size(*sizes.max(0).tolist())
    return BatchShape(Size(*np.maximum(room, largest).astype(int).tolist()), largest.sentences)


def pack(sizes: Int[np.ndarray, "graphs kinds"], room: Size) -> list[list[int]]:
    """Batches of row numbers, roughly in order. Every graph must fit `room` alone.

    Most of a batch is the next graphs in line. The rest are picked from a little further on, to
    match the shape of the space that is left, which keeps all kinds of row nearly full at once.
    """
    limit = np.array(room)
    scale = 1 / np.maximum(limit, 1)
    batches: list[list[int]] = []
    waiting, unread = np.zeros(0, int), 0
    while len(waiting) or unread < len(sizes):
        more = np.arange(
            unread, min(unread + room.articles + _LOOK_AHEAD - len(waiting), len(sizes))
        )
        waiting, unread = np.concatenate([waiting, more]), unread + len(more)
        window = sizes[waiting]
        shares = window * scale
        direction = shares / np.linalg.norm(shares, axis=1, keepdims=True)
        in_order = max(int((shares.cumsum(0) <= _IN_ORDER_SHARE).all(1).sum()), 1)
        taken = np.arange(len(waiting)) < in_order
        left = limit - window[taken].sum(0)
        while (fits := (window <= left).all(1) & ~taken).any():
            pick = np.where(fits, direction @ (left * scale), -1).argmax()
            taken[pick] = True
            left -= window[pick]
        batches.append(waiting[taken].tolist())
        waiting = waiting[~taken]
    return batches
