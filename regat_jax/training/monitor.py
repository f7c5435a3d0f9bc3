"""What a person watches during a run: the progress bar and TensorBoard."""

import time
from collections.abc import Mapping

from tensorboardX import SummaryWriter
from tqdm import tqdm

from regat_jax.training import hosts
from regat_jax.training.workdir import Workdir


def say(message: str) -> None:
    if hosts.is_first():
        tqdm.write(message)


class Monitor:
    def __init__(self, workdir: Workdir, examples: int, done: int, step: int) -> None:
        hidden = not hosts.is_first()
        self._bar = tqdm(
            total=examples,
            initial=done,
            unit=" articles",
            disable=hidden,
            mininterval=1,
        )
        # Points logged after the checkpoint that the run resumes from are dropped.
        self._writer = SummaryWriter(
            str(workdir.path / "tensorboard"), purge_step=step + 1, write_to_disk=not hidden
        )
        self.start_epoch(0)

    def start_epoch(self, epoch: int) -> None:
        self._bar.set_description(f"epoch {epoch + 1}", refresh=False)
        self._started, self._examples = time.perf_counter(), 0

    def advance(self, examples: int) -> None:
        self._bar.update(examples)
        self._examples += examples

    @property
    def rate(self) -> float:
        """Examples a second in this epoch."""
        return self._examples / (time.perf_counter() - self._started)

    def log(self, section: str, values: Mapping[str, float], step: int) -> None:
        for name, value in values.items():
            self._writer.add_scalar(f"{section}/{name}", value, step)
        if "loss" in values:
            self._bar.set_postfix(loss=f"{values['loss']:.3f}", refresh=False)

    def close(self) -> None:
        self._bar.close()
        self._writer.close()
