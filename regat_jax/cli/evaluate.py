"""Score models against reference summaries, beside Lead, TextRank, random and the oracle."""

import argparse

import msgspec

from regat_jax.cli.batch import Batch, add_input_arguments
from regat_jax.cli.length import add_length_arguments
from regat_jax.errors import RegatError
from regat_jax.readers import read_articles


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--format", choices=("markdown", "json"), default="markdown", help="default: markdown"
    )
    parser.add_argument(
        "--model",
        action="append",
        metavar="NAME|DIR",
        help="as for summarize; repeat it to compare models (default: by language)",
    )
    parser.add_argument("--no-blocking", action="store_true", help="turn trigram blocking off")
    parser.add_argument("--no-stemming", action="store_true", help="match words as they are spelt")
    parser.add_argument("--seed", type=int, default=0, help="of the bootstrap (default: 0)")
    add_length_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from regat_jax.evaluation.report import Evaluation
    from regat_jax.selection import Budget
    from regat_jax.summarizer import Summarizer

    if args.seed < 0:
        raise RegatError(f"--seed must be 0 or more, not {args.seed}")
    budget = Budget(args.sentences, args.words, args.ratio, args.images)
    models = {
        model or "default": Summarizer.load(model, blocking=False if args.no_blocking else None)
        for model in args.model or [None]
    }
    articles = read_articles(args.files, encoding=args.encoding, shard=args.shard)
    evaluation = Evaluation(articles, models, budget, lang=args.lang, stemming=not args.no_stemming)
    report = evaluation.report(args.seed)
    batch = Batch()
    list(batch.watch(report.failures))
    output = msgspec.json.encode(report) if args.format == "json" else report.markdown().encode()
    return batch.write([output + b"\n"])
