"""Times summarizing, from raw text to JSON, through each interface and beside sumy's TextRank.

    python -m benchmarks.summarize DATA/cnn-raw/test.jsonl.gz

sumy gets a regular expression in place of NLTK's slower tokenizer, whose data is a download.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import in_turns, seconds
from regat_jax import Article, Summarizer
from regat_jax.cli import exit_status
from regat_jax.errors import import_extra
from regat_jax.readers.corpus import read_records
from regat_jax.render.lines import json_line


class QuickTokenizer:
    to_sentences = re.compile(r"(?<=[.?!])\s+(?=[\"“]?[A-Z])").split
    to_words = re.compile(r"[^\W\d_]+").findall


def sumy_textrank(stemmed: bool) -> Callable[[str], str]:
    """As it comes, or with the stemmer and stop words that its README adds."""
    import_extra("sumy", "bench")
    from sumy.nlp.stemmers import Stemmer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.text_rank import TextRankSummarizer
    from sumy.utils import get_stop_words

    rank = TextRankSummarizer(Stemmer("english")) if stemmed else TextRankSummarizer()
    rank.stop_words = get_stop_words("english") if stemmed else ()
    return lambda text: json.dumps(
        list(map(str, rank(PlaintextParser(text, QuickTokenizer).document, 3)))
    )


def command_cost(*arguments: str | Path) -> str:
    """The median of three runs after a first one, and the peak memory."""
    regat, peaks = Path(sys.executable).with_name("regat"), []

    def run() -> None:
        process = subprocess.Popen([regat, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peaks.append(usage.ru_maxrss / 1000)

    run()
    return f"{statistics.median(seconds(run) for _ in range(3)):.2f} s, {peaks[-1]:.0f} MB"


def latency(summarizer: Summarizer, articles: Sequence[Article]) -> str:
    times = [1000 * seconds(partial(summarizer.summarize, a)) for a in [*articles] * 2]
    median, slow = np.percentile(times[len(articles) :], [50, 95])
    return f"median {median:.1f} ms, 95% within {slow:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path, help="JSON Lines with raw English text")
    parser.add_argument("--model")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    model = ["--model", args.model] if args.model else []
    articles = [record.article() for record in read_records(args.file)]
    texts = [article.text or "" for article in articles]

    # First, because a child's peak memory counts this process's at the time.
    print("regat --help:", command_cost("--help"))
    with tempfile.TemporaryDirectory() as scratch:
        (story := Path(scratch, "story.txt")).write_text(texts[0], encoding="utf-8")
        print("regat summarize story.txt:", command_cost("summarize", story, *model))
    whole = command_cost("summarize", args.file, "--format=json", *model)
    print(f"regat summarize FILE, {len(articles):,} articles:", whole)

    summarizer = Summarizer.load(args.model)
    plain, stemmed = sumy_textrank(False), sumy_textrank(True)
    systems: dict[str, Callable[[], object]] = {
        "regat": lambda: list(map(json_line, summarizer.summarize_many(articles))),
        "sumy TextRank": lambda: list(map(plain, texts)),
        "sumy TextRank, stems and stop words": lambda: list(map(stemmed, texts)),
    }
    taken = in_turns(systems, args.rounds)
    for name, time in taken.items():
        print(
            f"{name}: {len(articles) / time:,.0f} articles/s, {time / taken['regat']:.1f}x our time"
        )

    print("one article, warm:", latency(summarizer, articles[:100]))
    tens = [replace(articles[i], text="\n".join(texts[i : i + 10])) for i in range(0, 100, 10)]
    print("ten articles joined as one:", latency(summarizer, tens))


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
