"""A bidirectional LSTM over each article's sentences, with each caption a sequence of its own."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxtyping import Float

from regat_jax.graph.types import Graph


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


Gates = Float[Array, "steps directions articles gates"]
Outputs = Float[Array, "steps directions articles dim"]
Recurrent = Float[Array, "directions dim gates"]


def _scan(inputs: Gates, recurrent: Recurrent) -> Outputs:
    def advance(state: tuple[Array, Array], gates: Array) -> tuple[tuple[Array, Array], Array]:
        output, memory = lstm_cell(gates + state[0] @ recurrent, state[1])
        return (output, memory), output

    zeros = jnp.zeros((*inputs.shape[1:3], recurrent.shape[1]))
    return jax.lax.scan(advance, (zeros, zeros), inputs)[1]


def _scan_forward(inputs: Gates, recurrent: Recurrent) -> tuple[Outputs, tuple[Any, Outputs]]:
    outputs, to_inputs = jax.vjp(lambda inputs: _scan(inputs, recurrent), inputs)
    return outputs, (to_inputs, outputs)


def _scan_backward(saved: tuple[Any, Outputs], gradient: Outputs) -> tuple[Gates, Recurrent]:
    """The recurrent weights' gradient as one product, where autodiff adds one up at each step."""
    to_inputs, outputs = saved
    (of_gates,) = to_inputs(gradient)
    return of_gates, jnp.einsum("sdah,sdag->dhg", outputs[:-1], of_gates[1:])


_run = jax.custom_vjp(_scan)
_run.defvjp(_scan_forward, _scan_backward)


class BiLSTM(nn.Module):
    """Both directions run in one scan, and the inputs are projected outside it."""

    dim: int
    longest: int

    @nn.compact
    def __call__(
        self, passages: Float[Array, "passages features"], graph: Graph
    ) -> Float[Array, "passages both"]:
        sentences, lengths = graph.sentences, graph.articles.sentence_count
        count = len(sentences.position)
        gates = nn.Dense(2 * 4 * self.dim, name="inputs")(passages).reshape(-1, 2, 4 * self.dim)
        recurrent = self.param(
            "recurrent", nn.initializers.lecun_normal(batch_axis=0), (2, self.dim, 4 * self.dim)
        )

        # Each direction starts at step 0, so whatever follows an article's end is never read.
        steps, starts = jnp.arange(self.longest)[:, None], (jnp.cumsum(lengths) - lengths)[None]
        rows = jnp.stack([starts + steps, starts + lengths[None] - 1 - steps], axis=1)
        directions = jnp.arange(2)
        by_step = gates[jnp.clip(rows, 0, count - 1), directions[None, :, None]]

        outputs = _run(by_step, recurrent)
        from_end = jnp.maximum(lengths[sentences.article] - 1 - sentences.position, 0)
        step = jnp.stack([sentences.position, from_end], axis=1)
        of_sentences = outputs[step, directions[None], sentences.article[:, None]]
        of_captions, _ = lstm_cell(gates[count:], 0.0)
        return jnp.concatenate([of_sentences, of_captions]).reshape(len(passages), -1)
