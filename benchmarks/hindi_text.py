"""Sentence boundary and verb F1 on a CoNLL-U file of the Hindi Dependency Treebank.

python -m benchmarks.hindi_text DATA/hindi/hdtb-test.conllu.gz
"""

import argparse
import gzip
import re
from collections.abc import Set
from itertools import accumulate
from pathlib import Path

from regat_jax.text.hindi_verbs import find_verbs
from regat_jax.text.sentences import split_sentences
from regat_jax.text.words import normalize

Sentence = list[tuple[str, str]]  # each token with its part of speech
STYLES = {"danda": ("।", " "), "full stop": (".", " "), "bar": ("|", " ")}
STYLES |= {f"{name}, no space": (stop, "") for name, (stop, _) in STYLES.items()}


def read_treebank(path: Path) -> list[Sentence]:
    blocks = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
    rows = [[line.split("\t") for line in block.splitlines()] for block in blocks]
    return [[(row[1], row[3]) for row in block if row[0].isdigit()] for block in rows]


def f1(found: Set[object], gold: Set[object]) -> float:
    return 2 * len(found & gold) / (len(found) + len(gold))


def boundary_f1(sentences: list[Sentence], stop: str, gap: str) -> float:
    """The whole file is one paragraph, with no space before punctuation, as in print."""
    written = [
        re.sub(r" (?=[।.,?!)])|(?<=\() ", "", " ".join(token for token, _ in sentence))
        for sentence in sentences
    ]
    pieces = [text.replace("।", stop) + (gap if text[-1] in "।.?!" else " ") for text in written]
    starts = [0, *accumulate(map(len, pieces))]
    text = "".join(pieces).rstrip()
    found = {start for start, _ in split_sentences(text, (0, len(text)))}
    return f1({*found} - {0}, {*starts[1:-1]})


def verb_f1(sentences: list[Sentence]) -> float:
    found: set[object] = set()
    gold: set[object] = set()
    for row, sentence in enumerate(sentences):
        found |= {(row, i) for i in find_verbs(normalize(token) for token, _ in sentence)}
        gold |= {(row, i) for i, (_, tag) in enumerate(sentence) if tag in ("VERB", "AUX")}
    return f1(found, gold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    sentences = read_treebank(parser.parse_args().treebank)
    unmarked = sum(sentence[-1][0][-1] not in "।.?!" for sentence in sentences)
    print(f"{len(sentences)} sentences, {unmarked} of them with no stop")
    for name, (stop, gap) in STYLES.items():
        print(f"boundary F1, {name}: {boundary_f1(sentences, stop, gap):.4f}")
    print(f"verb F1: {verb_f1(sentences):.4f}")


if __name__ == "__main__":
    main()
