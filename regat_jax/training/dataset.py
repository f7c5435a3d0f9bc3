"""Training graphs, built once into a TFDS data set that is named by all that went into it."""

import hashlib
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from tqdm import tqdm

from regat_jax import config as configs
from regat_jax.config import Config
from regat_jax.features import FeatureStore
from regat_jax.graph.build import GraphSettings
from regat_jax.graph.storage import decode_graph
from regat_jax.graph.types import Graph
from regat_jax.graph.vocabulary import Vocabulary
from regat_jax.model.weights import TrainedNetwork
from regat_jax.training.corpus import SPLITS, DataFolder, checksum
from regat_jax.training.examples import ExampleBuilder, chunks, count_words
from regat_jax.training.locations import lock_in
from regat_jax.training.records import is_written, open_records, write_records
from regat_jax.training.word_table import CorpusCounts, build_word_table
from regat_jax.training.workers import map_on_all_cores

# Raise this when the same articles and settings would give other graphs.
FORMAT_VERSION = 1
_NOT_IN_GRAPHS = ("folders", "converter", "valid_articles", "vectors", "teasers")


class PreparedData:
    """Opens the data set for these inputs under `root`, and builds it first if need be."""

    def __init__(
        self,
        root: Path,
        config: Config,
        folders: Sequence[DataFolder],
        stores: Sequence[FeatureStore | None],
        settings: GraphSettings,
        start: TrainedNetwork | None = None,
    ) -> None:
        self.identity = data_identity(config, folders, stores, start)
        graph_settings = {
            k: v for k, v in configs.to_dict(config.data).items() if k not in _NOT_IN_GRAPHS
        }
        word_settings = (config.model.word_dim, config.model.learn_vectors)
        key = _fingerprint(FORMAT_VERSION, self.identity, graph_settings, word_settings, settings)
        self.folder = root / key
        with lock_in(root):  # hosts and runs that share the folder take turns
            if not is_written(self.folder):
                self._prepare(config, folders, stores, settings, start)

        arrays = safetensors.numpy.load((self.folder / "arrays.safetensors").read_bytes())
        notes = msgspec.json.decode((self.folder / "notes.json").read_bytes())
        self.sizes, self.vectors = arrays["sizes"], arrays["vectors"]
        self.vocabulary = Vocabulary(notes["forms"], arrays["statistics"])
        self.report: dict[str, Any] = notes["report"]
        self.identity["the vocabulary"] = _fingerprint(self.vocabulary.forms)
        self._read = open_records(self.folder)

    def graphs(self, rows: Sequence[int]) -> list[Graph]:
        return list(map(decode_graph, self._read(rows)))

    def _prepare(
        self,
        config: Config,
        folders: Sequence[DataFolder],
        stores: Sequence[FeatureStore | None],
        settings: GraphSettings,
        start: TrainedNetwork | None,
    ) -> None:
        began = time.perf_counter()
        with tqdm(desc="checking", unit=" articles", mininterval=1) as bar:
            checked = map_on_all_cores(count_words, chunks(folders, SPLITS))
            counts = CorpusCounts(chunk for chunk in checked if bar.update(chunk.records) or True)
        if start is None:
            vocabulary, vectors = build_word_table(counts, config)
        else:
            vocabulary, vectors = start.vocabulary, start.arrays["vectors"]
        teasers = [folder.teasers for folder in folders]
        build = ExampleBuilder(config.data, settings, vocabulary, stores, teasers)

        def records() -> Iterator[bytes]:
            sizes, notes = [], Counter[str]()
            with tqdm(
                desc="building graphs",
                total=counts.records["train"],
                unit=" articles",
                mininterval=1,
            ) as bar:
                for examples in map_on_all_cores(build, chunks(folders, ["train"])):
                    sizes.append(np.array([example.size for example in examples], np.int32))
                    for example in examples:
                        notes.update({name: int(n) for name, n in example.notes.items()})
                        yield example.record
                    bar.update(len(examples))
            # Written before TFDS puts its folder in place, which marks the whole as complete.
            arrays = {
                "sizes": np.concatenate(sizes),
                "vectors": vectors,
                "statistics": vocabulary.statistics,
            }
            (self.folder / "arrays.safetensors").write_bytes(safetensors.numpy.save(arrays))
            report = {f"{split} articles": counts.records[split] for split in SPLITS}
            report |= {"vocabulary": len(vocabulary), **notes}
            (self.folder / "notes.json").write_bytes(
                msgspec.json.encode({"forms": vocabulary.forms, "report": report})
            )

        if self.folder.exists():
            shutil.rmtree(self.folder)  # what a killed run left
        self.folder.mkdir(parents=True)
        write_records(self.folder, records(), counts.records["train"])
        rate = counts.records["train"] / (time.perf_counter() - began)
        tqdm.write(
            f"Prepared {counts.records['train']:,} training articles at {rate:,.0f} a second."
        )


def data_identity(
    config: Config,
    folders: Sequence[DataFolder],
    stores: Sequence[FeatureStore | None],
    start: TrainedNetwork | None,
) -> dict[str, str]:
    """By content, so that moving a folder changes nothing and editing a file does."""
    vectors = config.data.vectors if start is None else ""
    return {
        "the data set": _fingerprint([(folder.checksums, folder.teasers) for folder in folders]),
        "the picture features": _fingerprint(
            [getattr(store, "fingerprint", None) for store in stores]
        ),
        "the word vectors": vectors and checksum(Path(vectors).expanduser())[:16],
        "the model to start from": _model_fingerprint(start) if start else "",
    }


def _model_fingerprint(network: TrainedNetwork) -> str:
    exported = network.to_export("float32")
    return _fingerprint(exported.vocabulary, {n: w.tobytes() for n, w in exported.weights.items()})


def _fingerprint(*parts: Any) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="sorted")).hexdigest()[:16]
