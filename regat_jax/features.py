"""A data folder's `features/`: one vector for each picture path, as in docs/pictures.md."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock
from jaxtyping import Float, UInt64

from regat_jax.errors import RegatError

FORMAT_VERSION = 1
FOLDER = "features"


@dataclass(frozen=True)
class _Index:
    version: int
    backbone: str = ""
    fingerprint: str = ""


class FeatureStore:
    """Memory-mapped, so that opening it costs the same for any number of pictures."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            index = msgspec.json.decode((folder / "index.json").read_bytes(), type=_Index)
            if index.version != FORMAT_VERSION:
                raise ValueError(f"format version {index.version}, not {FORMAT_VERSION}")
            self._keys, self._vectors = (
                np.load(folder / f"{name}-{index.fingerprint}.npy", mmap_mode="r")
                for name in ("keys", "vectors")
            )
        except (OSError, EOFError, ValueError, msgspec.DecodeError) as error:
            raise RegatError(
                f"{folder} is unfinished or damaged ({error}): "
                f"run python -m data_prep.extract_features {folder.parent}"
            ) from error
        self.backbone: str = index.backbone
        self.fingerprint: str = index.fingerprint
        self.dim: int = self._vectors.shape[1]

    @classmethod
    def open(cls, data_folder: Path, backbone: str | None = None) -> "FeatureStore | None":
        """None if the folder has no features. Given a `backbone`, refuses any other's."""
        folder = Path(data_folder) / FOLDER
        if not folder.is_dir():
            return None
        store = cls(folder)
        if backbone is not None and store.backbone != backbone:
            raise RegatError(
                f"{folder} holds features from {store.backbone}, and the model needs {backbone}: "
                f"run python -m data_prep.extract_features {data_folder} --backbone {backbone}"
            )
        return store

    def get(self, path: str) -> Float[np.ndarray, "dim"] | None:
        """The vector of the picture that articles call `path`."""
        key = _key(path)
        row = np.searchsorted(self._keys, key)
        if row == len(self) or self._keys[row] != key:
            return None
        return np.array(self._vectors[row])

    def __len__(self) -> int:
        return len(self._keys)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process maps the files again; pickling would copy every vector.
        return FeatureStore, (self.folder,)


def write_features(data_folder: Path, backbone: str, vectors: Mapping[str, np.ndarray]) -> None:
    """Replaces the folder's features, in one step. `vectors` is read an item at a time."""
    if not vectors:
        raise RegatError(f"{data_folder}: there are no picture features to write")
    folder = Path(data_folder) / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    paths = sorted(vectors, key=_key)
    keys: UInt64[np.ndarray, "pictures"] = np.array([_key(path) for path in paths])
    dim = np.size(vectors[paths[0]])
    digest = hashlib.sha256(backbone.encode() + keys.tobytes())

    with FileLock(folder / ".lock"):
        with (folder / "vectors.partial").open("wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(paths), dim)}
            np.lib.format.write_array_header_1_0(file, header)
            for path in paths:
                vector = np.asarray(vectors[path], "<f4")
                if vector.shape != (dim,) or not np.isfinite(vector).all():
                    raise RegatError(f"{path}: its features are not {dim} finite numbers in a row")
                file.write(row := vector.tobytes())
                digest.update(row)
        with (folder / "keys.partial").open("wb") as file:
            np.save(file, keys)
        index = _Index(FORMAT_VERSION, backbone, digest.hexdigest()[:16])
        (folder / "index.partial").write_bytes(msgspec.json.encode(index))

        # The index names the arrays and goes last, so a reader never sees a mix of old and new.
        for name in ("keys", "vectors"):
            (folder / f"{name}.partial").replace(folder / f"{name}-{index.fingerprint}.npy")
        (folder / "index.partial").replace(folder / "index.json")
        for name in ("keys", "vectors"):
            for array in folder.glob(f"{name}-{'[0-9a-f]' * 16}.npy"):
                if index.fingerprint not in array.name:
                    array.unlink()


def _key(path: str) -> np.uint64:
    """Among ten million paths, the chance that any two share a key is 3 in a million."""
    digest = hashlib.blake2b(os.fsencode(path), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))
