"""Plain counts that a model which predicts words takes as inputs, each scaled to about 1.

Only the last columns of a word or token know of the title and the captions. The length head
never sees those, so adding a title or pictures can't change the length that it predicts.
"""

import numpy as np
from jaxtyping import Float, Int

from regat_jax.graph.layout import Layout
from regat_jax.graph.types import FAMILIAR_SENTENCES, Contexts, Edges, familiar_position
from regat_jax.text.document import Document

_FAMILIAR_TOKENS = 3000


def _columns(rows: int, *columns: np.ndarray | float) -> Float[np.ndarray, "rows columns"]:
    table = np.empty((rows, len(columns)), np.float32)
    for index, column in enumerate(columns):
        table[:, index] = column
    return table


def _places(layout: Layout) -> tuple[Int[np.ndarray, " passages"], int]:
    """Each passage's position, with the captions just after the end, and where that end is."""
    end = min(layout.sentence_count, FAMILIAR_SENTENCES)
    places = np.full(len(layout.lengths), end)
    places[: layout.sentence_count] = familiar_position(np.arange(layout.sentence_count))
    return places, end


def contexts(layout: Layout, document: Document) -> Contexts:
    tokens, pairs, passage = len(layout.word), layout.pairs, layout.passage
    # Counted within each passage, so that one stray mark does not turn the rest inside out.
    marks = np.cumsum(layout.is_quote)
    before = np.concatenate([[0], marks])[np.cumsum(layout.lengths) - layout.lengths]
    quoted = (marks - before[passage]) % 2
    starts_pair = np.zeros(tokens, bool)
    starts_pair[pairs.token] = True
    next_word = layout.word.astype(np.int32)
    next_word[pairs.token] = layout.word[pairs.next_token]

    in_body = pairs.token < layout.body_tokens
    first = pairs.token[pairs.first_occurrence][pairs.pair]
    counts = np.zeros((tokens, 5), np.float32)
    counts[layout.first_token, 0] = 1
    counts[pairs.token, 1] = np.log(np.maximum(np.bincount(pairs.pair, in_body), 1))[pairs.pair]
    counts[pairs.token, 2] = first < pairs.token
    counts[pairs.token, 3] = 2 / (2 + _places(layout)[0][passage[first]])
    counts[:, 4] = layout.found_in(document.title_words)[1]
    return Contexts(
        shape=(layout.is_capital + 2 * layout.is_number + 4 * quoted).astype(np.int32),
        word=layout.word.astype(np.int32),
        next_word=next_word,
        is_word=layout.is_word,
        starts_pair=starts_pair,
        counts=counts,
        label=np.zeros(tokens, bool),
    )


def of_words(
    layout: Layout, document: Document, statistics: Float[np.ndarray, "words 2"]
) -> Float[np.ndarray, "words features"]:
    words, body = layout.word_count, layout.body_tokens
    places, end = _places(layout)
    word, sentence = layout.word[:body], places[layout.passage[:body]]
    frequency = np.bincount(word, minlength=words)
    times = np.maximum(frequency, 1)
    first = places[layout.passage[layout.first_token]]
    return _columns(
        words,
        np.log1p(frequency) - 1,
        frequency == 1,
        np.log1p(frequency * (800 / min(body, _FAMILIAR_TOKENS))) - 1,
        np.log1p(first) / 2 - 1,
        2 / (2 + first),
        np.log1p(np.bincount(word, 3 / (3 + sentence), words)),
        np.bincount(word, sentence, words) / (times * end),
        np.bincount(word, layout.is_capital[:body], words) / times,
        layout.is_content[layout.first_token],
        layout.is_number[layout.first_token],
        statistics[:, 0] / 3 + 1,
        statistics[:, 1] + 2,
        np.log(min(body, _FAMILIAR_TOKENS) / 800),
        layout.found_in(document.title_words)[0] > 0,
        bool(document.title_words),
        np.log1p(np.bincount(layout.word[body:], minlength=words)),
    )


def of_passages(
    layout: Layout, edges: Edges, tfidf: Float[np.ndarray, " edges"]
) -> Float[np.ndarray, "passages features"]:
    passages, sentences = len(layout.lengths), layout.sentence_count
    places, end = _places(layout)
    position = places * (np.arange(passages) < sentences)
    in_body = edges.passage < sentences
    whole = np.bincount(edges.word, tfidf * in_body, layout.word_count)
    opening = np.bincount(
        edges.word, tfidf * (edges.passage < min(3, sentences)), layout.word_count
    )
    others = whole[edges.word] - tfidf * in_body
    is_new = layout.passage[layout.first_token[edges.word]] == edges.passage
    degree = np.maximum(np.bincount(edges.passage, minlength=passages), 1)
    return _columns(
        passages,
        np.log1p(layout.lengths) - 3,
        np.log1p(position) / 2 - 1,
        1 / (1 + position),
        position / end,
        np.log(end / 30),
        np.log1p(np.bincount(edges.passage, tfidf * others * (30 / sentences), passages)),
        np.bincount(edges.passage, tfidf * opening[edges.word], passages),
        np.bincount(edges.passage, is_new, passages) / degree,
    )


def of_images(
    of_captions: Float[np.ndarray, "images passage_features"],
) -> Float[np.ndarray, "images features"]:
    count = len(of_captions)
    order = np.arange(count)
    own = _columns(count, order == 0, np.log1p(order), np.log(max(count, 1)))
    return np.concatenate([of_captions, own], axis=1)
