"""What makes a sentence read badly once it is lifted out of its article."""

import regex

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
