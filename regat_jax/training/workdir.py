"""A run's folder, which only one run, and only the same one, may write to."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import msgspec

from regat_jax.errors import RegatError
from regat_jax.training import hosts
from regat_jax.training.checkpoints import has_checkpoints
from regat_jax.training.locations import is_remote, local_stand_in, locate, lock_in

FORMAT_VERSION = 1  # of the workdir and the checkpoints in it


class Workdir:
    def __init__(self, name: str | Path) -> None:
        self.path = locate(name)
        self.checkpoints = self.path / "checkpoints"
        self.model = self.path / "model"
        # A bucket has no locks, and the graphs are read at random, so both stay on this machine.
        self._local = local_stand_in(self.path) if is_remote(name) else self.path
        self.prepared = self._local / "prepared"

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if hosts.is_first():
                try:
                    stack.enter_context(lock_in(self._local).acquire(timeout=0))
                except filelock.Timeout:
                    raise RegatError(f"another run is using {self.path} right now") from None
            yield

    def check(self, identity: Mapping[str, Any]) -> None:
        """Refuses to go on from work that was done with other settings or inputs."""
        earlier = self.read("run.json")
        if earlier is None:
            for name in ("model", "checkpoints", "config.json", "metrics.json"):
                if (self.path / name).exists():
                    raise RegatError(f"{self.path / name} is not this run's: use a new --workdir")
            return
        if earlier.get("format_version") != FORMAT_VERSION:
            raise RegatError(f"{self.path} was written by a later release: upgrade regat_jax")
        if not has_checkpoints(self.checkpoints):
            if self.model.exists():
                raise RegatError(f"{self.path} has a model but no checkpoint: use a new --workdir")
            return
        # A setting that a later release adds has no earlier value to differ from.
        before = {**identity, **earlier["identity"]}
        changes = [
            f"{name} was {before[name]!r} and is now {value!r}"
            for name, value in identity.items()
            if before[name] != value
        ]
        if changes:
            raise RegatError(
                f"{self.path} holds another run: {'; '.join(changes)}. Use a new --workdir"
            )

    def record(self, identity: Mapping[str, Any]) -> None:
        self.check(identity)
        hosts.wait_for_all("workdir checked")
        self.write("run.json", {"format_version": FORMAT_VERSION, "identity": identity})

    def read(self, name: str) -> dict[str, Any] | None:
        file = self.path / name
        try:
            return msgspec.json.decode(file.read_bytes(), type=dict) if file.exists() else None
        except msgspec.DecodeError as error:
            raise RegatError(f"{file} is damaged: {error}") from error

    def write(self, name: str, content: Mapping[str, Any]) -> None:
        if hosts.is_first():
            partial = self.path / f".{name}.partial"
            partial.write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")
            partial.replace(self.path / name)
