"""What the training loop needs from a model and its data."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from jax import Array
from jaxtyping import Float

from regat_jax.export import ExportedModel

Tree: TypeAlias = Any  # nested arrays


class Shard(NamedTuple):
    """Host `number` of `hosts` takes the examples whose position leaves that remainder."""

    number: int
    hosts: int


class Task(Protocol):
    @property
    def identity(self) -> Mapping[str, str]:
        """A fingerprint, by name, of each input that a resumed run must share with the first."""

    @property
    def constants(self) -> Tree:
        """Arrays that the loss reads and that are not trained."""

    @property
    def report(self) -> Mapping[str, Any]:
        """What was read, cut and left out, for `metrics.json`."""

    def initial_params(self, key: Array) -> Tree: ...

    def plan(self, epoch: int) -> Sequence[Sequence[int]]:
        """The example numbers of each device batch, the same on every host and every call."""

    def batch(self, examples: Sequence[int]) -> Tree:
        """NumPy arrays of one fixed shape, also for no examples. Called from several threads."""

    def loss(
        self, params: Tree, constants: Tree, batch: Tree, key: Array
    ) -> tuple[dict[str, Float[Array, ""]], Float[Array, ""]]:
        """Terms summed over the batch, "loss" among them, and the count to divide them by."""

    def evaluate(self, params: Tree, split: str, shard: Shard) -> dict[str, tuple[float, float]]:
        """A sum and a count for each metric, with the same names on every host.

        The highest mean of "score" on "valid" picks the weights to export.
        """

    def export(self, params: Tree) -> ExportedModel: ...
