"""The labels that open a Hindi story: "नई दिल्ली।", "संवाद सहयोगी, पटना:", "MP News:"."""

import regex

from regat_jax.text.hindi import STOP_WORDS
from regat_jax.text.hindi_verbs import find_verbs
from regat_jax.text.words import is_word, normalize, tokenize

_MAX_WORDS = 8
_LABEL = regex.compile(
    r"""(?P<label> (?: [^:।|.?!"“()–—-] | -(?=\S) | \( [^()]{1,30} \) ){2,70}? )
        \s* (?: :-? (?!\d\d) | [।|] | \.$ | (?<=\s)[-–—]+(?=\s) ) \s*""",
    regex.VERBOSE,
)
# A colon after these is a visarga, as it is often typed.
_TAKE_VISARGA = frozenset(
    "अत अंतत पुन क्रमश संभवत मुख्यत सामान्यत प्राय स्वत फलत वस्तुत मूलत विशेषत प्रात दु नि छ".split()
)
_GAYA = "गया"  # a city, and "went"


def dateline_length(text: str) -> int:
    """How many characters of an opening sentence are labels: all of them, for a bare dateline.

    A label is a few words with no verb, pronoun or postposition, which no sentence can be.
    """
    length = 0
    while (match := _LABEL.match(text, length)) and _is_label(match["label"]):
        length = match.end()
    # A Latin label tags Hindi text; before more English it is a part of the sentence.
    return 0 if text[length:].isascii() and length < len(text) else length


def _is_label(label: str) -> bool:
    words = list(filter(is_word, tokenize(normalize(label))))
    if not 0 < len(words) <= _MAX_WORDS or words[-1] in _TAKE_VISARGA:
        return False
    if words[-1] == _GAYA and (len(words) == 1 or label.rstrip().removesuffix(_GAYA)[-2:] == ", "):
        words.pop()
    return STOP_WORDS.isdisjoint(words) and not find_verbs(words)
