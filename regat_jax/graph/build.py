"""An article to its graph (section 4.1.1 of the paper), for training and inference alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count

import numpy as np
from jaxtyping import Float, Int

from regat_jax.graph import counts
from regat_jax.graph.layout import Layout
from regat_jax.graph.types import (
    TFIDF_BUCKETS,
    Articles,
    Contexts,
    Edges,
    Graph,
    Images,
    Sentences,
    Tokens,
    Words,
)
from regat_jax.graph.vocabulary import Vocabulary
from regat_jax.text.document import Document
from regat_jax.text.languages import Language
from regat_jax.text.words import is_word, remembered

_WORD, _CONTENT, _CAPITAL, _NUMBER, _QUOTE = 1, 2, 4, 8, 16
Pixels = Sequence[Float[np.ndarray, " pixel_features"] | None]


@dataclass(frozen=True)
class GraphSettings:
    images: bool
    pixel_dim: int
    predicts_words: bool


def build_graph(
    document: Document,
    vocabulary: Vocabulary,
    settings: GraphSettings,
    pixels: Pixels = (),
    fold: int | None = None,
) -> tuple[Graph, Layout]:
    """The graph without labels, and where each token went."""
    captions = document.caption_tokens if settings.images else []
    passages = [sentence.tokens for sentence in document.sentences] + captions
    tokens = list(chain.from_iterable(passages))
    layout = _lay_out(document, tokens, [len(passage) for passage in passages], settings)
    sentence_count, lengths = layout.sentence_count, layout.lengths

    rows = np.fromiter(map(vocabulary.row, tokens), np.int32, len(tokens))
    forms, form = np.unique(rows, return_inverse=True)
    position = np.arange(len(tokens)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    edges, tfidf = _edges(layout)

    if settings.predicts_words:
        statistics = vocabulary.without_fold(fold)[rows[layout.first_token]]
        contexts = counts.contexts(layout, document)
        word_counts = counts.of_words(layout, document, statistics)
        passage_counts = counts.of_passages(layout, edges, tfidf)
        image_counts = counts.of_images(passage_counts[sentence_count:])
    else:
        nothing, no = np.zeros(0, np.int32), np.zeros(0, bool)
        contexts = Contexts(nothing, nothing, nothing, no, no, np.zeros((0, 0), np.float32), no)
        word_counts = np.zeros((layout.word_count, 0), np.float32)
        passage_counts = np.zeros((len(passages), 0), np.float32)
        image_counts = passage_counts[sentence_count:]

    image_pixels = np.zeros((len(captions), settings.pixel_dim), np.float32)
    has_pixels = np.zeros(len(captions), bool)
    for row, vector in enumerate(pixels):
        if vector is not None:
            image_pixels[row], has_pixels[row] = vector, True

    graph = Graph(
        forms,
        Articles(np.ones(1, bool), _int32([sentence_count]), np.zeros(1, np.float32)),
        Tokens(
            _int32(form),
            _int32(layout.passage),
            _int32(position),
            _int32(lengths[layout.passage] - position),
        ),
        contexts,
        Words(
            _int32(form[layout.first_token]),
            word_counts,
            layout.is_word[layout.first_token],
            np.zeros(layout.word_count, np.int32),
        ),
        Sentences(
            np.zeros(sentence_count, np.int32),
            np.arange(sentence_count, dtype=np.int32),
            _int32(lengths[:sentence_count]),
            passage_counts[:sentence_count],
            np.zeros(sentence_count, bool),
        ),
        Images(
            article=np.zeros(len(captions), np.int32),
            length=_int32(lengths[sentence_count:]),
            pixels=image_pixels,
            has_pixels=has_pixels,
            counts=image_counts,
            label=np.zeros(len(captions), bool),
            linked=np.zeros(len(captions), bool),
            link=np.zeros(len(captions), np.int32),
        ),
        edges,
    )
    return graph, layout


def _int32(values: Sequence[int] | np.ndarray) -> Int[np.ndarray, " rows"]:
    return np.asarray(values, np.int32)


@cache
def _flags_in(language: Language) -> Callable[[str], int]:
    def flags(token: str) -> int:
        if not is_word(token):
            return _QUOTE if token == '"' else 0
        content = _CONTENT * (token.lower() not in language.stop_words)
        return _WORD + content + _CAPITAL * token[0].isupper() + _NUMBER * token[0].isdigit()

    return remembered(flags)


def _lay_out(
    document: Document, tokens: list[str], lengths: list[int], settings: GraphSettings
) -> Layout:
    """The paper has a node for each content word. To predict words, each stem needs one."""
    language = document.language
    flags = np.frombuffer(bytes(map(_flags_in(language), tokens)), np.uint8)
    is_content = flags & _CONTENT > 0
    keys = map(language.stem if settings.predicts_words else str.lower, tokens)
    first_of_key: dict[str, int] = {}
    first = np.fromiter(map(first_of_key.setdefault, keys, count()), np.intp, len(tokens))
    starts_node = first == np.arange(len(tokens))
    if not settings.predicts_words:
        starts_node &= is_content
    return Layout(
        lengths=np.array(lengths),
        sentence_count=len(document.sentences),
        passage=np.repeat(np.arange(len(lengths)), lengths),
        word=(np.cumsum(starts_node) - 1)[first],
        first_token=np.flatnonzero(starts_node),
        first_of_key=first_of_key,
        is_word=flags & _WORD > 0,
        is_content=is_content,
        is_capital=flags & _CAPITAL > 0,
        is_number=flags & _NUMBER > 0,
        is_quote=flags & _QUOTE > 0,
    )


def _edges(layout: Layout) -> tuple[Edges, Float[np.ndarray, " edges"]]:
    """An edge for each content word of each passage, with TF-IDF that counts sentences."""
    width = max(layout.word_count, 1)
    cells = (layout.passage * width + layout.word)[layout.is_content]
    cells, frequency = np.unique(cells, return_counts=True)
    passage, word = np.divmod(cells, width)
    holders = np.bincount(word[passage < layout.sentence_count], minlength=width)
    tfidf = frequency * (np.log((1 + layout.sentence_count) / (1 + holders)) + 1)[word]
    tfidf /= np.sqrt(np.bincount(passage, tfidf**2))[passage]
    bucket = np.minimum(tfidf * TFIDF_BUCKETS, TFIDF_BUCKETS - 1)
    return Edges(_int32(word), _int32(passage), _int32(bucket), np.ones(len(word), bool)), tfidf
