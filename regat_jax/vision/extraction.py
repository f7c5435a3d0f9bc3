"""Every picture of a data folder to its `features/`, through a cache keyed by content."""

import hashlib
import os
import sqlite3
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from regat_jax import features
from regat_jax.errors import RegatError
from regat_jax.vision.backbone import Backbone
from regat_jax.vision.pictures import MAX_BYTES, PictureError, open_picture, read_picture

GROUP = 32  # pictures decoded, and committed to the cache, at a time


@dataclass
class Extraction:
    """What became of each picture path."""

    extracted: int = 0
    cached: int = 0
    failed: dict[str, PictureError] = field(default_factory=dict)


class _Cache(Mapping[str, np.ndarray]):
    """Vectors on disk by content, read as a mapping from the paths seen in this run."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self.key_of_path: dict[str, bytes] = {}
        self._db = sqlite3.connect(file, timeout=60)
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS vectors_v1 (key BLOB PRIMARY KEY, vector BLOB)"
        )

    def has(self, key: bytes) -> bool:
        return bool(self._db.execute("SELECT 1 FROM vectors_v1 WHERE key = ?", (key,)).fetchone())

    def add(self, keys: Sequence[bytes], vectors: np.ndarray) -> None:
        with self._db:
            rows = zip(keys, (vector.astype("<f4").tobytes() for vector in vectors), strict=True)
            self._db.executemany("INSERT OR REPLACE INTO vectors_v1 VALUES (?, ?)", rows)

    def close(self) -> None:
        self._db.close()

    def __getitem__(self, path: str) -> np.ndarray:
        query = "SELECT vector FROM vectors_v1 WHERE key = ?"
        return np.frombuffer(
            self._db.execute(query, (self.key_of_path[path],)).fetchone()[0], "<f4"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.key_of_path)

    def __len__(self) -> int:
        return len(self.key_of_path)


def extract_features(
    data_folder: Path,
    paths: Sequence[str],
    backbone: Backbone,
    cache_file: Path | None = None,
) -> Extraction:
    """Writes `data_folder/features`, unless no picture could be read. Resumes after a kill."""
    cache_file = cache_file or data_folder / features.FOLDER / "cache.sqlite"
    try:
        with closing(_Cache(cache_file)) as cache:
            result = _fill(cache, data_folder, list(dict.fromkeys(paths)), backbone)
            if cache:
                features.write_features(data_folder, backbone.name, cache)
            return result
    except sqlite3.Error as error:
        raise RegatError(f"{cache_file}: {error}; this cache is safe to delete") from error


def _fill(cache: _Cache, folder: Path, paths: Sequence[str], backbone: Backbone) -> Extraction:
    result = Extraction()
    size = max(GROUP, backbone.batch_size)
    salt = f"{backbone.name} {backbone.dtype}\n".encode()

    def fail(path: str, error: PictureError) -> None:
        result.failed[path] = error
        cache.key_of_path.pop(path, None)
        tqdm.write(f"{folder / path}: {error}", file=sys.stderr)

    def uncached() -> Iterator[dict[str, bytes]]:
        """Batches of file contents by path."""
        batch = {}
        for path in progress:
            try:
                content = read_picture(folder / path)
            except PictureError as error:
                fail(path, error)
                continue
            cache.key_of_path[path] = key = hashlib.sha256(salt + content).digest()
            if cache.has(key):
                result.cached += 1
            else:
                batch[path] = content
            if len(batch) == size or sum(map(len, batch.values())) > MAX_BYTES:
                yield batch
                batch = {}
        yield batch

    def decode(content: bytes) -> np.ndarray | PictureError:
        try:
            return backbone.crop(open_picture(content, at_least=2 * backbone.side))
        except PictureError as error:
            return error

    def embed(decoded: Mapping[str, np.ndarray | PictureError]) -> None:
        crops = {}
        for path, crop in decoded.items():
            if isinstance(crop, PictureError):
                fail(path, crop)
            else:
                crops[path] = crop
        if crops:
            cache.add([cache.key_of_path[path] for path in crops], backbone(list(crops.values())))
            result.extracted += len(crops)

    with (
        tqdm(paths, unit=" pictures", disable=None) as progress,
        ThreadPoolExecutor(min(os.cpu_count() or 1, 16)) as pool,
    ):
        ready: dict[str, np.ndarray | PictureError] = {}
        for batch in uncached():
            # An accelerator works on one batch while the cores decode the next. On a CPU
            # the two would fight for the same cores, so they take turns.
            crops = pool.map(decode, batch.values())
            if backbone.device == "cpu":
                crops = iter(list(crops))
            embed(ready)
            ready = dict(zip(batch, crops, strict=True))
        embed(ready)
    return result
