"""Dropout that is on whenever the caller supplies a "dropout" key."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float


class Dropout(nn.Module):
    rate: float

    def __call__(self, states: Float[Array, "rows dim"]) -> Float[Array, "rows dim"]:
        if not self.rate or not self.has_rng("dropout"):
            return states
        keep = jax.random.bernoulli(self.make_rng("dropout"), 1 - self.rate, states.shape)
        return jnp.where(keep, states / (1 - self.rate), 0)
