"""Dropout that is on whenever the caller supplies a "dropout" key."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float


class Dropout(nn.Module):
    rate: float  # rounded to 256ths

    def __call__(self, states: Float[Array, "*rows dim"]) -> Float[Array, "*rows dim"]:
        if not self.rate or not self.has_rng("dropout"):
            return states
        # Random bits are slow on a CPU, so each word of them decides four units, a byte each.
        rows, dim = states.shape[:-1], states.shape[-1]
        words = jax.random.bits(self.make_rng("dropout"), (*rows, -(-dim // 4)), jnp.uint32)
        draws = jax.lax.bitcast_convert_type(words, jnp.uint8).reshape(*rows, -1)[..., :dim]
        dropped = min(max(round(256 * self.rate), 1), 255)
        return jnp.where(draws >= dropped, states * (256 / (256 - dropped)), 0)
