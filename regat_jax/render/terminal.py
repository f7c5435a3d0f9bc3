"""A summary for a terminal."""

import re

from regat_jax.article import ChosenImage, ChosenSentence, Summary
from regat_jax.render.story import arrange

# Escape sequences go whole, so that coloured logs leave no "[31m". Bidi overrides reorder a line.
_CONTROL = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]"
)


def one_line(text: str) -> str:
    """Text that can't move the cursor, retitle the window or start a line of its own."""
    return " ".join(_CONTROL.sub("", text).split())


def format_summary(summary: Summary) -> str:
    """The title, then a sentence a line, with each picture indented under its sentences, if any."""
    lines = [f"# {one_line(summary.title)}"] if summary.title else []
    for panel in arrange(summary):
        for sentence in panel.sentences:
            lines.append(one_line(sentence.text))
            if sentence.explanation:
                lines.append(f"    {explain(sentence)}")
        if panel.image:
            lines.append(("    " if panel.sentences else "") + _describe(panel.image))
    return "\n".join(lines) + "\n"


def explain(sentence: ChosenSentence) -> str:
    """The features behind a score, largest share first."""
    terms = sorted((sentence.explanation or {}).items(), key=lambda item: -item[1])
    total = sum(term for _, term in terms)
    shares = [f"{name} {term / total:.0%}" for name, term in terms if term > 0.005 * total]
    return f"score {sentence.score:.2f}: {', '.join(shares)}".removesuffix(": ")


def _describe(image: ChosenImage) -> str:
    source = image.path or image.url
    name = f"[picture {image.index}: {source}]" if source else f"[picture {image.index}]"
    notes = [image.credit, image.generated and "generated caption"]
    return one_line(" ".join([name, image.caption or "", *(f"({n})" for n in notes if n)]))
