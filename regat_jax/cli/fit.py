"""Fit the feature ranker's weights to the training articles of data folders."""

import argparse
from pathlib import Path

from regat_jax.cli.length import add_length_arguments
from regat_jax.errors import RegatError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", type=Path, metavar="DIR", help="holds train*.jsonl[.gz]"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the model folder to write"
    )
    parser.add_argument("--name", default="ranker", help="the scorer's name in results")
    parser.add_argument(
        "--vectors",
        metavar="FILE|MODEL",
        help="a fastText, word2vec or GloVe text file, or a captioner such as captioner-hi "
        "(default: TF-IDF)",
    )
    parser.add_argument(
        "--articles",
        type=int,
        default=1000,
        metavar="N",
        help="sample at most N articles of each folder (default: 1000)",
    )
    add_length_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from regat_jax.evaluation.markdown import markdown_table
    from regat_jax.export import MANIFEST, read_model, write_model
    from regat_jax.fitting import FOLDS, Fitting, read_table, read_training
    from regat_jax.ranker.scorer import KIND
    from regat_jax.selection import Budget

    budget = Budget(args.sentences, args.words, args.ratio, args.images)
    if args.articles < 2:
        raise RegatError(f"--articles must be 2 or more, not {args.articles}")
    if (args.out / MANIFEST).exists() and (kind := read_model(args.out).kind) != KIND:
        raise RegatError(f"{args.out} holds a {kind}, which would be lost: choose another --out")
    documents = read_training(args.folders, args.articles, args.lang)
    table = read_table(args.vectors, documents) if args.vectors and documents else None
    fitting = Fitting(documents, budget, table)
    scores = fitting.search()
    ranker = fitting.ranker(args.name, next(iter(scores)))
    write_model(args.out.resolve(), ranker.export())

    settings = [
        [f"penalty {s.penalty:g}" if s.penalty else "equal", str(s.blocking).lower(), f"{r2:.2f}"]
        for s, r2 in scores.items()
    ]
    weights = [
        [feature, f"{weight:.3f}", "rule" if feature in ranker.config.set_by_rule else "fitting"]
        for feature, weight in ranker.config.weights.items()
    ]
    print(f"{len(documents):,} articles in {min(FOLDS, len(documents))} folds, best first:\n")
    print(markdown_table(["Weights", "Blocking", "R-2"], settings), end="\n\n")
    print(markdown_table(["Feature", "Weight", "Set by"], weights), end="\n\n")
    print(f"Wrote {args.out}: pass it to regat summarize as --model.")
    return 0
