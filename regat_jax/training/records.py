"""Encoded graphs in a TFDS data set of ArrayRecord files, written and read without TensorFlow."""

import contextlib
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds
from absl import logging
from tensorflow_datasets.core.dataset_builder import ShardBasedBuilder

# TFDS holds a shard in memory while it writes it. Its other builders hold a gigabyte, and then
# spill to disk through TensorFlow.
_SHARD_RECORDS = 2048


class RegatGraphs(ShardBasedBuilder):
    """One encoded graph an example, in the order of the articles."""

    VERSION = tfds.core.Version("1.0.0")
    records: Iterator[bytes]
    count: int

    def _info(self) -> tfds.core.DatasetInfo:
        features = tfds.features.FeaturesDict({"graph": np.bytes_})
        return tfds.core.DatasetInfo(builder=self, features=features, disable_shuffling=True)

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list[Callable[[], Any]]]:
        examples = enumerate({"graph": record} for record in self.records)
        # The last shard reads on to the end, so that the generator gets to finish.
        full = [lambda: islice(examples, _SHARD_RECORDS)] * ((self.count - 1) // _SHARD_RECORDS)
        return {"train": [*full, lambda: examples]}


def _builder(folder: Path) -> RegatGraphs:
    return RegatGraphs(data_dir=folder, file_format="array_record")


def is_written(folder: Path) -> bool:
    """TFDS gives its folder this name only once it is whole."""
    return (folder / "regat_graphs" / str(RegatGraphs.VERSION) / "dataset_info.json").exists()


def write_records(folder: Path, records: Iterator[bytes], count: int) -> None:
    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.ERROR)  # TFDS warns that a new data set does not exist yet
    tfds.disable_progress_bar()
    try:
        builder = _builder(folder)
        builder.records, builder.count = records, count
        with contextlib.redirect_stdout(io.StringIO()):
            offline = tfds.download.DownloadConfig(try_download_gcs=False)
            builder.download_and_prepare(download_config=offline)
    finally:
        logging.set_verbosity(verbosity)


def open_records(folder: Path) -> Callable[[Sequence[int]], list[bytes]]:
    source = _builder(folder).as_data_source(split="train")
    # One at a time, since a batched read starts a thread for each shard, and takes thrice as long.
    return lambda rows: [source[row]["graph"] for row in rows]
