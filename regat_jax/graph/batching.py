"""Graphs joined and padded to a fixed shape.

Each table is a `jraph.GraphsTuple` of its own, since one tuple can't hold tables of unequal
length. Its padding is one more graph, and so a padding row points at padding rows only.
"""

from collections.abc import Sequence
from typing import Any

import jraph
import numpy as np

from regat_jax.graph.types import COMMON_FORMS, TABLES, Graph, Size

# The table that each column of row numbers counts in.
_TARGETS = {"article": "articles", "word": "words", "next_word": "words", "link": "sentences"}


def batch_graphs(graphs: Sequence[Graph], room: Size) -> Graph:
    """One graph with `room` rows of each kind, and the spare one that jraph's padding needs."""
    rows = room._asdict() | {"contexts": room.tokens if graphs[0].contexts.counts.shape[1] else 0}
    padded = {name: _padded([getattr(g, name) for g in graphs], rows[name]) for name in TABLES}
    starts = {name: np.cumsum(t.n_node) - t.n_node for name, t in padded.items()}

    form_counts = np.array([len(graph.forms) for graph in graphs] + [1])
    every_form = np.concatenate([*(graph.forms for graph in graphs), [0]])
    distinct, form_row = np.unique(every_form, return_inverse=True)
    forms = np.zeros(COMMON_FORMS + room.rare_forms, np.int32)
    forms[: len(distinct)] = distinct

    for table in padded.values():
        for column, values in table.nodes._asdict().items():
            if column in _TARGETS:
                values += np.repeat(starts[_TARGETS[column]], table.n_node)
            elif column == "form":
                values += np.repeat(np.cumsum(form_counts) - form_counts, table.n_node)
                values[:] = form_row[values]
            elif column == "passage":  # all the batch's sentences come before any picture
                sentences = padded["sentences"].n_node
                as_image = starts["images"] + sentences.sum() - sentences
                values += np.where(
                    values < np.repeat(sentences, table.n_node),
                    np.repeat(starts["sentences"], table.n_node),
                    np.repeat(as_image, table.n_node),
                )
    return Graph(forms, **{name: table.nodes for name, table in padded.items()})


def _padded(tables: Sequence[Any], room: int) -> jraph.GraphsTuple:
    counts = np.array([len(table[0]) for table in tables])
    nodes = tables[0]._make(map(np.concatenate, zip(*tables, strict=True)))
    no_edges = np.zeros(0, np.int32)
    joined = jraph.GraphsTuple(nodes, None, no_edges, no_edges, None, counts, np.zeros_like(counts))
    return jraph.pad_with_graphs(joined, room + 1, 0, len(tables) + 1)
