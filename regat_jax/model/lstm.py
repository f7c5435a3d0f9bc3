"""A bidirectional LSTM over each article's sentences, with each caption a sequence of its own."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxtyping import Float, Int

from regat_jax.graph.types import Graph
from regat_jax.model.products import IN_BOUNDS, large_dense, on_cpu, outer_sum

Gates = Float[Array, "rows directions gates"]
States = Float[Array, "rows directions dim"]
Recurrent = Float[Array, "directions dim gates"]


def lstm_cell(
    gates: Float[Array, "*batch gates"], memory: Float[Array, "*batch dim"] | float
) -> tuple[Float[Array, "*batch dim"], Float[Array, "*batch dim"]]:
    """The output and the new memory. Gates are in the order input, forget, cell, output."""
    # sigmoid(x) is (tanh(x / 2) + 1) / 2, and XLA is quickest with one tanh over all the gates.
    slopes = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), gates.shape[-1] // 4)
    write, keep, content, show = jnp.split(
        jnp.tanh(gates * jnp.broadcast_to(slopes, gates.shape)), 4, axis=-1
    )
    memory = (keep + 1) / 2 * memory + (write + 1) / 2 * content
    return (show + 1) / 2 * jnp.tanh(memory), memory


class Schedule(NamedTuple):
    """Which cell each lane computes at each step. A cell is a sentence in one direction.

    Cells are numbered `2 * sentence + direction`. An idle lane computes the padding sentence.
    """

    cells: Int[Array, "steps directions lanes"]
    goes_on: Float[Array, "steps directions lanes 1"]  # 0 where a lane starts afresh
    steps: Int[Array, ""] | None  # that are in use, or None to run them all


def schedule(graph: Graph, longest: int) -> Schedule:
    """An accelerator pays by the step, and gets a lane for each article.

    A CPU pays for idle lanes too. There the longest article shares a lane with the shortest, and
    so on, and the loop stops when the last is done.
    """
    lengths, spare = graph.articles.sentence_count, len(graph.sentences.position) - 1
    starts, order = jnp.cumsum(lengths) - lengths, jnp.argsort(lengths)
    padding = len(lengths) - 1  # has no sentences
    first, second = jnp.arange(padding), jnp.full(padding, padding)
    if on_cpu():
        lanes = len(lengths) // 2
        first, second, longest = order[::-1][:lanes], order[-2 * lanes :][:lanes], 2 * longest

    steps = jnp.arange(min(longest, spare))[:, None]
    in_second = steps >= lengths[first][None]
    article = jnp.where(in_second, second[None], first[None])
    done = steps - in_second * lengths[first][None]
    busy = done < lengths[article]
    rows = jnp.stack([done, lengths[article] - 1 - done], axis=1) + starts[article][:, None]
    cells = 2 * jnp.where(busy[:, None], rows, spare) + np.arange(2)[None, :, None]
    goes_on = jnp.broadcast_to((busy & (done > 0))[:, None], cells.shape)[..., None]
    return Schedule(cells, goes_on.astype(jnp.float32), busy.any(1).sum() if on_cpu() else None)


def _steps(plan: Schedule) -> Int[Array, ""] | int:
    return len(plan.cells) if plan.steps is None else plan.steps


def _rows(table: Float[Array, "cells width"], cells: Array) -> Array:
    return table.at[cells].get(mode=IN_BOUNDS)


def _with_rows(table: Float[Array, "cells width"], cells: Array, rows: Array) -> Array:
    return table.at[cells].set(rows, mode=IN_BOUNDS)


class _Trace(NamedTuple):
    """For each cell, what went into it."""

    gates: Float[Array, "cells gates"]
    output: Float[Array, "cells dim"]
    memory: Float[Array, "cells dim"]


def _forward(
    inputs: Gates, recurrent: Recurrent, plan: Schedule
) -> tuple[States, tuple[_Trace, Recurrent, Schedule]]:
    """The trace is dead code unless there is a gradient to take."""
    rows, _, width = inputs.shape
    inputs = inputs.reshape(-1, width)

    def advance(step: Array, carry: tuple) -> tuple:
        output, memory, outputs, trace = carry
        cells, goes_on = plan.cells[step], plan.goes_on[step]
        output, memory = output * goes_on, memory * goes_on
        gates = _rows(inputs, cells) + output @ recurrent
        trace = _Trace(*map(_with_rows, trace, [cells] * 3, (gates, output, memory)))
        output, memory = lstm_cell(gates, memory)
        return output, memory, _with_rows(outputs, cells, output), trace

    state, table = jnp.zeros((*plan.cells.shape[1:], width // 4)), jnp.zeros((2 * rows, width // 4))
    start = state, state, table, _Trace(jnp.zeros_like(inputs), table, table)
    *_, outputs, trace = jax.lax.fori_loop(0, _steps(plan), advance, start)
    return outputs.reshape(rows, 2, -1), (trace, recurrent, plan)


def _backward(
    saved: tuple[_Trace, Recurrent, Schedule], gradient: States
) -> tuple[Gates, Recurrent, None]:
    """By hand, since autodiff can't reverse a loop whose length is data."""
    trace, recurrent, plan = saved
    rows, _, dim = gradient.shape
    gradient, transposed = gradient.reshape(-1, dim), recurrent.swapaxes(1, 2)

    def retreat(back: Array, carry: tuple) -> tuple:
        of_output, of_memory, of_inputs = carry
        step = _steps(plan) - 1 - back
        cells, goes_on = plan.cells[step], plan.goes_on[step]
        _, pull = jax.vjp(lstm_cell, _rows(trace.gates, cells), _rows(trace.memory, cells))
        of_gates, of_memory = pull((of_output + _rows(gradient, cells), of_memory))
        of_inputs = _with_rows(of_inputs, cells, of_gates)
        return of_gates @ transposed * goes_on, of_memory * goes_on, of_inputs

    state = jnp.zeros((*plan.cells.shape[1:], dim))
    start = state, state, jnp.zeros_like(trace.gates)
    of_inputs = jax.lax.fori_loop(0, _steps(plan), retreat, start)[2].reshape(rows, 2, -1)
    before = trace.output.reshape(rows, 2, dim)
    return of_inputs, jnp.stack([outer_sum(before[:, d], of_inputs[:, d]) for d in (0, 1)]), None


@jax.custom_vjp
def _run(inputs: Gates, recurrent: Recurrent, plan: Schedule) -> States:
    return _forward(inputs, recurrent, plan)[0]


_run.defvjp(_forward, _backward)


class BiLSTM(nn.Module):
    """Both directions run in one loop, and the inputs are projected outside it."""

    dim: int
    longest: int

    @nn.compact
    def __call__(
        self, passages: Float[Array, "passages features"], graph: Graph
    ) -> Float[Array, "passages both"]:
        count = len(graph.sentences.position)
        project = large_dense(2 * 4 * self.dim, "float32", "inputs")
        gates = project(passages).reshape(-1, 2, 4 * self.dim)
        recurrent = self.param(
            "recurrent", nn.initializers.lecun_normal(batch_axis=0), (2, self.dim, 4 * self.dim)
        )
        of_sentences = _run(gates[:count], recurrent, schedule(graph, self.longest))
        of_captions, _ = lstm_cell(gates[count:], 0.0)
        return jnp.concatenate([of_sentences, of_captions]).reshape(len(passages), -1)
