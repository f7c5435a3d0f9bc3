"""English verbs, roughly: auxiliaries, irregular forms, and words in -ed and -ing."""

from collections.abc import Iterable

from regat_jax.text.words import remembered

_VERBS = frozenset(
    """am is are was were be been has have had do does did will would shall should can could may
    might must isn wasn aren weren hasn haven hadn doesn didn don couldn wouldn say says said told
    tells make makes made take takes took taken go goes went gone get gets got come comes came see
    sees saw seen know knows knew known think thinks thought give gives gave given find finds found
    become becomes became begin begins began begun keep keeps kept held brought wrote written stood
    lost paid met sent built fell fallen spent grew grown won bought sold broke broken caught drove
    driven fought heard led meant ran spoke spoken struck threw thrown felt rose risen chose chosen
    want wants seems remains includes believe believes""".split()
)
_OTHER_WORDS = frozenset(
    """during morning evening nothing something anything everything spring string ceiling wedding
    hundred speed indeed united""".split()
)


@remembered
def _is_verb(token: str) -> bool:
    inflected = token.islower() and (token[2:].endswith("ed") or token[3:].endswith("ing"))
    return token.lower() in _VERBS or (inflected and token not in _OTHER_WORDS)


def count_verbs(tokens: Iterable[str]) -> int:
    return sum(map(_is_verb, tokens))
