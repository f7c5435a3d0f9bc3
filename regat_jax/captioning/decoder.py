"""The decoder of the paper's Figure 1: a picture's features and the words so far to the next."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Bool, Float, Int

from regat_jax.captioning.config import DecoderConfig
from regat_jax.model.dropout import Dropout
from regat_jax.model.lstm import lstm_cell

State = Float[Array, "layers 2 lanes units"]  # each layer's output and memory


class Decoder(nn.Module):
    """The picture joins every word, going in and coming out. Both ends share one word table."""

    config: DecoderConfig
    words: int

    def setup(self) -> None:
        units, layers = self.config.units, self.config.layers
        spread = nn.initializers.normal(0.5 * units**-0.5)
        self.embedding = self.param("embedding", spread, (self.words, units))
        self.word_bias = self.param("word_bias", nn.initializers.zeros, (self.words,))
        self.picture = nn.Dense(units)
        self.picture_uses = nn.Dense(2 * units)
        self.inputs = [nn.Dense(4 * units) for _ in range(layers)]
        self.recurrent = self.param(
            "recurrent", nn.initializers.lecun_normal(batch_axis=0), (layers, units, 4 * units)
        )
        self.norm = nn.LayerNorm()
        self.dropout = Dropout(self.config.dropout)
        self.picture_dropout = Dropout(self.config.picture_dropout)

    def see(self, features: Float[Array, "pictures dim"]) -> Float[Array, "pictures both"]:
        """Of standardized features: one half joins the input, and the other the output."""
        hidden = nn.gelu(self.picture(self.picture_dropout(features)) / 4)
        return self.picture_uses(hidden)

    def read(
        self,
        previous: Int[Array, "steps lanes"],
        seen: Float[Array, "steps lanes both"],
        starts: Bool[Array, "steps lanes"],
        state: State,
    ) -> tuple[Float[Array, "steps lanes words"], State]:
        """Logits for the word after each. A lane holds captions end to end, so none is padded."""
        units = self.config.units
        before, after = jnp.split(seen.reshape(-1, 2 * units), 2, axis=-1)
        hidden = self.dropout(self.embedding[previous.ravel()] * units**0.5) + before
        states = []
        for layer, project in enumerate(self.inputs):
            gates = project(hidden).reshape(*previous.shape, -1)
            outputs, last = _lstm(gates, starts, self.recurrent[layer], state[layer])
            hidden = outputs.reshape(-1, units) + (hidden if layer else 0)
            states.append(last)
        hidden = self.dropout(self.norm(hidden) + after)
        logits = hidden @ self.embedding.T + self.word_bias[None]
        return logits.reshape(*previous.shape, -1), jnp.stack(states)

    def __call__(
        self,
        features: Float[Array, "pictures dim"],
        picture: Int[Array, "steps lanes"],
        previous: Int[Array, "steps lanes"],
        starts: Bool[Array, "steps lanes"],
    ) -> Float[Array, "steps lanes words"]:
        state = blank_state(self.config, previous.shape[1])
        return self.read(previous, self.see(features)[picture], starts, state)[0]


def blank_state(config: DecoderConfig, lanes: int) -> State:
    return jnp.zeros((config.layers, 2, lanes, config.units))


def _lstm(
    gates: Float[Array, "steps lanes gates"],
    starts: Bool[Array, "steps lanes"],
    recurrent: Float[Array, "units gates"],
    state: Float[Array, "2 lanes units"],
) -> tuple[Float[Array, "steps lanes units"], Float[Array, "2 lanes units"]]:
    def advance(carried: tuple[Array, Array], step: tuple[Array, Array]) -> tuple[tuple, Array]:
        given, start = step
        output, memory = (jnp.where(start[:, None], 0, part) for part in carried)
        output, memory = lstm_cell(given + output @ recurrent, memory)
        return (output, memory), output

    last, outputs = jax.lax.scan(advance, (state[0], state[1]), (gates, starts))
    return outputs, jnp.stack(last)
