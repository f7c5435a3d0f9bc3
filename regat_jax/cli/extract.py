"""Print the articles that files or saved pages hold, as JSON Lines."""

import argparse

from regat_jax.article import Article
from regat_jax.cli.batch import Batch, add_input_arguments
from regat_jax.readers import read_articles
from regat_jax.render.lines import json_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)


def run(args: argparse.Namespace) -> int:
    batch = Batch()
    items = batch.watch(read_articles(args.files, encoding=args.encoding, shard=args.shard))
    return batch.write(json_line(i.to_dict() if isinstance(i, Article) else i) for i in items)
