"""Captions as words and as word numbers, and their BLEU."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile, zip_longest

import regex

from regat_jax.text.words import normalize

END, UNKNOWN = 0, 1  # the end of a caption also starts one
_RESERVED = ("<end>", "<unknown>")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:[-'][\p{L}\p{N}][\p{L}\p{M}\p{N}]*)*")


def caption_words(caption: str) -> list[str]:
    """Lowercase and without punctuation. Flickr8k writes "a dog 's tail"."""
    words: list[str] = _WORD.findall(normalize(caption).lower().replace(" 's ", "'s "))
    return words


def build_vocabulary(captions: Iterable[Sequence[str]], size: int, min_count: int) -> list[str]:
    counts = Counter(word for words in captions for word in words)
    return [*_RESERVED, *(word for word, n in counts.most_common(size) if n >= min_count)]


def spell(numbers: Iterable[int], vocabulary: Sequence[str]) -> str:
    return " ".join(vocabulary[number] for number in takewhile(lambda n: n != END, numbers))


def bleu(captions: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """Corpus BLEU-1 to BLEU-4 from 0 to 1. A picture may have any number of references."""
    from sacrebleu.metrics import BLEU

    def spaced(texts: Iterable[str]) -> list[str]:
        return [" ".join(caption_words(text)) for text in texts]

    streams = list(zip_longest(*map(spaced, references)))
    metrics = {f"bleu{n}": BLEU(tokenize="none", max_ngram_order=n) for n in range(1, 5)}
    return {
        name: metric.corpus_score(spaced(captions), streams).score / 100
        for name, metric in metrics.items()
    }
