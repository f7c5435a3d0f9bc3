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
        (?P<closers> ["'’”»)\]\p{Cf}]* (?: \ [’”] (?<=[।|]..) (?!\S) )? )
        (?: \s* [\p{Extended_Pictographic}\p{Regional_Indicator}]
            [\p{Emoji_Modifier}\p{Variation_Selector}\u200d]* )*
        (?P<space> \s* )""",
    regex.VERBOSE,
)
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}\p{N}.'’\p{Cf}]{0,24}")
_NEXT_WORD = regex.compile(r"[^\p{L}\p{N}]{0,8}([\p{L}\p{M}\p{N}]{1,24})(\.?)")
_INITIALS = regex.compile(r"(?:\p{L}\p{M}*\.)*\p{L}\p{M}*")
_LETTER = regex.compile(r"\p{L}")
_DEVANAGARI_BLOCK = frozenset(map(chr, range(0x900, 0x980)))
_SPEAKER = regex.compile(r"(?:\p{Lu}\S*\s+){1,3}(?:said|says|asked|asks|wrote|shouted)\s*[.,]")
_PIECE = regex.compile(
    rf"(?s)\S.{{0,{MAX_SENTENCE_CHARACTERS - 1}}}(?<=\S)(?!\S)|\S{{1,{MAX_SENTENCE_CHARACTERS}}}"
)
# Joiners may stand inside a Hindi word, and a space before its stop.
_LAST_HINDI_WORD = regex.compile(r"(?r)([\p{L}\p{M}\p{N}.\p{Cf}]{0,24}) ?")
_NEXT_HINDI_WORD = regex.compile(r"[^\p{L}\p{N}]{0,8}([\p{L}\p{M}\p{N}\p{Cf}]{1,24})(\.?)")
_SHORTENED = regex.compile(r"^[\p{L}--न]$|\p{L}\p{M}*\.\p{L}", regex.V1)  # "उ", "बी.टेक"


def split_sentences(text: str, paragraph: Span, cased: bool = True) -> Iterator[Span]:
    """The sentences of one paragraph. `cased` says that they start with capitals."""
    start, end = paragraph
    for stop in _STOP.finditer(text, start, end):
        if stop.end() < end and _ends_sentence(text, stop, start, end, cased):
            last, first = stop.span("space")
            if last == first and _opens_quotation(text, stop, start):
                last = first = first - 1
            yield from _readable_pieces(text, start, last)
            start = first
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
    if mark[0] == "|":  # typed for a danda, perhaps after an English word
        return not _DEVANAGARI_BLOCK.isdisjoint(text[max(start, at - 60) : at])
    if mark[-1] not in ".?!…":  # a danda, or another script's own stop
        return not text.endswith(("डॉ", " प्रो"), start, at)  # as machine translation writes them

    following = _NEXT_WORD.match(text, stop.end(), end)
    if following is None:
        return False
    after = following[1]
    if text[at - 1] in _DEVANAGARI_BLOCK or after[0] in _DEVANAGARI_BLOCK:
        return _ends_hindi_sentence(text, stop, start, end)
    if cased and after.islower():
        return False
    last_word = _LAST_WORD.match(text, start, at)
    before = normalize(last_word[0]).lower().lstrip("'") if last_word else ""
    opens = after.istitle() and after.lower() in english.STOP_WORDS and not following[2]
    shortened = mark == "." and (
        before in english.ABBREVIATIONS or bool(_INITIALS.fullmatch(before))
    )

    if mark == "." and before in english.TITLES and not stop["closers"]:
        return False
    if not stop["space"]:
        return not shortened and before[-1:].isalpha() and opens
    if stop["closers"]:
        return mark == "." or not _SPEAKER.match(text, stop.end(), end)
    if shortened or mark.endswith(("..", "…")):
        return opens and after != "I"
    return True


def _ends_hindi_sentence(text: str, stop: regex.Match[str], start: int, end: int) -> bool:
    """Hindi has no capitals, so the words on either side of `.`, `?` or `!` decide."""
    last_word = _LAST_HINDI_WORD.match(text, start, stop.start())
    following = _NEXT_HINDI_WORD.match(text, stop.end(), end)
    assert last_word and following
    before, after = normalize(last_word[1]).lower(), normalize(following[1])
    initial_follows = bool(following[2]) and after in hindi.INITIALS
    if text[stop.end()] in ",;:।|" or (after in hindi.FOLLOWERS and not initial_follows):
        return False
    mark = stop["stop"]
    if mark.endswith(("..", "…")):
        return after in hindi.OPENERS or before in hindi.COPULAS
    if mark != ".":
        return True
    if before in hindi.TITLES or before in english.TITLES:
        return False
    if before[-1:].isdigit() and after[0].isdigit():
        return False
    if before == "आई":  # "came", or the initial I
        preceding = text[max(start, last_word.start() - 4) : last_word.start()].rstrip()
        return not initial_follows and preceding[-1:] not in "."
    shortened = (
        before in hindi.ABBREVIATIONS
        or before in english.ABBREVIATIONS
        or (before.isdigit() and len(before) < 3)  # an item of a list that runs on in one line
        or _SHORTENED.search(before)
    )
    return not shortened or after in hindi.OPENERS


def _opens_quotation(text: str, stop: regex.Match[str], start: int) -> bool:
    """Whether a straight quotation mark between two glued Hindi sentences is the second one's."""
    quote = text[stop.end() - 1]
    return (
        quote in "'\""
        and text[stop.end()] in _DEVANAGARI_BLOCK
        and text.count(quote, start, stop.end()) % 2 == 1
    )
