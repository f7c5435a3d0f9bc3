"""What makes a sentence read badly once it is lifted out of its article."""

import regex

from regat_jax.text.document import Sentence
from regat_jax.text.hindi_verbs import find_verbs

_MAX_FRAGMENT_TOKENS = 8

# A single quotation mark is told from an apostrophe by what stands on either side of it.
_SINGLE_OPENING = regex.compile(r"(?<![^\s(\[\"])'(?=\p{L})(?!(?:s|t|d|m|re|ve|ll|em|n|til)\b)")
_SINGLE_CLOSING = regex.compile(r"(?<=[.,!?])'(?!\w)")
_SINGLE_CLOSING_OR_POSSESSIVE = regex.compile(r"(?<=\S)'(?!\w)")


def has_unbalanced_quotes(plain: str) -> bool:
    """Whether a normalized sentence is only a part of a quotation."""
    if plain.count('"') % 2:
        return True
    if "'" not in plain:
        return False
    opened = len(_SINGLE_OPENING.findall(plain))
    return not (
        len(_SINGLE_CLOSING.findall(plain))
        <= opened
        <= len(_SINGLE_CLOSING_OR_POSSESSIVE.findall(plain))
    )


def is_hindi_fragment(sentence: Sentence) -> bool:
    """Whether it is a subheading, a name or an item of a list: short, with a colon or no verb."""
    tokens = sentence.tokens
    return len(tokens) <= _MAX_FRAGMENT_TOKENS and (tokens[-1] == ":" or not find_verbs(tokens))
