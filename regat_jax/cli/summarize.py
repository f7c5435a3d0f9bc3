"""Summarize articles or saved pages, as text, JSON Lines or an illustrated card."""

import argparse
from typing import TYPE_CHECKING

from regat_jax.article import Failure
from regat_jax.cli.batch import Batch, add_input_arguments, bursts
from regat_jax.cli.length import add_length_arguments
from regat_jax.readers import read_articles
from regat_jax.render.lines import json_line
from regat_jax.render.terminal import format_summary

if TYPE_CHECKING:
    from regat_jax.summarizer import Summarizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--format", choices=("text", "json", "html"), default="text", help="default: text"
    )
    add_model_arguments(parser)
    add_length_arguments(parser)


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
    parser.add_argument(
        "--explain", action="store_true", help="show the features behind the ranker's scores"
    )


def load_summarizer(args: argparse.Namespace) -> "Summarizer":
    from regat_jax.summarizer import Summarizer

    return Summarizer.load(
        args.model,
        blocking=args.blocking,
        explain=args.explain,
        describe_images=args.describe_images,
    )


def run(args: argparse.Namespace) -> int:
    summarizer = load_summarizer(args)
    options = {key: getattr(args, key) for key in ("sentences", "words", "ratio", "images", "lang")}
    articles = read_articles(args.files, encoding=args.encoding, shard=args.shard)
    batch = Batch()
    analyses = batch.watch(
        result
        for burst in bursts(articles, args.files)
        for result in summarizer.analyse_many(burst, **options)
    )
    if args.format == "html":
        from regat_jax.render.card import render_cards

        return batch.write(piece.encode() for piece in render_cards(analyses))
    if args.format == "json":
        return batch.write(json_line(a if isinstance(a, Failure) else a.summary) for a in analyses)
    texts = (format_summary(a.summary) for a in analyses if not isinstance(a, Failure))
    return batch.write((("\n" if n else "") + text).encode() for n, text in enumerate(texts))
