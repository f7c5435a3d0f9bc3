"""Sentence boundaries, as offsets into the text as it was given."""

from collections.abc import Iterator

import regex

from regat_jax.text import english, hindi
from regat_jax.text.paragraphs import Span
from regat_jax.text.words import normalize

# Text with no stops is still cut into pieces that a person could read.
MAX_SENTENCE_CHARACTERS = 1_500

_STOP = regex.compile(
    r"""(?P<stop> [\p{Sentence_Terminal}…|]+ )
        (?P<closers> ["'’”»)\]\p{Cf}]* )
        (?: \s* [\p{Extended_Pictographic}\p{Regional_Indicator}]
            [\p{Emoji_Modifier}\p{Variation_Selector}\u200d]* )*
        (?P<space> \s* )""",
    regex.VERBOSE,
)
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}\p{N}.'’\p{Cf}]{0,24}")
_NEXT_WORD = regex.compile(r"[^\p{L}\p{N}]{0,8}([\p{L}\p{M}\p{N}]{1,24})(\.?)")
_INITIALS = regex.compile(r"(?:\p{L}\p{M}*\.)*\p{L}\p{M}*")
_LETTER = regex.compile(r"\p{L}")
_DEVANAGARI = regex.compile(r"\p{Devanagari}")
_SPEAKER = regex.compile(r"(?:\p{Lu}\S*\s+){1,3}(?:said|says|asked|asks|wrote|shouted)\s*[.,]")
_PIECE = regex.compile(
    rf"(?s)\S.{{0,{MAX_SENTENCE_CHARACTERS - 1}}}(?<=\S)(?!\S)|\S{{1,{MAX_SENTENCE_CHARACTERS}}}"
)
_TITLES = english.TITLES | hindi.TITLES
_ABBREVIATIONS = english.ABBREVIATIONS | hindi.ABBREVIATIONS


def split_sentences(text: str, paragraph: Span, cased: bool = True) -> Iterator[Span]:
    """The sentences of one paragraph. `cased` says that they start with capitals."""
    start, end = paragraph
    for stop in _STOP.finditer(text, start, end):
        if stop.end() < end and _ends_sentence(text, stop, start, end, cased):
            yield from _readable_pieces(text, start, stop.start("space"))
            start = stop.end()
    yield from _readable_pieces(text, start, end)


def _readable_pieces(text: str, start: int, end: int) -> list[Span]:
    if end - start <= MAX_SENTENCE_CHARACTERS:
        return [(start, end)]
    return [piece.span() for piece in _PIECE.finditer(text, start, end)]


def _ends_sentence(text: str, stop: regex.Match[str], start: int, end: int, cased: bool) -> bool:
    mark, at = stop["stop"], stop.start()
    nearby = max(start, at - 12)
    if nearby == start and not _LETTER.search(text, start, at):
        return False  # the number of a list item
    if mark[0] == "|":
        return _DEVANAGARI.search(text, nearby, at) is not None
    if mark[-1] not in ".?!…":
        return True  # a danda, or another script's own stop

    following = _NEXT_WORD.match(text, stop.end(), end)
    if following is None:
        return False
    after = following[1]
    if cased and after.islower():
        return False
    last_word = _LAST_WORD.match(text, start, at)
    before = normalize(last_word[0]).lower().lstrip("'") if last_word else ""
    opens = after.istitle() and after.lower() in english.STOP_WORDS and not following[2]
    shortened = mark == "." and (before in _ABBREVIATIONS or bool(_INITIALS.fullmatch(before)))

    if mark == "." and before in _TITLES and not stop["closers"]:
        return False
    if not stop["space"]:
        return not shortened and before[-1:].isalpha() and (opens or bool(_DEVANAGARI.match(after)))
    if stop["closers"]:
        return mark == "." or not _SPEAKER.match(text, stop.end(), end)
    if (shortened and not _DEVANAGARI.match(before)) or mark.endswith(("..", "…")):
        return opens and after != "I"
    return True
