"""What the rest of the package needs to know about a language."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from regat_jax.text import english, english_verbs, hindi, hindi_verbs
from regat_jax.text.words import is_word, remembered

UNDETERMINED = "und"
_ALIASES = {"english": "en", "eng": "en", "hindi": "hi", "hin": "hi", "हिंदी": "hi", "हिन्दी": "hi"}
# Real English and Hindi have about a quarter; their neighbours stay under a twentieth.
_MIN_MARKER_SHARE = 0.08
# The commonest words of languages that share a script and a few markers with English or Hindi:
# Dutch "is" and "was", Danish "at" and "for", Polish "to" and "by", Marathi "की", Nepali "के".
_OTHER_MARKERS = """
    het een en dat niet zijn voor ook und der das ist nicht ein eine zu mit sich auf og er det til
    på af som ikke och att är för les une dans pour que qui est los las una por para não uma che
    della è się nie że na jest je se és az egy ve bir için yang dan untuk hai hain ki ke ka ko
    mein nahi aur आहे आहेत आणि यांनी त्या झाले केले मध्ये छ छन् र पनि गरेको भएको गर्न थियो अछि
    बा बाटे अस्ति च इति
    """


@dataclass(frozen=True, eq=False)
class Language:
    stop_words: frozenset[str]
    leaning: regex.Pattern[str]  # how a sentence opens when it leans on the one before
    stem: Callable[[str], str]  # of any token, lowercased; "" for punctuation
    count_verbs: Callable[[Iterable[str]], int]  # among tokens

    @cached_property
    def stop_stems(self) -> frozenset[str]:
        return frozenset(self.stems(self.stop_words))

    def stems(self, tokens: Iterable[str]) -> list[str]:
        """The stems of the words among `tokens`."""
        return list(filter(None, map(self.stem, tokens)))


def _language(
    stop_words: frozenset[str],
    leaning: str,
    stem: Callable[[str], str],
    count_verbs: Callable[[Iterable[str]], int],
) -> Language:
    @remembered
    def stem_token(token: str) -> str:
        return stem(token.lower()) if is_word(token) else ""

    return Language(
        stop_words,
        regex.compile(rf"\W*{leaning}", regex.IGNORECASE | regex.VERBOSE),
        stem_token,
        count_verbs,
    )


_KNOWN = {
    "en": _language(english.STOP_WORDS, english.LEANING, english.stem, english_verbs.count_verbs),
    "hi": _language(hindi.STOP_WORDS, hindi.LEANING, hindi.stem, hindi_verbs.count_verbs),
}
_NEUTRAL = _language(frozenset(), "(?!)", str, lambda tokens: 0)
_MARKER_LANGUAGE = {
    **dict.fromkeys(_OTHER_MARKERS.split(), UNDETERMINED),
    **dict.fromkeys(hindi.MARKERS, "hi"),
    **{case(word): "en" for word in english.MARKERS for case in (str, str.title, str.upper)},
}


def language(code: str) -> Language:
    """Any language but English and Hindi gets no stemming and no word lists."""
    return _KNOWN.get(code, _NEUTRAL)


def language_code(name: str) -> str:
    """`Hindi`, `HI` and `hi-IN` all mean `hi`."""
    code = name.strip().lower().replace("_", "-").partition("-")[0]
    return _ALIASES.get(code, code)


def detect_language(tokens: Sequence[str]) -> str:
    """`en` or `hi` where their commonest words are common, and otherwise `und`."""
    counts = Counter(filter(None, map(_MARKER_LANGUAGE.get, tokens)))
    best = max((UNDETERMINED, *_KNOWN), key=counts.__getitem__)
    return best if counts[best] > _MIN_MARKER_SHARE * len(tokens) else UNDETERMINED
