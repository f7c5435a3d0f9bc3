"""The n-gram encoder of HeterSumGraph: convolutions over a passage, and their maximum.

The result is that of a plain convolution over word plus position embeddings, ReLU, and the
maximum over the windows that lie inside the passage. Two things make it quick:

- A convolution is linear, so each distinct word meets each filter tap once, and a window is a
  sum of looked-up rows. Positions get a table of their own.
- Only one window of each channel has a gradient. It is noted on the way forward, and only its
  rows are touched on the way back.
"""

from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxtyping import Float, Int

from regat_jax.config import MAX_TRAINING_TOKENS
from regat_jax.graph.types import Tokens
from regat_jax.model.products import IN_BOUNDS, product

POSITIONS = MAX_TRAINING_TOKENS  # a power of two, after which positions start again


def sinusoids(positions: Int[Array, " rows"] | np.ndarray, dim: int) -> Float[Array, "rows dim"]:
    """The position embedding of Vaswani et al. 2017."""
    columns = np.arange(dim)
    rates, phases = 1e4 ** -(columns // 2 * 2 / dim), columns % 2 * np.pi / 2
    return jnp.sin(positions[:, None] * rates[None] + phases[None])


class NgramEncoder(nn.Module):
    widths: tuple[int, ...]
    channels: int
    compute_dtype: str = "float32"

    @nn.compact
    def __call__(
        self, vectors: Float[Array, "forms dim"], tokens: Tokens, passages: int
    ) -> Float[Array, "passages features"]:
        dim = vectors.shape[1]
        positions = sinusoids(np.arange(POSITIONS), dim)
        features = []
        for width in self.widths:
            kernel = self.param(
                f"kernel_{width}", nn.initializers.lecun_normal(), (width, dim, self.channels)
            )
            bias = self.param(f"bias_{width}", nn.initializers.zeros, (self.channels,))
            kernel = kernel.transpose(1, 0, 2).reshape(dim, width * self.channels)
            by_form = product(vectors, kernel, self.compute_dtype).reshape(-1, width, self.channels)
            by_tap = (positions @ kernel).reshape(-1, width, self.channels)
            by_start = sum(jnp.roll(by_tap[:, tap], -tap, 0) for tap in range(width)) + bias[None]
            features.append(_best_window(passages, by_form, by_start, tokens))
        return jnp.concatenate(features, axis=1)


ByForm = Float[Array, "forms width channels"]
ByStart = Float[Array, "positions channels"]
Best = Float[Array, "passages channels"]
_Saved = tuple[Int[Array, "passages channels"], Tokens, ByForm, ByStart]


def _windows(by_form: ByForm, by_start: ByStart, tokens: Tokens) -> Float[Array, "tokens channels"]:
    """The window that starts at each token, after ReLU, or zero if it leaves the passage."""
    _, width, channels = by_form.shape
    taps, forms = by_form.reshape(-1, channels), jnp.pad(tokens.form, (0, width))
    total = by_start.at[tokens.position % POSITIONS].get(mode=IN_BOUNDS)
    for tap in range(width):
        total += taps.at[forms[tap : tap + len(total)] * width + tap].get(mode=IN_BOUNDS)
    return jnp.where(tokens.remaining[:, None] >= width, jnp.maximum(total, 0), 0)


def _passage_max(rows: Array, tokens: Tokens, passages: int) -> Array:
    zeros = jnp.zeros((passages, *rows.shape[1:]), rows.dtype)
    return zeros.at[tokens.passage].max(rows, mode=IN_BOUNDS)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _best_window(passages: int, by_form: ByForm, by_start: ByStart, tokens: Tokens) -> Best:
    return _passage_max(_windows(by_form, by_start, tokens), tokens, passages)


def _best_window_forward(
    passages: int, by_form: ByForm, by_start: ByStart, tokens: Tokens
) -> tuple[Best, _Saved]:
    """One maximum finds both the value and its place, in a passage of up to `POSITIONS` tokens.

    Floats that are not negative sort as their bits do, so the place can ride in the lowest seven
    bits. That rounds a value by at most 2 parts in 100,000, and only in training.
    """
    bits = jax.lax.bitcast_convert_type(_windows(by_form, by_start, tokens), jnp.int32)
    tagged = (bits & -POSITIONS) | (tokens.position % POSITIONS)[:, None]
    best = _passage_max(tagged, tokens, passages)
    value = jax.lax.bitcast_convert_type(best & -POSITIONS, jnp.float32)
    return value, (best, tokens, by_form, by_start)


def _best_window_backward(
    passages: int, saved: _Saved, gradient: Best
) -> tuple[ByForm, ByStart, None]:
    best, tokens, by_form, by_start = saved
    _, width, channels = by_form.shape
    gradient = jnp.where(best >= POSITIONS, gradient, 0)  # ReLU
    place = best % POSITIONS
    first_token = _passage_max(jnp.arange(len(tokens.form)) - tokens.position, tokens, passages)
    tap, channel = np.arange(width)[None, :, None], np.arange(channels)[None]
    form = tokens.form.at[(first_token[:, None] + place)[:, None] + tap].get(mode="clip")
    cells = (form * width + tap) * channels + channel[None]
    to_form = jnp.zeros(by_form.size).at[cells].add(gradient[:, None], mode=IN_BOUNDS)
    to_start = jnp.zeros(by_start.size).at[place * channels + channel].add(gradient, mode=IN_BOUNDS)
    return to_form.reshape(by_form.shape), to_start.reshape(by_start.shape), None


_best_window.defvjp(_best_window_forward, _best_window_backward)
