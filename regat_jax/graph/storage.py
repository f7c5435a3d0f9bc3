"""A graph as bytes, for the prepared data set."""

import msgspec
import numpy as np

from regat_jax.graph.types import TABLES, Graph

_DECODER = msgspec.msgpack.Decoder(list[tuple[str, tuple[int, ...], memoryview]])


def encode_graph(graph: Graph) -> bytes:
    """MessagePack: the type, shape and bytes of each column, in the order of `Graph`'s fields."""
    columns = [graph.forms, *(column for name in TABLES for column in getattr(graph, name))]
    return msgspec.msgpack.encode([(c.dtype.str, c.shape, c.tobytes()) for c in columns])


def decode_graph(record: bytes) -> Graph:
    columns = (np.ndarray(shape, dtype, data) for dtype, shape, data in _DECODER.decode(record))
    forms = next(columns)
    return Graph(forms, *(kind(*[next(columns) for _ in kind._fields]) for kind in TABLES.values()))
