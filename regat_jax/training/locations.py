"""Folders that may be local or in a `gs://` bucket."""

import hashlib
from pathlib import Path
from typing import cast

import filelock
import platformdirs
from etils import epath

from regat_jax.errors import import_extra


def is_remote(name: object) -> bool:
    return "://" in str(name)


def locate(name: str | Path) -> Path:
    """An absolute path, as Orbax needs. In a bucket it is an `epath.Path`, which acts as one."""
    if not is_remote(name):
        return Path(name).expanduser().resolve()
    import_extra("gcsfs", "gcs")
    return cast(Path, epath.Path(name))


def local_stand_in(remote: Path) -> Path:
    """A folder in the user's cache, for what must be memory-mapped or read at random."""
    name = hashlib.sha256(str(remote).encode()).hexdigest()[:16]
    return platformdirs.user_cache_path("regat_jax") / "buckets" / name


def lock_in(folder: Path) -> filelock.BaseFileLock:
    """A lock on a local folder, which dies with its process."""
    folder.mkdir(parents=True, exist_ok=True)
    return filelock.FileLock(folder / ".lock")
