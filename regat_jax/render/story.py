"""The order in which a summary's sentences and pictures are shown."""

from dataclasses import dataclass
from itertools import groupby

from regat_jax.article import ChosenImage, ChosenSentence, Summary


@dataclass(frozen=True)
class Panel:
    """Neighbouring sentences that share a picture, or share having none.

    `repeat` says that an earlier panel has shown the picture.
    """

    sentences: list[ChosenSentence]
    image: ChosenImage | None
    repeat: bool = False


def arrange(summary: Summary) -> list[Panel]:
    """Sentences stay in article order. Pictures that no sentence links to come last."""
    images = {image.index: image for image in summary.images}
    unseen = dict(images)
    panels = []
    for index, group in groupby(summary.sentences, lambda sentence: sentence.image):
        if index is None:
            panels.append(Panel(list(group), None))
        else:
            panels.append(Panel(list(group), images[index], unseen.pop(index, None) is None))
    return panels + [Panel([], image) for image in unseen.values()]
