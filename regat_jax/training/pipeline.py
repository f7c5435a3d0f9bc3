"""This host's share of each step, read ahead of the devices."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import grain
import jax
import numpy as np

from regat_jax.config import TrainConfig
from regat_jax.training.step import StepInput
from regat_jax.training.task import Task

_READ_AHEAD = 4


def step_inputs(
    task: Task, plan: Sequence[Sequence[int]], epoch: int, config: TrainConfig, start: int
) -> Iterator[StepInput]:
    """A step takes the plan's next batch for each device of each host, from batch `start` on.

    Every host follows the same plan, so all take the same number of steps. In the last one, some
    devices may get an empty batch.
    """
    local = jax.local_device_count()
    offset = jax.process_index() * local

    def read(first: int) -> StepInput:
        progress = np.float32((epoch + first / len(plan)) / config.epochs)
        shares = [
            StepInput(
                task.batch(plan[number] if number < len(plan) else ()),
                np.array([config.seed, epoch, number], np.int32),  # type: ignore[arg-type]
                progress,  # type: ignore[arg-type]
            )
            for number in range(first + offset, first + offset + local)
        ]
        stacked: StepInput = jax.tree.map(lambda *rows: np.stack(rows), *shares)
        return stacked

    if start >= len(plan):
        return
    steps = grain.MapDataset.range(start, len(plan), jax.device_count()).map(read)
    options = grain.ReadOptions(
        num_threads=min(local, _READ_AHEAD), prefetch_buffer_size=_READ_AHEAD
    )
    with closing(iter(steps.to_iter_dataset(options))) as inputs:
        yield from inputs
