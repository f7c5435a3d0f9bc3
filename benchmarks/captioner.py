"""BLEU of trained captioners, with the right pictures and with shuffled ones.

python -m benchmarks.captioner MODEL=DATA_FOLDER... [--split valid]
"""

import argparse
from pathlib import Path

import numpy as np

from regat_jax.captioning.captioner import Captioner
from regat_jax.captioning.words import bleu
from regat_jax.evaluation.markdown import markdown_table
from regat_jax.features import FeatureStore
from regat_jax.readers.corpus import read_records, split_files
from regat_jax.training.captioner_task import read_photo

SHUFFLES = 3


def scores(captioner: Captioner, folder: Path, split: str) -> list[str]:
    store = FeatureStore.open(folder, captioner.description.backbone)
    assert store is not None
    records = (record for file in split_files(folder, split) for record in read_records(file))
    photos = list(filter(None, (read_photo(record, store) for record in records)))
    captions = list(map(str, captioner.caption([photo.features for photo in photos])))
    references = [photo.captions for photo in photos]
    # A caption depends on its picture alone, so shuffling the captions shuffles the pictures.
    rng = np.random.default_rng(0)
    shuffled = [bleu(rng.permutation(captions).tolist(), references) for _ in range(SHUFFLES)]
    chance = [np.mean([run[name] for run in shuffled]) for name in ("bleu1", "bleu4")]
    figures = [*bleu(captions, references).values(), *chance]
    return [f"{split} ({len(photos):,})", *(f"{figure:.3f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="MODEL=DATA_FOLDER")
    parser.add_argument("--split", action="append", help="default: test, and human if it is there")
    args = parser.parse_args()
    rows = []
    for model, _, folder in (pair.partition("=") for pair in args.pairs):
        captioner = Captioner.load(model)
        described = captioner.description
        rows += [
            [
                described.backbone,
                str(described.model.units),
                *scores(captioner, Path(folder), split),
            ]
            for split in args.split or ("test", "human")
            if split_files(Path(folder), split)
        ]
    header = ["Backbone", "Units", "Photos", "B1", "B2", "B3", "B4", "Shuffled B1", "Shuffled B4"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
