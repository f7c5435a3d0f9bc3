"""What a graph should predict, from the article's reference."""

import numpy as np

from regat_jax.graph.layout import Layout
from regat_jax.graph.types import Graph
from regat_jax.text.document import Document
from regat_jax.text.oracle import greedy_oracle, oracle_links


def add_labels(
    graph: Graph, layout: Layout, document: Document, sentences: int, images: int
) -> None:
    """Fills in the labels, with at most this many oracle `sentences` and `images`."""
    reference = document.reference_words
    chosen = greedy_oracle(document.words, reference, sentences)
    graph.sentences.label[chosen] = True
    if len(graph.images.label):
        graph.images.label[greedy_oracle(document.caption_words, reference, images)] = True
        for image, link in enumerate(oracle_links(document.words, chosen, document.caption_words)):
            if link is not None:
                graph.images.linked[image], graph.images.link[image] = True, link
    if len(graph.contexts.label):
        graph.words.label[:], graph.contexts.label[:] = layout.found_in(reference)
        graph.articles.reference_length[:] = np.float32(len(reference))
