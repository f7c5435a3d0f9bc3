"""The paper's seven text features and its picture feature (section 3), each from 0 to 1."""

import numpy as np
from jaxtyping import Float

from regat_jax.ranker.vectors import TextVectors, WordTable
from regat_jax.text.document import Document
from regat_jax.text.furniture import is_furniture

# The paper's one position feature is three here, because each takes a weight of its own.
FEATURES = (
    "headline_words",
    "length",
    "opening",
    "article_position",
    "paragraph_position",
    "verbs",
    "headline_similarity",
    "sentence_similarity",
    "cohesion",
    "picture",
)
_LONG = 3  # times the article's mean: a run-on list earns no more than this
_MIN_OPENING_WORDS = 6


def text_vectors(document: Document, table: WordTable | None) -> TextVectors:
    """Of the sentences, then the headline, then the captions."""
    texts = [*document.words, document.title_words, *document.caption_words]
    return TextVectors(texts, len(document.words), document.language.stop_stems, table)


def sentence_features(
    document: Document, vectors: TextVectors
) -> Float[np.ndarray, "sentences features"]:
    count = headline = len(document.sentences)
    is_sentence = np.arange(len(vectors.lengths)) < count
    characters = np.array([len(sentence.plain) for sentence in document.sentences])
    count_verbs = document.language.count_verbs
    verbs = [count_verbs(sentence.tokens) for sentence in document.sentences]

    table = np.zeros((len(FEATURES), count))
    feature = dict(zip(FEATURES, table, strict=True))
    feature["verbs"][:] = verbs
    # A text's cosine with itself is 1, unless it has no known word.
    feature["sentence_similarity"][:] = (vectors.along(is_sentence * 1.0) - 1)[:count]
    feature["cohesion"][:] = vectors.along(is_sentence * vectors.lengths)[:count]
    if document.title_words:
        feature["headline_words"][:] = vectors.shared_words(headline)[:count]
        feature["headline_similarity"][:] = vectors.cosines(headline)[:count]
    # The paper divides by the article's highest value.
    table[table < 1e-9] = 0
    table /= np.maximum(table.max(1, keepdims=True), 1e-9)

    # This one stays a cosine, so that a caption about something else moves nothing much.
    for caption in np.flatnonzero(vectors.lengths[headline + 1 :]).tolist():
        cosines = vectors.cosines(headline + 1 + caption)[:count]
        np.maximum(feature["picture"], cosines, out=feature["picture"])
    feature["length"][:] = np.minimum(characters * (count / _LONG / characters.sum()), 1)
    feature["opening"][_opening(document, verbs)] = 1
    feature["article_position"][:] = np.arange(count, 0, -1) / count
    feature["paragraph_position"][:] = _paragraph_position(document)
    return table.T


def _opening(document: Document, verbs: list[int]) -> int:
    """The first sentence of the story itself, after any dateline or byline."""
    for position, sentence in enumerate(document.sentences):
        is_label = document.lang == "hi" and not verbs[position]
        is_short = len(document.words[position]) < _MIN_OPENING_WORDS
        if not (is_short or is_label or is_furniture(sentence.plain)):
            return position
    return 0


def _paragraph_position(document: Document) -> Float[np.ndarray, " sentences"]:
    """1 for a paragraph's first sentence, 0 for its last, and a half for an only one."""
    paragraphs = np.array([sentence.paragraph for sentence in document.sentences])
    others = np.bincount(paragraphs)[paragraphs] - 1
    before = np.arange(len(paragraphs)) - paragraphs.searchsorted(paragraphs)
    return np.where(others, 1 - before / np.maximum(others, 1), 0.5)
