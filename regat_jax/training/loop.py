"""Train or resume, keep the best weights by validation, export them, and test them once."""

import math
import time
from contextlib import closing
from typing import Any

import jax
import numpy as np

from regat_jax.config import TrainConfig
from regat_jax.errors import RegatError
from regat_jax.export import MANIFEST, write_model
from regat_jax.training import hosts
from regat_jax.training.checkpoints import Checkpoints, Progress, not_finite
from regat_jax.training.interrupts import Stopped, StopRequest
from regat_jax.training.monitor import Monitor, say
from regat_jax.training.pipeline import step_inputs
from regat_jax.training.step import create_state, create_train_step, on_devices
from regat_jax.training.task import Shard, Task, Tree
from regat_jax.training.workdir import Workdir

_STEPS_BETWEEN_VOTES = 8  # how often several hosts agree on whether to save or stop


def train_and_evaluate(task: Task, config: TrainConfig, workdir: Workdir) -> dict[str, Any]:
    """Returns what it writes to `metrics.json`. A finished run does nothing again."""
    metrics = workdir.read("metrics.json") or {}
    tested = "test" in metrics and len(metrics["epochs"]) >= config.epochs
    if tested and (workdir.model / MANIFEST).exists():
        say(f"This run is finished after {len(metrics['epochs'])} epochs.")
        return metrics

    with closing(Checkpoints(workdir.checkpoints)) as checkpoints:
        run = _Run(task, config, workdir, checkpoints)
        run.train()
    if hosts.is_first():
        write_model(workdir.model, task.export(run.best))
    if not tested:
        metrics = {**run.metrics(), "test": evaluate(task, run.best, "test")}
        workdir.write("metrics.json", metrics)
        say(f"test, with epoch {metrics['best_epoch']}: {_in_words(metrics['test'])}")
    return metrics


def evaluate(task: Task, params: Tree, split: str) -> dict[str, float]:
    """Means over every example of the split, each scored by exactly one host."""
    sums = task.evaluate(params, split, Shard(jax.process_index(), jax.process_count()))
    totals = hosts.total(list(sums.values()))
    return {name: float(s / count) for name, (s, count) in zip(sums, totals, strict=True) if count}


def _in_words(metrics: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in metrics.items()) or "no test file"


class _Run:
    def __init__(
        self, task: Task, config: TrainConfig, workdir: Workdir, checkpoints: Checkpoints
    ) -> None:
        self.task, self.config, self.workdir, self.checkpoints = task, config, workdir, checkpoints
        params = jax.device_get(task.initial_params(jax.random.key(config.seed)))
        self.state, self.best = jax.device_get(create_state(params, config)), params
        self.progress = Progress()
        if restored := checkpoints.restore(self._arrays()):
            arrays, self.progress = restored
            self.state, self.best = arrays["state"], arrays["best"]
            say(f"Resuming after step {self.progress.step}.")
        self.constants = task.constants
        self.train_step = create_train_step(task, config)
        self.saved_at = time.monotonic()

    def train(self) -> None:
        progress, epochs = self.progress, self.config.epochs
        if progress.epoch >= epochs:
            return
        self.state, self.constants = on_devices((self.state, self.constants))
        plan = self.task.plan(progress.epoch)
        examples = sum(map(len, plan))
        done = examples * progress.epoch + sum(map(len, plan[: progress.batch]))
        monitor = Monitor(self.workdir, examples * epochs, done, progress.step)
        with closing(monitor), StopRequest() as stop:
            while progress.epoch < epochs:
                monitor.start_epoch(progress.epoch)
                self._train_epoch(monitor, stop)
                self._validate(monitor)
                self._save(stopping=bool(hosts.total(stop.signal)))
                self.workdir.write("metrics.json", self.metrics())

    def metrics(self) -> dict[str, Any]:
        progress = self.progress
        return {
            "data": self.task.report,
            "best_epoch": progress.best_epoch,
            "epochs": progress.history,
        }

    def _train_epoch(self, monitor: Monitor, stop: StopRequest) -> None:
        progress, config = self.progress, self.config
        plan = self.task.plan(progress.epoch)
        recent: list[dict[str, jax.Array]] = []
        for given in step_inputs(self.task, plan, progress.epoch, config, progress.batch):
            self.state, terms = self.train_step(self.state, self.constants, given)
            # Waiting for the step before this one keeps the devices busy and the queue short.
            jax.block_until_ready(recent[-1:])
            recent.append(terms)
            taken = plan[progress.batch : progress.batch + jax.device_count()]
            monitor.advance(sum(map(len, taken)))
            progress.step, progress.batch = progress.step + 1, progress.batch + len(taken)

            stopping = due = False
            if jax.process_count() == 1 or progress.step % _STEPS_BETWEEN_VOTES == 0:
                waited = time.monotonic() - self.saved_at
                stopping, due = hosts.total([stop.signal, waited >= config.checkpoint_seconds]) > 0
            if stopping or due or len(recent) == config.log_steps or progress.batch == len(plan):
                self._log(monitor, recent)
                recent = []
            if stopping or due:
                self._save(stopping)

    def _log(self, monitor: Monitor, recent: list[dict[str, jax.Array]]) -> None:
        fetched = jax.device_get(recent)
        means = {name: float(np.mean([terms[name] for terms in fetched])) for name in fetched[0]}
        if not math.isfinite(means["loss"]):
            raise RegatError(not_finite(self.progress.step))
        monitor.log("train", {**means, "articles_per_second": monitor.rate}, self.progress.step)

    def _validate(self, monitor: Monitor) -> None:
        progress, rate = self.progress, monitor.rate
        # A copy, since on a CPU the fetched arrays are the buffers that the next step overwrites.
        weights = jax.tree.map(np.array, self.state.weights_to_use)
        valid = evaluate(self.task, weights, "valid")
        progress.epoch, progress.batch = progress.epoch + 1, 0
        progress.history.append(
            {
                "epoch": progress.epoch,
                "step": progress.step,
                "articles_per_second": rate,
                "valid": valid,
            }
        )
        if progress.best_score is None or valid["score"] >= progress.best_score:
            self.best, progress.best_score, progress.best_epoch = (
                weights,
                valid["score"],
                progress.epoch,
            )
        monitor.log("valid", valid, progress.step)
        say(f"epoch {progress.epoch}, valid: {_in_words(valid)}")

    def _save(self, stopping: bool) -> None:
        self.checkpoints.save(self._arrays(), self.progress)
        self.saved_at = time.monotonic()
        if stopping:
            raise Stopped(f"Saved after step {self.progress.step}. The same command resumes.")

    def _arrays(self) -> Tree:
        return {"state": self.state, "best": self.best}
