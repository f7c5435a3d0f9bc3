"""One optimizer step over every device."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jaxtyping import Float, Int

from regat_jax.config import TrainConfig
from regat_jax.training.task import Task, Tree

DEVICES = "devices"
_WARMUP = 0.03  # of the run, under the cosine schedule


class TrainState(NamedTuple):
    params: Tree
    optimizer: Tree
    average: Tree  # None unless the config asks for one

    @property
    def weights_to_use(self) -> Tree:
        if self.average is None:
            return self.params
        return self.average.ema


class StepInput(NamedTuple):
    """One device's share. It says where the run stands, so the number of devices may change."""

    batch: Tree
    place: Int[Array, "3"]  # seed, epoch and batch number, which decide dropout
    progress: Float[Array, ""]  # through the whole run, from 0 to 1


def create_optimizer(config: TrainConfig) -> optax.GradientTransformation:
    """Without the learning rate, which `train_step` applies."""
    steps = [optax.clip(config.clip)] if config.clip else []
    steps.append(optax.scale_by_adam())
    if config.weight_decay:
        steps.append(optax.add_decayed_weights(config.weight_decay))
    return optax.chain(*steps)


def create_state(params: Tree, config: TrainConfig) -> TrainState:
    average = optax.EmaState(jnp.zeros((), jnp.int32), params) if config.average_decay else None
    return TrainState(params, create_optimizer(config).init(params), average)


def learning_rate(config: TrainConfig, progress: Float[Array, ""]) -> Float[Array, ""]:
    if config.schedule == "constant":
        return jnp.asarray(config.learning_rate)
    warmth = jnp.minimum(0.02 + progress / _WARMUP, 1)
    return config.learning_rate * warmth * (1 + jnp.cos(jnp.pi * progress)) / 2


def gradients(
    task: Task, params: Tree, constants: Tree, batch: Tree, key: Array
) -> tuple[Tree, dict[str, Float[Array, ""]]]:
    """The gradient of the mean loss over all devices' real examples, and the mean terms."""

    def total(params: Tree) -> tuple[Array, Tree]:
        terms, count = task.loss(params, constants, batch, key)
        return terms["loss"], (terms, count)

    sums, (terms, count) = jax.lax.psum(jax.grad(total, has_aux=True)(params), DEVICES)
    means: tuple[Tree, Tree] = jax.tree.map(lambda x: x / jnp.maximum(count, 1), (sums, terms))
    return means


def create_train_step(
    task: Task, config: TrainConfig
) -> Callable[[TrainState, Tree, StepInput], tuple[TrainState, dict[str, Array]]]:
    """The state and constants are the same everywhere. The input has a row for each device."""
    optimizer = create_optimizer(config)

    def train_step(
        state: TrainState, constants: Tree, given: StepInput
    ) -> tuple[TrainState, dict[str, Array]]:
        seed, epoch, batch = given.place
        key = jax.random.fold_in(jax.random.fold_in(jax.random.key(seed), epoch), batch)
        grads, terms = gradients(task, state.params, constants, given.batch, key)
        updates, optimizer_state = optimizer.update(grads, state.optimizer, state.params)
        if "vectors" in updates:
            updates["vectors"] *= config.vector_rate
        rate = learning_rate(config, given.progress)
        params = jax.tree.map(lambda weight, update: weight - rate * update, state.params, updates)
        average = state.average
        if average is not None:
            # A young average forgets quickly, so that it does not remember the random start.
            decay = jnp.minimum(config.average_decay, average.count / (average.count + 9))
            ema = optax.incremental_update(params, average.ema, 1 - decay)
            average = optax.EmaState(average.count + 1, ema)
        return TrainState(params, optimizer_state, average), terms

    return jax.pmap(
        train_step, DEVICES, in_axes=(None, None, 0), out_axes=None, donate_argnums=(0,)
    )


def on_devices(arrays: Tree) -> Tree:
    """Placed as the step returns them, so that the first call compiles what the others use."""
    place = jax.pmap(lambda tree, _: tree, in_axes=(None, 0), out_axes=None, axis_name=DEVICES)
    return place(arrays, np.zeros(jax.local_device_count()))
