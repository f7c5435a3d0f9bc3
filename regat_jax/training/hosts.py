"""Several hosts as one run. With one host, none of this touches the network."""

from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils

from regat_jax.errors import RegatError


def connect(coordinator: str | None, processes: int | None, process_id: int | None) -> None:
    """Joins the other hosts. With no arguments, JAX asks Slurm or Cloud TPU who they are."""
    given = [value is not None for value in (coordinator, processes, process_id)]
    if not any(given):
        jax.distributed.initialize()
    elif all(given):
        # JAX would otherwise listen on every interface, and probe for a cluster.
        jax.distributed.initialize(
            coordinator,
            processes,
            process_id,
            coordinator_bind_address=coordinator,
            cluster_detection_method="deactivate",
        )
    else:
        raise RegatError("give --coordinator, --processes and --process_id together")


def is_first() -> bool:
    """Only the first host writes and prints."""
    return bool(jax.process_index() == 0)


def wait_for_all(name: str) -> None:
    if jax.process_count() > 1:
        multihost_utils.sync_global_devices(name)


def total(values: Any) -> np.ndarray:
    """The sum of an array over the hosts."""
    if jax.process_count() == 1:
        return np.asarray(values)
    gathered = multihost_utils.process_allgather(np.asarray(values, np.float32))
    return np.asarray(gathered, np.float64).sum(0)
