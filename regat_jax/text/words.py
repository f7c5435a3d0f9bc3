"""One spelling for text that looks the same, and its tokens."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

import regex

# Emoji go before NFKC, which would spell some of them with letters.
_INVISIBLE = regex.compile(
    r"[[\p{Cf}\p{Variation_Selector}\p{Extended_Pictographic}\p{Emoji_Modifier}"
    r"\p{Regional_Indicator}\u20e3]--[©]]",
    regex.V1,
)
_PLAIN_MARKS = {
    **dict.fromkeys("‘’‚‛ʼ`´", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **{digit: str(value) for value, digit in enumerate("०१२३४५६७८९")},
}
_MARK = regex.compile(f"[{''.join(_PLAIN_MARKS)}]")
# A run of one mark is one token, so that "--" and "—" read alike.
_REPEATED_MARK = regex.compile(r"([-.!?])\1+")
_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*|[\p{P}\p{Sc}]")

# Nearly all English and Hindi keeps to these characters, for which `re` can do the work of `regex`
# several times as fast. A nukta changes under NFKC only after three letters or another mark.
_COMMON = "".join(map(chr, [*range(0x80), *range(0x900, 0x980)])) + "₹£€"


def _among_common(pattern: str) -> str:
    return re.escape("".join(regex.findall(pattern, _COMMON)))


_LETTERS, _MARKS = _among_common(r"[\p{L}\p{N}]"), _among_common(r"\p{M}")
_PUNCTUATION = _among_common(r"[\p{P}\p{Sc}]")
_COMMON_TOKEN = re.compile(f"[{_LETTERS}][{_LETTERS}{_MARKS}]*+|[{_PUNCTUATION}]")
_ALL_COMMON = re.compile(f"[{re.escape(_COMMON)}]*+")
_STABLE = r"[ -_a-~\u0900-\u093b\u093d-\u0950\u0960-\u0965₹£€]*+"
_ALREADY_NORMAL = re.compile(rf"{_STABLE}(?:(?<=[क-धप-यलवशषसह])\u093c{_STABLE})*+")

_REMEMBERED_TOKENS = 1 << 16
_LONGEST_REMEMBERED = 40
_Fact = TypeVar("_Fact")


class _Memo(dict[str, _Fact]):
    def __init__(self, function: Callable[[str], _Fact]) -> None:
        self._function = function

    def __missing__(self, token: str) -> _Fact:
        if len(self) >= _REMEMBERED_TOKENS:
            self.clear()
        fact = self._function(token)
        if len(token) <= _LONGEST_REMEMBERED:
            self[token] = fact
        return fact


def remembered(function: Callable[[str], _Fact]) -> Callable[[str], _Fact]:
    """A bounded cache for a function of one token. A hit costs half of what `lru_cache`'s does."""
    return _Memo(function).__getitem__


def normalize(text: str) -> str:
    """Straight quotes, plain dashes and spaces, composed accents, and no emoji. Keeps case."""
    if _ALREADY_NORMAL.fullmatch(text) and "  " not in text and "''" not in text:
        return text.strip(" ")
    if not text.isascii() or "`" in text:
        text = _MARK.sub(lambda mark: _PLAIN_MARKS[mark[0]], _INVISIBLE.sub("", text))
        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.replace("''", '"').split())


def tokenize(plain: str) -> list[str]:
    """The words and punctuation marks of normalized text. Words end where ROUGE's do."""
    if "--" in plain or ".." in plain or "!!" in plain or "??" in plain:
        plain = _REPEATED_MARK.sub(r"\1", plain)
    is_common = plain.isascii() or _ALL_COMMON.fullmatch(plain)
    tokens: list[str] = (_COMMON_TOKEN if is_common else _TOKEN).findall(plain)
    return tokens


def is_word(token: str) -> bool:
    return token[0].isalnum()
