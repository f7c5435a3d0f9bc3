"""Summarize articles or saved pages, as text, JSON Lines or an illustrated card."""

import argparse

from regat_jax.article import Summary
from regat_jax.cli.batch import Batch, add_input_arguments
from regat_jax.readers import read_articles
from regat_jax.render.lines import json_line
from regat_jax.render.terminal import format_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--format", choices=("text", "json", "html"), default="text", help="default: text"
    )
    add_model_arguments(parser)
    length = parser.add_argument_group("length (default: the model chooses)")
    budget = length.add_mutually_exclusive_group()
    budget.add_argument("--sentences", type=int, metavar="N", help="N sentences")
    budget.add_argument("--words", type=int, metavar="N", help="at most N words")
    budget.add_argument("--ratio", type=float, metavar="R", help="at most this share of the words")
    length.add_argument("--images", type=int, metavar="N", help="N pictures")
    parser.add_argument(
        "--lang", metavar="L", help="such as en or hi (default: told from the text)"
    )
    parser.add_argument(
        "--explain", action="store_true", help="show the features behind the ranker's scores"
    )


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME|DIR",
        help="an exported model, lead, textrank, random or ranker (default: by language)",
    )
    parser.add_argument(
        "--no-blocking",
        dest="blocking",
        action="store_const",
        const=False,
        help="allow sentences that share three words in a row",
    )
    parser.add_argument(
        "--describe-images", action="store_true", help="caption the pictures that have no caption"
    )


def run(args: argparse.Namespace) -> int:
    from regat_jax.summarizer import Summarizer

    summarizer = Summarizer.load(
        args.model,
        blocking=args.blocking,
        explain=args.explain,
        describe_images=args.describe_images,
    )
    options = {key: getattr(args, key) for key in ("sentences", "words", "ratio", "images", "lang")}
    articles = read_articles(args.files, encoding=args.encoding, shard=args.shard)
    batch = Batch()
    results = batch.watch(summarizer.summarize_many(articles, **options))
    if args.format == "json":
        return batch.write(map(json_line, results))
    texts = (format_summary(result) for result in results if isinstance(result, Summary))
    return batch.write((("\n" if n else "") + text).encode() for n, text in enumerate(texts))
