"""The graph of one article, or of a padded batch of them: one table for each kind of row.

A passage is a sentence or a picture with its caption. Passages are numbered sentences first.
Columns named `counts` are empty unless the model predicts words, and labels are zero without a
reference.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from jaxtyping import Bool, Float, Int

# NumPy arrays on the host, and JAX arrays inside a compiled step.
Array: TypeAlias = Any

TFIDF_BUCKETS = 10
TOKEN_SHAPES = 8
MAX_REPEATS = 3  # the word head predicts "at least once", "twice" and "three times"
# The last columns of `Words.counts` and `Tokens.counts` come from the title and the captions.
WORD_CUES = 3
TOKEN_CUES = 1
FAMILIAR_SENTENCES = 60
# A batch always has room for the commonest forms, so that only rarer ones count against it.
COMMON_FORMS = 512


def familiar_position(position: Int[Array, " rows"]) -> Int[Array, " rows"]:
    """A sentence's position as a model that predicts words is told it.

    Training sees 60 sentences, and learns that the last of them hardly matter. That holds a little
    further on, but not deep into a long read, where a sentence is judged as one from the middle.
    """
    beyond = position >= 100
    return position.clip(max=FAMILIAR_SENTENCES - 1) * ~beyond + 15 * beyond


class Articles(NamedTuple):
    real: Bool[Array, " articles"]
    sentence_count: Int[Array, " articles"]
    reference_length: Float[Array, " articles"]  # 0 where it is not to be learned


class Tokens(NamedTuple):
    form: Int[Array, " tokens"]  # a row of `Graph.forms`
    passage: Int[Array, " tokens"]
    position: Int[Array, " tokens"]
    remaining: Int[Array, " tokens"]  # to the end of the passage, itself included; 0 for padding


class Contexts(NamedTuple):
    """More about each token, row for row, for a model that predicts words. Otherwise empty."""

    shape: Int[Array, " tokens"]
    word: Int[Array, " tokens"]
    next_word: Int[Array, " tokens"]  # with `word`, the pair that the token starts
    is_word: Bool[Array, " tokens"]
    starts_pair: Bool[Array, " tokens"]
    counts: Float[Array, "tokens features"]
    label: Bool[Array, " tokens"]  # the reference has the pair


class Words(NamedTuple):
    form: Int[Array, " words"]
    counts: Float[Array, "words features"]
    scored: Bool[Array, " words"]  # neither padding nor the node that punctuation shares
    label: Int[Array, " words"]  # times in the reference


class Sentences(NamedTuple):
    article: Int[Array, " sentences"]
    position: Int[Array, " sentences"]
    length: Int[Array, " sentences"]
    counts: Float[Array, "sentences features"]
    label: Bool[Array, " sentences"]


class Images(NamedTuple):
    article: Int[Array, " images"]
    length: Int[Array, " images"]  # of the caption
    pixels: Float[Array, "images pixel_features"]
    has_pixels: Bool[Array, " images"]
    counts: Float[Array, "images features"]
    label: Bool[Array, " images"]
    linked: Bool[Array, " images"]
    link: Int[Array, " images"]  # where `linked`, the sentence that the picture goes with


class Edges(NamedTuple):
    word: Int[Array, " edges"]
    passage: Int[Array, " edges"]
    bucket: Int[Array, " edges"]  # of TF-IDF, for a sentence's edge
    real: Bool[Array, " edges"]


class Graph(NamedTuple):
    forms: Int[Array, " forms"]  # the distinct vocabulary rows in use
    articles: Articles
    tokens: Tokens
    contexts: Contexts
    words: Words
    sentences: Sentences
    images: Images
    edges: Edges


TABLES: dict[str, Any] = {
    name: kind for name, kind in Graph.__annotations__.items() if name != "forms"
}


class Size(NamedTuple):
    """Rows of each kind. Sizes add up, so a batch can be planned without reading its graphs."""

    articles: int
    tokens: int
    words: int
    sentences: int
    images: int
    edges: int
    rare_forms: int


def size_of(graph: Graph) -> Size:
    tables = (graph.articles, graph.tokens, graph.words, graph.sentences, graph.images, graph.edges)
    rare_forms = int(np.count_nonzero(graph.forms >= COMMON_FORMS))
    return Size._make([*(len(table[0]) for table in tables), rare_forms])


def without_rows(graph: Graph) -> Graph:
    """No article at all, with the same columns: what a device gets when the articles run out."""
    tables = {name: getattr(graph, name) for name in TABLES}
    return Graph(graph.forms[:0], **{n: t._make(c[:0] for c in t) for n, t in tables.items()})
