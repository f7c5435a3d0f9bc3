"""Times preparation and the input pipeline on a corpus repeated to any size.

    python -m benchmarks.scale --data DIR --articles 200000

Memory is the largest resident size of this process, plus that of a worker for each core.
"""

import argparse
import json
import resource
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from regat_jax.cli import exit_status
from regat_jax.config import Config, override
from regat_jax.process import keep_freed_memory, usable_cores
from regat_jax.training.corpus import DataFolder


def write_repeated(source: DataFolder, folder: Path, articles: int) -> None:
    records = (record for _ in count() for record in source.records("train"))
    for split, size in (("train", articles), ("valid", 10)):
        with (folder / f"{split}.jsonl").open("w", encoding="utf-8") as file:
            for number, record in enumerate(islice(records, size)):
                print(json.dumps(json.loads(record.text) | {"id": number}), file=file)


def peak_gigabytes(who: int) -> float:
    return resource.getrusage(who).ru_maxrss / 1e6


def measure(data: Path, articles: int) -> dict[str, float]:
    keep_freed_memory()
    # Not at the top, where each worker process would import JAX too.
    from regat_jax.training.locations import locate
    from regat_jax.training.pipeline import step_inputs
    from regat_jax.training.regat_task import RegatTask

    with tempfile.TemporaryDirectory() as scratch:
        write_repeated(DataFolder(str(data), Config().data), Path(scratch), articles)
        config = override(Config(), {"data.folders": [scratch]})
        began = time.perf_counter()
        task = RegatTask(config, locate(scratch) / "prepared", None)
        preparing = time.perf_counter() - began
        workers = usable_cores() * peak_gigabytes(resource.RUSAGE_CHILDREN)
        began = time.process_time()
        steps = sum(1 for _ in step_inputs(task, task.plan(0), 0, config.train, 0))
        reading = time.process_time() - began
    return {
        "articles": articles,
        "prepared_per_second": round(articles / preparing),
        "steps": steps,
        "read_per_core_second": round(articles / reading),
        "main_gigabytes": round(peak_gigabytes(resource.RUSAGE_SELF), 2),
        "workers_gigabytes": round(workers, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--articles", type=int, default=200_000)
    args = parser.parse_args()
    print(json.dumps(measure(args.data, args.articles)))


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
