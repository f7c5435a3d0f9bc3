"""One training command from start to finish."""

import runpy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from regat_jax import config as configs
from regat_jax.captioning.config import CaptionerConfig
from regat_jax.compilation import cache_compiled_programs
from regat_jax.config import Config
from regat_jax.errors import RegatError
from regat_jax.export import read_model
from regat_jax.model.weights import KIND, TrainedNetwork, as_tree
from regat_jax.presets import NEWS
from regat_jax.render.terminal import format_summary
from regat_jax.shipped import find_model
from regat_jax.training import hosts
from regat_jax.training.captioner_task import CaptionerTask
from regat_jax.training.locations import is_remote, locate
from regat_jax.training.loop import train_and_evaluate
from regat_jax.training.monitor import say
from regat_jax.training.regat_task import RegatTask, check_inputs
from regat_jax.training.task import Task
from regat_jax.training.workdir import Workdir

# Settings that a resumed run may change. Its inputs are compared by content instead of by name.
_FREE = frozenset(
    """name show_example data.folders data.converter data.vectors data.teasers train.epochs
    train.checkpoint_seconds train.log_steps""".split()
)
_FINE_TUNING = {"train.learning_rate": 5e-4, "train.epochs": 3}


@dataclass(frozen=True)
class Job:
    config_file: Path | None
    changes: Mapping[str, Any]
    workdir: str | None = None
    prepared: str | None = None
    init_from: str | None = None


def run_job(job: Job) -> dict[str, Any]:
    start = _starting_network(job.init_from) if job.init_from else None
    config = _resolve_config(job, start)
    if isinstance(config, Config):
        check_inputs(config, start)
    cache_compiled_programs()
    workdir = Workdir(job.workdir or f"runs/{config.name}")
    plain = configs.to_dict(config)
    settings = {f"config.{k}": v for k, v in configs.flatten(plain).items() if k not in _FREE}
    with workdir.claimed():
        workdir.check(settings)
        task = _create_task(config, job, workdir, start)
        workdir.record({**settings, **task.identity})
        workdir.write("config.json", plain)
        say(", ".join(f"{name}: {count:,}" for name, count in task.report.items()))
        metrics = train_and_evaluate(task, config.train, workdir)
    say(f"The model is in {workdir.model}")
    if isinstance(task, RegatTask) and config.show_example and hosts.is_first():
        _show_example(task, workdir)
    return metrics


def _create_task(config: Any, job: Job, workdir: Workdir, start: TrainedNetwork | None) -> Task:
    if isinstance(config, CaptionerConfig):
        return CaptionerTask(config)
    if is_remote(job.prepared):
        raise RegatError("--prepared must be a local folder, since training reads it at random")
    return RegatTask(config, locate(job.prepared) if job.prepared else workdir.prepared, start)


def _resolve_config(job: Job, start: TrainedNetwork | None) -> Any:
    if job.config_file is None:
        config = configs.override(NEWS, _FINE_TUNING if start else {})
    elif not job.config_file.is_file():
        raise RegatError(f"there is no config file {job.config_file}")
    elif get_config := runpy.run_path(str(job.config_file)).get("get_config"):
        config = get_config()
    else:
        raise RegatError(f"{job.config_file} must define get_config()")
    if start is not None:
        if not isinstance(config, Config):
            raise RegatError("--init_from fine-tunes ReGAT models only")
        config = replace(
            config, model=start.description.model, selection=start.description.selection
        )
    return configs.override(config, job.changes)


def _starting_network(model: str) -> TrainedNetwork:
    folder = locate(model) if is_remote(model) else find_model(model, "a model folder or news-en")
    exported = read_model(folder)
    if exported.kind != KIND:
        raise RegatError(
            f"--init_from fine-tunes ReGAT models only, and {model} is a {exported.kind}"
        )
    return TrainedNetwork.from_export(exported)


def _show_example(task: RegatTask, workdir: Workdir) -> None:
    weights = as_tree(TrainedNetwork.from_export(read_model(workdir.model)).arrays)
    record = next(chain(*map(task.folders[0].records, ("test", "valid"))))
    summary = task.summarizer(weights, 0).summarize(record.article())
    say(f"\nA summary of an article that it was not trained on:\n\n{format_summary(summary)}")
