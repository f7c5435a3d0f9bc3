"""The paper's Tables 3 and 4: which pictures are chosen, and which sentences they are linked to."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from jaxtyping import Float

from regat_jax.article import Summary
from regat_jax.evaluation.tables import Measures
from regat_jax.scoring import earlier_first
from regat_jax.selection.images import choose_images
from regat_jax.text.document import Document
from regat_jax.text.oracle import greedy_oracle
from regat_jax.text.rouge import overlap_f1, rouge

PICTURE_COLUMNS = ("P", "R", "F1", "Top-1")
PICTURE_BASELINES = ("first", "caption overlap", "random", "oracle")
LINK_COLUMNS = ("R-1", "R-2", "R-Lsum", "Linked", "Of best")


def picture_measures(
    document: Document, summaries: Mapping[str, Summary], count: int
) -> dict[str, Measures]:
    """Of each summary's pictures, and of `count` pictures by each baseline."""
    images = document.article.images
    oracle = greedy_oracle(document.caption_words, document.reference_words)
    nearness = _nearness(document.caption_words, document.reference_words)
    nearest = np.isclose(nearness, nearness.max())

    def measures(hits: float, chosen: int, top: float) -> Measures:
        wanted = len(oracle)
        scores = [hits / max(chosen, 1), hits / max(wanted, 1), 2 * hits / max(chosen + wanted, 1)]
        # If no caption shares a word with the reference, no picture is the right one.
        return np.column_stack([100 * np.array([*scores, top]), np.ones(4)]) * bool(oracle)

    def of(chosen: Sequence[int]) -> Measures:
        top = nearest[chosen[0]] if chosen else 0
        return measures(len(set(chosen) & set(oracle)), len(chosen), top)

    opening = list(chain.from_iterable(document.words[:3]))
    first = choose_images(images, earlier_first(len(images)), count)
    baselines = (
        of(first),
        of(choose_images(images, _nearness(document.caption_words, opening), count)),
        # Chance is worked out exactly: one draw would only add noise.
        measures(len(first) * len(oracle) / len(images), len(first), nearest.mean()),
        of(oracle[:count]),
    )
    models = {name: of([i.index for i in summary.images]) for name, summary in summaries.items()}
    return models | dict(zip(PICTURE_BASELINES, baselines, strict=True))


def _nearness(
    captions: Sequence[Sequence[str]], words: Sequence[str]
) -> Float[np.ndarray, " captions"]:
    return (overlap_f1(captions, [words], 1) + overlap_f1(captions, [words], 2))[:, 0]


def link_rows(name: str) -> tuple[str, str, str]:
    return name, f"{name}: random links", f"{name}: best links"


def link_measures(name: str, summary: Summary, lang: str) -> dict[str, Measures]:
    """Each linked sentence against its picture's caption, a random chosen one's and the best."""
    captions = {image.index: image.caption for image in summary.images if image.caption}
    totals, links = np.zeros((3, 3)), 0  # own, random and best, by the three kinds of ROUGE
    for sentence in summary.sentences:
        if sentence.image in captions:
            scores = {i: rouge([caption], [sentence.text], lang) for i, caption in captions.items()}
            options = list(scores.values())
            totals += [scores[sentence.image], np.mean(options, 0), max(options, key=tuple)]
            links += 1
    linked = any(sentence.image is not None for sentence in summary.sentences)
    counts = [links, links, links, 1, totals[2, 0]]
    return {
        row: np.column_stack([100 * np.array([*total, linked, total[0]]), counts])
        for row, total in zip(link_rows(name), totals, strict=True)
    }
