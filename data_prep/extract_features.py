"""Extract a vector for every picture of a data folder, into its features/."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from regat_jax import vision
from regat_jax.cli import exit_status
from regat_jax.errors import RegatError
from regat_jax.readers import corpus


def picture_paths(folder: Path) -> Iterator[str]:
    for file in corpus.split_files(folder, ""):
        for record in corpus.read_records(file):
            yield from (image.path for image in record.article().images if image.path)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m data_prep.extract_features", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of .jsonl or .jsonl.gz articles")
    parser.add_argument(
        "--backbone", default=vision.DEFAULT_BACKBONE, help="a timm name (default: %(default)s)"
    )
    parser.add_argument("--weights", type=Path, help="a local file of that backbone's weights")
    parser.add_argument(
        "--bfloat16", action="store_true", help="faster on hardware that has it, and less exact"
    )
    parser.add_argument("--batch-size", type=int, help="default: 4 on a CPU, else 64")
    parser.add_argument("--cache", type=Path, help="default: DATA/features/cache.sqlite")
    args = parser.parse_args(argv)
    if args.batch_size is not None and args.batch_size < 1:
        parser.error("--batch-size must be 1 or more")

    if not corpus.split_files(args.data, ""):
        raise RegatError(f"{args.data} is not a folder with .jsonl or .jsonl.gz files")
    paths = list(dict.fromkeys(picture_paths(args.data)))
    if not any((args.data / path).is_file() for path in paths):
        example = f", such as {args.data / paths[0]}" if paths else ""
        raise RegatError(f"the articles name {len(paths):,} picture files{example}; none is there")

    name = vision.register_weights(args.backbone, args.weights) if args.weights else args.backbone
    backbone = vision.Backbone(name, args.bfloat16)
    backbone.batch_size = args.batch_size or backbone.batch_size
    result = vision.extract_features(args.data, paths, backbone, args.cache)

    counts = Counter(error.kind for error in result.failed.values())
    failures = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("missing", "corrupt", "enormous"))
    print(
        f"{len(paths):,} pictures, {backbone.name}: "
        f"{result.extracted:,} extracted, {result.cached:,} cached, {failures}"
    )
    if len(result.failed) == len(paths):
        raise RegatError("no picture could be read, so no features were written")


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
