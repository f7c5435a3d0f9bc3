"""Counts the faults of readability in summaries, and how titles and pictures move their length.

    python -m benchmarks.readability DATA/cnn-raw/test.jsonl.gz

Its rules are blunter than the summarizer's own, and share no code with them.
"""

import argparse
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from regat_jax import Article, Image, Summarizer, Summary
from regat_jax.cli import exit_status
from regat_jax.readers.corpus import read_records

_LEANING = re.compile(
    r"\W*(he|she|they|it|his|her|their|its|this|that|these|those|but|however|and|also|yet|so)\b",
    re.I,
)


def faults(summary: Summary) -> dict[str, bool]:
    sentences, text = summary.sentences, summary.text
    return {
        "opens by leaning": sentences[0].index > 0 and bool(_LEANING.match(text)),
        "leans on a sentence that is not there": any(
            _LEANING.match(later.text) and later.index != earlier.index + 1
            for earlier, later in pairwise(sentences)
        ),
        "unbalanced quotation marks": text.count('"') % 2 > 0 or text.count("“") != text.count("”"),
        "repeats a sentence": len({sentence.text for sentence in sentences}) < len(sentences),
        "has a dateline": bool(re.search(r"(?m)^.{0,40}\(CNN\)", text)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path, help="JSON Lines with references")
    parser.add_argument("--model")
    args = parser.parse_args()
    summarizer = Summarizer.load(args.model)
    articles = [record.article() for record in read_records(args.file)]

    def summaries(articles: list[Article]) -> list[Summary]:
        return [s for s in summarizer.summarize_many(articles) if isinstance(s, Summary)]

    found = [faults(summary) for summary in summaries(articles)]
    for name in found[0]:
        print(f"{name}: {100 * np.mean([row[name] for row in found]):.1f}%")

    # An article with no title or pictures borrows them from its reference.
    bare = [replace(article, title=None, images=()) for article in articles]
    titles = [article.title or article.reference[0] for article in articles]
    pictures = [a.images or [Image(caption=line) for line in a.reference[-2:]] for a in articles]
    for name, variant in {
        "bare": bare,
        "with a title": [replace(a, title=t) for a, t in zip(bare, titles, strict=True)],
        "with pictures": [replace(a, images=p) for a, p in zip(bare, pictures, strict=True)],
    }.items():
        print(f"words, {name}: {np.mean([len(s.text.split()) for s in summaries(variant)]):.1f}")


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
