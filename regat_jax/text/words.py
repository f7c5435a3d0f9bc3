"""One spelling for text that looks the same, and its tokens."""

import unicodedata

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


def normalize(text: str) -> str:
    """Straight quotes, plain dashes and spaces, composed accents, and no emoji. Keeps case."""
    if not text.isascii() or "`" in text:
        text = _MARK.sub(lambda mark: _PLAIN_MARKS[mark[0]], _INVISIBLE.sub("", text))
        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.replace("''", '"').split())


def tokenize(plain: str) -> list[str]:
    """The words and punctuation marks of normalized text. Words end where ROUGE's do."""
    if "--" in plain or ".." in plain or "!!" in plain or "??" in plain:
        plain = _REPEATED_MARK.sub(r"\1", plain)
    tokens: list[str] = _TOKEN.findall(plain)
    return tokens


def is_word(token: str) -> bool:
    return token[0].isalnum()
