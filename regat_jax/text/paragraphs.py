"""Paragraphs of raw text: a line each, unless the text is hard-wrapped."""

from itertools import pairwise

import regex

from regat_jax.text.words import normalize

Span = tuple[int, int]

_LINE = regex.compile(r"[^\s\ufeff\u200b](?:[^\n\r\u2028\u2029\x85\f\v]*\S)?")
_BREAK = regex.compile(r"\r\n|[\n\r\u2028\u2029\x85\f\v]")
_FINISHED = regex.compile(r"(?r)[\p{Sentence_Terminal}|:]['\")\] ]*$")
_WRAP_WIDTHS = range(30, 201)


def is_finished(line: str) -> bool:
    """Whether a line ends as a sentence does."""
    return _FINISHED.match(normalize(line[-24:])) is not None


def split_paragraphs(text: str) -> list[Span]:
    lines = [match.span() for match in _LINE.finditer(text)]
    paragraphs = lines[:1]
    for (start, end), runs_on in zip(lines[1:], _soft_breaks(text, lines), strict=True):
        if runs_on:
            paragraphs[-1] = (paragraphs[-1][0], end)
        else:
            paragraphs.append((start, end))
    return paragraphs


def _soft_breaks(text: str, spans: list[Span]) -> list[bool]:
    """For each line but the last, whether its paragraph goes on in the next."""
    lines = [text[start:end] for start, end in spans]
    adjacent = [len(_BREAK.findall(text, a[1], b[0])) == 1 for a, b in pairwise(spans)]
    # Without capitals, a small letter at the start of a line says nothing.
    cased = not text.islower()
    continued = [
        near and cased and _starts_small(after) and not is_finished(line)
        for near, (line, after) in zip(adjacent, pairwise(lines), strict=True)
    ]
    # A line with no space in it, such as an address, may overflow the margin.
    width = max((len(line) for line in lines if " " in line), default=0)
    if width not in _WRAP_WIDTHS:
        return continued

    # A wrapper breaks where the next word would not fit. Counting characters only
    # approximates its measure (bytes, columns or pixels), hence the slack.
    full = [
        near and len(line) + 1 + len(after.split(maxsplit=1)[0]) > 0.85 * width
        for near, (line, after) in zip(adjacent, pairwise(lines), strict=True)
    ]
    cut_short = sum(f and not is_finished(line) for f, line in zip(full, lines, strict=False))
    # One unfinished line may be a headline, so it takes a small letter after it or a second one.
    wrapped = cut_short >= max(1 if any(continued) else 2, 0.3 * sum(adjacent))
    return [a or (wrapped and b) for a, b in zip(continued, full, strict=True)]


def _starts_small(line: str) -> bool:
    return line[0].islower() and line.split(maxsplit=1)[0].islower()  # not "iPhone"
