"""The peers, called as their users call them. Each is imported only when it is asked for.

    python -m benchmarks.peers en|hi FILE.jsonl

That command stands for a script of sumy's, to time from start to exit.
"""

import json
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any


class EnglishTokenizer:
    """In place of NLTK's, which is slower and needs a download."""

    to_sentences = re.compile(r"(?<=[.?!])\s+(?=[\"“]?[A-Z])").split
    to_words = re.compile(r"[^\W\d_]+").findall


class HindiTokenizer:
    """sumy has none for Hindi. This one is as quick as a working one can be."""

    to_sentences = re.compile(r"[^।?!]+[।?!]*").findall
    to_words = re.compile(r"[\w\u0900-\u0963]+").findall


def sumy_textrank(lang: str, stemmed: bool) -> Any:
    """As it comes, or with a stemmer and stop words, which makes it quicker."""
    from sumy.summarizers.text_rank import TextRankSummarizer

    if not stemmed:
        return TextRankSummarizer()
    if lang == "hi":
        import Stemmer

        from regat_jax.text.hindi import STOP_WORDS

        stem, stop_words = Stemmer.Stemmer("hindi").stemWord, STOP_WORDS
    else:
        from sumy.nlp import stemmers
        from sumy.utils import get_stop_words

        stem, stop_words = stemmers.Stemmer("english"), get_stop_words("english")
    summarizer = TextRankSummarizer(stem)
    summarizer.stop_words = stop_words
    return summarizer


def sumy_summarizer(lang: str, stemmed: bool = False) -> Callable[[str], str]:
    """From raw text, with a paragraph a line, to three sentences in JSON."""
    from sumy.parsers.plaintext import PlaintextParser

    rank = sumy_textrank(lang, stemmed)
    tokenizer = HindiTokenizer if lang == "hi" else EnglishTokenizer

    def summarize(text: str) -> str:
        document = PlaintextParser(text.replace("\n", "\n\n"), tokenizer).document
        return json.dumps(list(map(str, rank(document, 3))))

    return summarize


def rouge_score(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[Any]:
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
    return [scorer.score("\n".join(reference), "\n".join(summary)) for reference, summary in pairs]


def trafilatura_alone(data: bytes) -> tuple[str, list[str]]:
    """With title and pictures, as one would call it for this job. Its captions are `alt` texts."""
    from regat_jax.readers.body import trafilatura  # imported there without its start-up warning

    document: Any = trafilatura.bare_extraction(
        data, fast=True, include_comments=False, include_images=True, with_metadata=True
    )
    if document is None:
        return "", []
    captions = [graphic.get("alt") for graphic in document.body.iter("graphic")]
    return " ".join(document.body.itertext()), [caption for caption in captions if caption]


if __name__ == "__main__":
    summarize = sumy_summarizer(sys.argv[1])
    with open(sys.argv[2], encoding="utf-8") as lines:  # noqa: PTH123
        for line in lines:
            print(summarize(json.loads(line)["text"]))
