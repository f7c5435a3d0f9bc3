"""What the rest of the package needs to know about a language."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from regat_jax.text import english, hindi
from regat_jax.text.words import is_word

UNDETERMINED = "und"
_ALIASES = {"english": "en", "eng": "en", "hindi": "hi", "hin": "hi", "हिंदी": "hi", "हिन्दी": "hi"}
# Real English and Hindi have about a quarter; their neighbours stay under a twentieth.
_MIN_MARKER_SHARE = 0.08


@dataclass(frozen=True, eq=False)
class Language:
    stop_words: frozenset[str]
    markers: frozenset[str]
    leaning: regex.Pattern[str]  # how a sentence opens when it leans on the one before
    stem: Callable[[str], str]  # of any token, lowercased; "" for punctuation

    def stems(self, tokens: Iterable[str]) -> list[str]:
        """The stems of the words among `tokens`."""
        return list(filter(None, map(self.stem, tokens)))


def _language(
    stop_words: frozenset[str], markers: frozenset[str], leaning: str, stem: Callable[[str], str]
) -> Language:
    @lru_cache(maxsize=1 << 16)
    def stem_token(token: str) -> str:
        return stem(token.lower()) if is_word(token) else ""

    return Language(
        stop_words,
        markers | {marker.title() for marker in markers} | {marker.upper() for marker in markers},
        regex.compile(rf"\W*{leaning}", regex.IGNORECASE | regex.VERBOSE),
        stem_token,
    )


_KNOWN = {
    "en": _language(english.STOP_WORDS, english.MARKERS, english.LEANING, english.stem),
    "hi": _language(hindi.STOP_WORDS, hindi.MARKERS, hindi.LEANING, hindi.stem),
}
_NEUTRAL = _language(frozenset(), frozenset(), "(?!)", str)


def language(code: str) -> Language:
    """Any language but English and Hindi gets no stemming and no word lists."""
    return _KNOWN.get(code, _NEUTRAL)


def language_code(name: str) -> str:
    """`Hindi`, `HI` and `hi-IN` all mean `hi`."""
    code = name.strip().lower().replace("_", "-").partition("-")[0]
    return _ALIASES.get(code, code)


def detect_language(tokens: Sequence[str]) -> str:
    """`en` or `hi` where their commonest words are common, and otherwise `und`."""
    counts = {code: sum(map(known.markers.__contains__, tokens)) for code, known in _KNOWN.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > _MIN_MARKER_SHARE * len(tokens) else UNDETERMINED
