"""Which pictures to show, and which sentence goes with which."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from regat_jax.article import Image
from regat_jax.scoring import Scores
from regat_jax.selection.candidates import Candidate
from regat_jax.text.document import Document
from regat_jax.text.rouge import overlap_f1
from regat_jax.text.words import normalize

Link = tuple[int, float]  # a picture's index, and how well it fits

_MIN_SHARED_WORDS = 2


def choose_images(
    images: Sequence[Image], scores: Float[np.ndarray, " images"], count: int
) -> list[int]:
    """The best pictures, each once: by its file or address, or by its caption if it has neither."""
    chosen: list[int] = []
    seen: set[str] = set()
    for index in np.argsort(-scores, kind="stable").tolist():
        if len(chosen) == count:
            break
        image = images[index]
        names = {image.path or "", image.url or ""} - {""} or {normalize(image.caption or "")}
        if seen.isdisjoint(names):
            chosen.append(index)
        seen |= names - {""}
    return chosen


def link_images(
    document: Document,
    scores: Scores,
    sentences: Sequence[Candidate],
    shown: Sequence[int],
    by_caption: bool,
) -> list[Link | None]:
    """For each chosen sentence, the nearest of the pictures shown."""
    if not shown:
        return [None] * len(sentences)
    if by_caption or scores.sentence_vectors is None or scores.image_vectors is None:
        return _caption_links(document, sentences, shown)
    # Eq. 13. The vectors have unit length.
    positions = [sentence.position for sentence in sentences]
    cosines = scores.sentence_vectors[positions] @ scores.image_vectors[list(shown)].T
    return [(shown[row.argmax()], row.max()) for row in cosines]


def _caption_links(
    document: Document, sentences: Sequence[Candidate], shown: Sequence[int]
) -> list[Link | None]:
    """The caption with the highest ROUGE-1, of those that share enough content words."""
    language = document.language
    content = [
        set(
            language.stems(
                t for t in document.caption_tokens[i] if t.lower() not in language.stop_words
            )
        )
        for i in shown
    ]
    shared = np.array([[len(words.intersection(s.words)) for words in content] for s in sentences])
    needed = [max(1, min(_MIN_SHARED_WORDS, len(words))) for words in content]
    captions = [document.caption_words[i] for i in shown]
    nearness = overlap_f1([sentence.words for sentence in sentences], captions) * (shared >= needed)
    return [(shown[row.argmax()], row.max()) if row.any() else None for row in nearness]
