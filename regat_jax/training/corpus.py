"""The articles of one or more data folders, by split."""

import hashlib
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from regat_jax.config import DataConfig
from regat_jax.errors import RegatError
from regat_jax.features import FOLDER, FeatureStore
from regat_jax.readers.corpus import Record, read_records, split_files
from regat_jax.text.document import Document, parse
from regat_jax.training.locations import is_remote, local_stand_in, locate, lock_in

SPLITS = ("train", "valid", "test")


class DataFolder:
    def __init__(self, name: str, config: DataConfig) -> None:
        self.path = locate(name) if is_remote(name) else Path(name).expanduser()
        self.name = locate(name).name
        self.teasers = self.name in config.teasers
        self._valid_share = config.valid_share
        self.files = {split: split_files(self.path, split) for split in SPLITS}
        if not self.files["train"]:
            maker = (
                f"Make it with `python -m {config.converter}`, or name"
                if config.converter
                else "Name"
            )
            raise RegatError(
                f"there is no train*.jsonl[.gz] in {name}.\n"
                f"{maker} a folder of articles with --data: see docs/training.md."
            )

    def records(self, split: str) -> Iterator[Record]:
        if self.files["valid"] or split == "test":
            return self._read(split)
        wanted = split == "valid"
        return (r for i, r in enumerate(self._read("train")) if (i in self._held_out) == wanted)

    def features(self, backbone: str | None = None) -> FeatureStore | None:
        stored = self.path / FOLDER
        if not stored.exists():
            return None
        if not is_remote(stored):
            return FeatureStore.open(self.path, backbone)
        copy = local_stand_in(self.path) / FOLDER
        with lock_in(copy):
            for file in [*stored.glob("*.npy"), stored / "index.json"]:
                # An array is named by its content, so one that is here is current.
                if file.suffix == ".json" or not (copy / file.name).exists():
                    with file.open("rb") as source, (copy / "partial").open("wb") as target:
                        shutil.copyfileobj(source, target)
                    (copy / "partial").replace(copy / file.name)
        return FeatureStore.open(copy.parent, backbone)

    @cached_property
    def checksums(self) -> dict[str, list[str]]:
        return {split: [checksum(file) for file in files] for split, files in self.files.items()}

    @cached_property
    def _held_out(self) -> frozenset[int]:
        """The same articles for every training seed, so that runs can be compared."""
        count = sum(1 for _ in self._read("train"))
        if count < 2:
            raise RegatError(f"{self.path} has no valid file, and too few articles to hold one out")
        size = min(max(round(count * self._valid_share), 1), count - 1)
        return frozenset(np.random.default_rng(0).choice(count, size, replace=False).tolist())

    def _read(self, split: str) -> Iterator[Record]:
        return (record for file in self.files[split] for record in read_records(file))


def checksum(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def read_document(record: Record) -> Document:
    """A record that can be trained on or scored, or an error with its file, line and field."""
    article, where = record.article(), f"{record.file}:{record.line}"
    try:
        document = parse(article)
    except RegatError as error:
        raise RegatError(f"{where}: {error}") from error
    if not document.reference_words:
        raise RegatError(f"{where}: `summary` is missing or has no words")
    return document
