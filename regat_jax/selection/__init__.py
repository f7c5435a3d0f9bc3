"""Scores to a summary: budgets, blocking, expected ROUGE, readability and links."""

from msgspec import UNSET, UnsetType

from regat_jax.article import ChosenImage, ChosenSentence, DescribedImage, Summary
from regat_jax.config import Selection
from regat_jax.scoring import Scores
from regat_jax.selection.budget import Budget
from regat_jax.selection.candidates import Candidates
from regat_jax.selection.expected_rouge import best_expected_rouge
from regat_jax.selection.greedy import best_scores
from regat_jax.selection.images import choose_images, link_images
from regat_jax.text.document import Document

__all__ = ["Budget", "select"]


def select(
    document: Document, scores: Scores, selection: Selection, budget: Budget, scorer: str
) -> Summary:
    candidates = Candidates(document, budget, selection.readable)
    if selection.expected_rouge and scores.matches is not None:
        chosen = best_expected_rouge(candidates, scores.sentences, scores.matches, selection)
    else:
        chosen = best_scores(candidates, scores.sentences, selection)
    chosen.sort(key=lambda candidate: candidate.position)

    article = document.article
    count = selection.images if budget.images is None else budget.images
    shown = choose_images(article.images, scores.images, count)
    links = link_images(document, scores, chosen, shown, selection.link_by_caption)
    sentences = []
    for candidate, link in zip(chosen, links, strict=True):
        sentence = document.sentences[candidate.position]
        sentences.append(
            ChosenSentence(
                sentence.index,
                sentence.text[candidate.trimmed :],
                sentence.start + candidate.trimmed,
                sentence.end,
                _rounded(scores.sentences[candidate.position]),
                link[0] if link else None,
                _rounded(link[1]) if link else None,
                _explanation(scores, candidate.position),
            )
        )
    images = [
        ChosenImage(
            i,
            image.path,
            image.url,
            image.caption,
            image.credit,
            _rounded(scores.images[i]),
            isinstance(image, DescribedImage) or UNSET,
        )
        for i in shown
        for image in [article.images[i]]
    ]
    title = article.title or document.headline
    return Summary(article.id, title, document.lang, scorer, sentences, images)


def _explanation(scores: Scores, position: int) -> dict[str, float] | UnsetType:
    if scores.shares is None:
        return UNSET
    return {feature: _rounded(terms[position]) + 0.0 for feature, terms in scores.shares.items()}


def _rounded(score: float) -> float:
    return round(float(score), 4)
