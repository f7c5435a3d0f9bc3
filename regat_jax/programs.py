"""The network as a few compiled programs, and which articles run in which."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.metadata import version
from itertools import count, cycle
from pathlib import Path

import jax
import numpy as np

from regat_jax.compilation import jit_and_keep
from regat_jax.config import ModelConfig
from regat_jax.graph.batching import batch_graphs
from regat_jax.graph.packing import BatchShape, pack
from regat_jax.graph.types import TABLES, Graph, Size, size_of, without_rows
from regat_jax.model.predictions import Predictions, WordPredictions
from regat_jax.model.weights import Arrays, TrainedNetwork, as_tree
from regat_jax.process import usable_cores

# Its scratch memory is under 32 MB, which is the most that glibc reuses without being asked.
_BULK = BatchShape(Size(12, 7_168, 2_816, 320, 48, 3_456, 2_048), longest=112)
_MIN_BULK_ARTICLES = 6
_WARM_RUNGS = 6
# These are worth compiling only for a caller who comes back for another single article. Without
# them, one command for one story nearly always finds its program kept.
_CLOSE_RUNGS = (0, 2, 4)

for _kind in (Graph, *TABLES.values(), Predictions, WordPredictions):
    jax.export.register_namedtuple_serialization(_kind, serialized_name=f"regat.{_kind.__name__}")


def _single_shape(rung: int) -> BatchShape:
    """Room for one article of 1,024 tokens. Each rung doubles that."""
    room = Size(1, *(rows << rung for rows in (1_024, 448, 64, 16, 640, 384)))
    return BatchShape(room, room.sentences)


def predict(config: ModelConfig, longest: int, arrays: Arrays, graph: Graph) -> Predictions:
    from regat_jax.model.network import ReGAT  # a kept program runs without importing Flax

    weights = as_tree(arrays)
    return ReGAT(config, longest).apply({"params": weights["network"]}, weights["vectors"], graph)  # type: ignore[return-value]


@cache
def _code_version() -> str:
    """Of all that `predict` runs, so that a kept program never outlives an edit or an upgrade."""
    package = Path(__file__).parent
    files = [*package.glob("*.py"), *package.glob("model/*.py"), *package.glob("graph/*.py")]
    code = b"".join(file.read_bytes() for file in sorted(files))
    return hashlib.sha256(code).hexdigest() + version("flax")


class Programs:
    def __init__(self, network: TrainedNetwork) -> None:
        self._config = network.description.model
        self._arrays = [jax.device_put(network.arrays, device) for device in jax.local_devices()]
        self._compiled: dict[BatchShape, Callable[[Arrays, Graph], Predictions]] = {}
        self._used_bulk = self._stays = False

    def start(self, graphs: Sequence[Graph]) -> Iterator[tuple[list[int], Predictions]]:
        """Each batch's rows of `graphs`, and its predictions, which are still being computed."""
        for arrays, (shape, rows) in zip(cycle(self._arrays), self._plan(graphs)):
            yield rows, self._run(arrays, [graphs[row] for row in rows], shape)
        self._stays = True

    def warm_up(self, example: Graph) -> None:
        """Compiles for single articles of up to 32,768 tokens."""
        run = partial(self._run, self._arrays[0], [without_rows(example)])
        with ThreadPoolExecutor(usable_cores()) as pool:
            jax.block_until_ready(list(pool.map(run, map(_single_shape, range(_WARM_RUNGS)))))
        self._stays = True

    def _run(self, arrays: Arrays, graphs: list[Graph], shape: BatchShape) -> Predictions:
        batch = batch_graphs(graphs, shape.room)
        if shape not in self._compiled:
            settings = self._config, shape.longest
            identity = f"{_code_version()} {settings}"
            self._compiled[shape] = jit_and_keep(
                partial(predict, *settings), identity, arrays, batch
            )
        return self._compiled[shape](arrays, batch)

    def _plan(self, graphs: Sequence[Graph]) -> Iterator[tuple[BatchShape, list[int]]]:
        sizes = [size_of(graph) for graph in graphs]
        usual = [row for row, size in enumerate(sizes) if _BULK.holds(size)]
        # The last few articles of a long file stay with the shape that is already compiled.
        self._used_bulk = len(usual) >= (2 if self._used_bulk else _MIN_BULK_ARTICLES)
        if self._used_bulk:
            for batch in pack(np.array([sizes[row] for row in usual]), _BULK.room):
                yield _BULK, [usual[member] for member in batch]
        close = self._stays and not self._used_bulk
        for row in sorted(set(range(len(sizes))).difference(usual if self._used_bulk else ())):
            rungs = (rung for rung in count() if close or rung not in _CLOSE_RUNGS)
            yield next(s for s in map(_single_shape, rungs) if s.holds(sizes[row])), [row]
