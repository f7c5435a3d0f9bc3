"""Orbax checkpoints that are verified when read, on any number of devices."""

import hashlib
import time
from dataclasses import dataclass, field
from logging import LogRecord
from pathlib import Path
from typing import Any

import jax
import msgspec
import numpy as np
import orbax.checkpoint as ocp
from absl import logging

from regat_jax.errors import RegatError
from regat_jax.model.weights import as_arrays
from regat_jax.training import hosts
from regat_jax.training.task import Tree

_KEPT = 2


@dataclass
class Progress:
    """Where the run stands. With the seed, it is also the whole random state."""

    step: int = 0
    epoch: int = 0
    batch: int = 0  # device batches of this epoch's plan that are done
    best_score: float | None = None
    best_epoch: int | None = None
    history: list[dict[str, Any]] = field(default_factory=list)


def has_checkpoints(folder: Path) -> bool:
    return folder.exists() and any(entry.name.isdigit() for entry in folder.iterdir())


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        options = ocp.CheckpointManagerOptions(
            max_to_keep=_KEPT, enable_async_checkpointing=False, cleanup_tmp_directories=True
        )
        self._manager = ocp.CheckpointManager(folder, options=options)

    def save(self, arrays: Tree, progress: Progress) -> None:
        """Returns once the checkpoint is whole. Refuses weights that are not finite."""
        named = _named(jax.device_get(arrays))
        if not all(np.isfinite(array).all() for array in named.values()):
            raise RegatError(not_finite(progress.step))
        record = msgspec.to_builtins(progress)
        args = ocp.args.Composite(
            arrays=ocp.args.StandardSave(named),
            progress=ocp.args.JsonSave({**record, "sha256": _checksum(named, record)}),
        )
        logging.get_absl_logger().addFilter(_has_no_traceback)
        try:
            # The number rises with each step and with each evaluation, as Orbax requires.
            self._manager.save(progress.step + progress.epoch, args=args)
        except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError
            cause = str(error).partition(" [")[0]
            raise RegatError(
                f"could not write a checkpoint in {self._folder}; the last one is intact: {cause}"
            ) from error
        finally:
            logging.get_absl_logger().removeFilter(_has_no_traceback)

    def restore(self, like: Tree) -> tuple[Tree, Progress] | None:
        """The newest whole checkpoint. Damaged ones after it are renamed, not deleted."""
        damaged = []
        for number in sorted(self._manager.all_steps(), reverse=True):
            try:
                restored = self._read(number, like)
            except Exception as error:  # Orbax raises a bare Exception for a truncated file
                cause = str(error).partition("\n")[0][:200]
                logging.warning("Checkpoint %s is damaged: %s", self._folder / str(number), cause)
                damaged.append(number)
                continue
            self._set_aside(damaged)
            return restored
        if damaged:
            raise RegatError(f"every checkpoint in {self._folder} is damaged: use a new --workdir")
        return None

    def close(self) -> None:
        self._manager.close()

    def _read(self, number: int, like: Tree) -> tuple[Tree, Progress]:
        wanted = _named(jax.device_get(like))
        args = ocp.args.Composite(
            arrays=ocp.args.StandardRestore(wanted), progress=ocp.args.JsonRestore()
        )
        restored = self._manager.restore(number, args=args)
        record = dict(restored["progress"])
        if record.pop("sha256") != _checksum(restored["arrays"], record):
            raise ValueError("its checksum is not the one saved")
        arrays = jax.tree.unflatten(jax.tree.structure(like), map(restored["arrays"].get, wanted))
        return arrays, msgspec.convert(record, Progress)

    def _set_aside(self, numbers: list[int]) -> None:
        if not numbers:
            return
        hosts.wait_for_all("checkpoints read")
        for number in numbers if hosts.is_first() else ():
            aside = self._folder.parent / f"damaged-checkpoint-{number}-{int(time.time())}"
            (self._folder / str(number)).rename(aside)
        hosts.wait_for_all("checkpoints set aside")
        self._manager.reload()


def _has_no_traceback(record: LogRecord) -> bool:
    """Each of Orbax's threads logs the error that the save then raises."""
    return not record.exc_info


def not_finite(step: int) -> str:
    return (
        f"the loss is not finite by step {step}, and no checkpoint was replaced: "
        "try a lower config.train.learning_rate"
    )


def _named(arrays: Tree) -> dict[str, np.ndarray]:
    return {name: np.asarray(array) for name, array in as_arrays(arrays, "-").items()}


def _checksum(named: dict[str, np.ndarray], record: dict[str, Any]) -> str:
    digest = hashlib.sha256(msgspec.json.encode(record, order="sorted"))
    for name in sorted(named):
        digest.update(np.asarray(named[name]).tobytes())
    return digest.hexdigest()
