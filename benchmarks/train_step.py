"""Times the training step and the forward pass beside PyTorch Geometric, on the same articles.

    python -m benchmarks.train_step --data DIR --json

Both run the paper's sizes with frozen word vectors, on whatever accelerator each finds. They take
turns over the same batches, which are in device memory beforehand. Rates count real articles.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import jax
import numpy as np

from benchmarks.timing import in_turns, seconds
from regat_jax.cli import exit_status
from regat_jax.config import Config, override
from regat_jax.errors import import_extra
from regat_jax.graph.types import Size
from regat_jax.model.weights import as_arrays
from regat_jax.process import keep_freed_memory
from regat_jax.programs import predict
from regat_jax.training.corpus import DataFolder
from regat_jax.training.locations import locate
from regat_jax.training.pipeline import step_inputs
from regat_jax.training.regat_task import RegatTask
from regat_jax.training.step import create_state, create_train_step, on_devices

PAPER_SCHEDULE = 10 * 188_000  # articles
Runs = dict[str, Callable[[], object]]


@dataclass(frozen=True)
class Settings:
    data: str
    batch_size: int = 16
    dtype: str = "float32"
    batches: int = 8  # in each turn
    rounds: int = 5


def sample_task(data: str, articles: int, changes: dict[str, Any], scratch: Path) -> RegatTask:
    """A task on articles spread evenly over the training files."""
    source = DataFolder(data, Config().data)
    stride = max(sum(1 for _ in source.records("train")) // articles, 1)
    lines = [
        record.text for record in islice(source.records("train"), 0, articles * stride, stride)
    ]
    (scratch / "train.jsonl").write_text("\n".join(lines), encoding="utf-8")
    (scratch / "valid.jsonl").write_text(lines[0], encoding="utf-8")
    if (features := source.path / "features").exists():
        (scratch / "features").symlink_to(features.resolve())
    config = override(Config(), {"data.folders": [str(scratch)], "data.min_count": 1, **changes})
    return RegatTask(config, locate(scratch / "prepared"), None)


def jax_runs(task: RegatTask, plan: list[list[int]]) -> tuple[Runs, float]:
    """Also gives XLA's count of one training step's floating-point operations."""
    config = task.config
    params = task.initial_params(jax.random.key(0))
    weights = jax.device_put(as_arrays(params | task.constants))
    state, constants = on_devices((create_state(params, config.train), task.constants))
    train_step: Any = create_train_step(task, config.train)
    inputs = [jax.pmap(lambda x: x)(given) for given in step_inputs(task, plan, 0, config.train, 0)]
    batches = [jax.device_put(task.batch(rows)) for rows in plan]
    forward = partial(jax.jit(partial(predict, config.model, task.shape.longest)), weights)

    def train() -> None:
        nonlocal state
        for given in inputs:
            state, _ = train_step(state, constants, given)
        jax.block_until_ready(state)

    runs = {"train": train, "forward": lambda: jax.block_until_ready(list(map(forward, batches)))}
    return runs, train_step.lower(state, constants, inputs[0]).cost_analysis()["flops"]


def torch_runs(task: RegatTask, plan: list[list[int]]) -> Runs:
    torch = import_extra("torch", "bench")
    baseline = import_extra("benchmarks.pyg_regat", "bench")
    config, device = task.config, "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_float32_matmul_precision("high")  # TensorFloat-32 on a GPU, as is JAX's default
    model = baseline.ReGAT(config.model, task.data.vectors, task.description.pixel_dim).to(device)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.Adam(weights, config.train.learning_rate, fused=True)
    batches = [baseline.to_tensors(task.data.graphs(rows), device) for rows in plan]
    halved = partial(
        torch.autocast, device, torch.bfloat16, config.model.compute_dtype == "bfloat16"
    )

    def train() -> float:
        model.train()
        for batch in batches:
            optimizer.zero_grad()
            with halved():
                loss = model.loss(batch, config.loss)
            loss.backward()
            torch.nn.utils.clip_grad_value_(weights, config.train.clip, foreach=True)
            optimizer.step()
        return float(weights[0].detach().sum())  # waits for the device

    def forward() -> float:
        model.eval()
        with torch.inference_mode(), halved():
            return float([model(batch) for batch in batches][-1][0].sum())

    return {"train": train, "forward": forward}


def matmul_gflops(side: int = 2048) -> float:
    square = jax.device_put(np.ones((side, side), np.float32))
    multiply = jax.jit(lambda x: x @ x)
    fastest = min(seconds(lambda: multiply(square).block_until_ready()) for _ in range(8))
    return 2 * side**3 / fastest / 1e9


def measure(settings: Settings) -> dict[str, Any]:
    keep_freed_memory()  # as `regat train` does; PyTorch gets the same
    with tempfile.TemporaryDirectory() as scratch:
        return _measure(settings, Path(scratch))


def _measure(args: Settings, scratch: Path) -> dict[str, Any]:
    changes = {"train.batch_size": args.batch_size, "model.compute_dtype": args.dtype}
    task = sample_task(args.data, max(1000, 2 * args.batch_size * args.batches), changes, scratch)
    whole_plan = task.plan(0)
    plan = whole_plan[max(len(whole_plan) - args.batches, 0) // 2 :][: args.batches]
    articles = sum(map(len, plan))
    ours, step_flops = jax_runs(task, plan)
    systems = {"jax": ours, "pyg": torch_runs(task, plan)}

    result: dict[str, Any] = {"device": jax.devices()[0].device_kind, "devices": jax.device_count()}
    for kind in ("train", "forward"):
        taken = in_turns({name: runs[kind] for name, runs in systems.items()}, args.rounds)
        result |= {f"{name}_{kind}_articles_per_second": articles / t for name, t in taken.items()}
        result[f"{kind}_ratio"] = taken["pyg"] / taken["jax"]

    full = whole_plan[:-1] or whole_plan  # an epoch's last batch holds what is left
    used = Size(*np.mean([task.data.sizes[rows].sum(0) for rows in full], axis=0))
    result["articles_per_step"] = used.articles
    for kind in ("tokens", "words", "sentences", "edges"):
        result[f"padding_{kind}"] = 1 - getattr(used, kind) / (getattr(task.shape.room, kind) + 1)
    result["paper_schedule_minutes"] = PAPER_SCHEDULE / result["jax_train_articles_per_second"] / 60
    steps_per_second = result["jax_train_articles_per_second"] * len(plan) / articles
    result["step_gflop"], result["matmul_gflops"] = step_flops / 1e9, matmul_gflops()
    result["share_of_matmul"] = result["step_gflop"] * steps_per_second / result["matmul_gflops"]
    return {k: round(float(v), 3) if isinstance(v, float) else v for k, v in result.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", required=True, help="a folder of articles")
    parser.add_argument("--batch-size", type=int, default=Settings.batch_size)
    parser.add_argument("--dtype", choices=("float32", "bfloat16"), default=Settings.dtype)
    parser.add_argument("--batches", type=int, default=Settings.batches, help="in each turn")
    parser.add_argument("--rounds", type=int, default=Settings.rounds)
    parser.add_argument("--json", action="store_true")
    args = vars(parser.parse_args())
    as_json, result = args.pop("json"), measure(Settings(**args))
    print(json.dumps(result) if as_json else "\n".join(f"{k}: {v}" for k, v in result.items()))
    return 0


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
