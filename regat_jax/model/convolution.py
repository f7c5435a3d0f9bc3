"""The n-gram encoder of HeterSumGraph: convolutions over a passage, and their maximum.

The result is that of a plain convolution over word plus position embeddings, ReLU, and the
maximum over the windows that lie inside the passage. Two things make it quick:

- A convolution is linear, so each distinct word meets each filter tap once, and a window is a
  sum of looked-up rows. Positions get a table of their own.
- Only one window of each channel has a gradient. It is found without one, and read again alone.
"""

from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxtyping import Float, Int

from regat_jax.graph.types import Tokens

POSITIONS = 128  # after which a passage's positions start again
_BLOCK = 8


def sinusoids(positions: Int[Array, " rows"] | np.ndarray, dim: int) -> Float[Array, "rows dim"]:
    """The position embedding of Vaswani et al. 2017."""
    columns = np.arange(dim)
    rates, phases = 1e4 ** -(columns // 2 * 2 / dim), columns % 2 * np.pi / 2
    return jnp.sin(positions[:, None] * rates[None] + phases[None])


class NgramEncoder(nn.Module):
    widths: tuple[int, ...]
    channels: int

    @nn.compact
    def __call__(
        self, vectors: Float[Array, "forms dim"], tokens: Tokens, lengths: Int[Array, " passages"]
    ) -> Float[Array, "passages features"]:
        dim = vectors.shape[1]
        blocks = _blocks(tokens, lengths)
        positions = sinusoids(np.arange(POSITIONS), dim)
        features = []
        for width in self.widths:
            kernel = self.param(
                f"kernel_{width}", nn.initializers.lecun_normal(), (width, dim, self.channels)
            )
            bias = self.param(f"bias_{width}", nn.initializers.zeros, (self.channels,))
            kernel = kernel.transpose(1, 0, 2).reshape(dim, width * self.channels)
            by_form = (vectors @ kernel).reshape(-1, width, self.channels)
            by_tap = (positions @ kernel).reshape(-1, width, self.channels)
            by_start = sum(jnp.roll(by_tap[:, tap], -tap, 0) for tap in range(width)) + bias[None]
            features.append(_best_window(len(lengths), by_form, by_start, tokens, blocks))
        return jnp.concatenate(features, axis=1)


def _blocks(tokens, lengths):
    passages = len(lengths)
    count = len(tokens.form) // _BLOCK + passages
    starts_block = (tokens.position % _BLOCK == 0) & (tokens.remaining > 0)
    (first,) = jnp.nonzero(starts_block, size=count, fill_value=len(tokens.form) - 1)
    return first


def _take(table, rows):
    return table.at[rows].get(mode="promise_in_bounds")


def _windows(by_form, by_start, tokens, blocks):
    width = by_form.shape[1]
    offsets = np.arange(_BLOCK)[None]
    token = jnp.minimum(blocks[:, None] + offsets, len(tokens.form) - 1)
    flat = by_form.reshape(-1, by_form.shape[2])
    total = _take(by_start, tokens.position[token] % POSITIONS)
    for tap in range(width):
        form = tokens.form[jnp.minimum(token + tap, len(tokens.form) - 1)]
        total += _take(flat, form * width + tap)
    inside = tokens.remaining[blocks][:, None] - offsets >= width
    return jnp.where(inside[:, :, None], jnp.maximum(total, 0), 0)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _best_window(passages, by_form, by_start, tokens, blocks):
    best = _windows(by_form, by_start, tokens, blocks).max(1)
    return jnp.zeros((passages, best.shape[1])).at[tokens.passage[blocks]].max(best)


def _best_window_forward(passages, by_form, by_start, tokens, blocks):
    windows = _windows(by_form, by_start, tokens, blocks)
    bits = jax.lax.bitcast_convert_type(windows, jnp.int32)
    tagged = ((bits & -_BLOCK) | np.arange(_BLOCK, dtype=np.int32)[None, :, None]).max(1)
    passage = tokens.passage[blocks]
    zeros = jnp.zeros((passages, tagged.shape[1]), jnp.int32)
    best = zeros.at[passage].max(tagged)
    token = jnp.where(tagged == _take(best, passage), blocks[:, None] + tagged % _BLOCK, 0)
    winner = zeros.at[passage].max(token)
    value = jax.lax.bitcast_convert_type(best & -_BLOCK, jnp.float32)
    return value, (winner, value > 0, tokens, by_form, by_start)


def _best_window_backward(passages, saved, gradient):
    winner, active, tokens, by_form, by_start = saved
    forms, width, channels = by_form.shape
    gradient = jnp.where(active, gradient, 0)
    channel = np.arange(channels)[None]
    taps = np.arange(width)[None, :, None]
    form = tokens.form.at[winner[:, None] + taps].get(mode="clip")
    cells = (form * width + taps) * channels + channel[None]
    to_form = jnp.zeros(by_form.size).at[cells].add(gradient[:, None], mode="promise_in_bounds")
    cells = _take(tokens.position, winner) % POSITIONS * channels + channel
    to_start = jnp.zeros(by_start.size).at[cells].add(gradient, mode="promise_in_bounds")
    return to_form.reshape(by_form.shape), to_start.reshape(by_start.shape), None, None


_best_window.defvjp(_best_window_forward, _best_window_backward)
