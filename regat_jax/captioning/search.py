"""Beam search for a batch of pictures, as one compiled loop."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Bool, Float, Int

from regat_jax.captioning.config import SearchConfig
from regat_jax.captioning.decoder import Decoder, State, blank_state
from regat_jax.captioning.words import END, UNKNOWN

_NEVER = -1e9


class _Beams(NamedTuple):
    step: Int[Array, ""]
    words: Int[Array, "pictures beam length"]  # END from `step` on
    log_chances: Float[Array, "pictures beam"]
    ended: Bool[Array, "pictures beam"]
    state: State


@partial(jax.jit, static_argnums=(0, 1))
def beam_search(
    decoder: Decoder, search: SearchConfig, params: Any, features: Float[Array, "pictures dim"]
) -> Int[Array, "pictures length"]:
    """The best caption of each picture, filled out with END."""
    pictures, width = len(features), search.beam
    bound = decoder.bind({"params": params})
    seen = jnp.repeat(bound.see(features), width, axis=0)[None]
    rows = jnp.arange(pictures)[:, None]

    def extend(beams: _Beams) -> _Beams:
        words = beams.words.reshape(pictures * width, -1)
        previous = words[:, beams.step - 1][None]  # at step 0 the last column, which is END
        logits, state = bound.read(previous, seen, jnp.zeros_like(previous, bool), beams.state)
        options = _allowed(jax.nn.log_softmax(logits[0]), words, beams.step)
        # A caption that has ended goes on in one way, at no cost.
        stay = jnp.where(jnp.arange(decoder.words) == END, 0, _NEVER)[None]
        options = jnp.where(beams.ended.reshape(-1, 1), stay, options)
        totals = (beams.log_chances.reshape(-1, 1) + options).reshape(pictures, -1)
        log_chances, best = jax.lax.top_k(totals, width)
        parent, word = jnp.divmod(best, decoder.words)
        return _Beams(
            beams.step + 1,
            beams.words[rows, parent].at[:, :, beams.step].set(word),
            log_chances,
            word == END,
            state[:, :, (rows * width + parent).ravel()],
        )

    start = _Beams(
        jnp.array(0),
        jnp.full((pictures, width, search.max_words), END),
        jnp.full((pictures, width), _NEVER, jnp.float32).at[:, 0].set(0),
        jnp.zeros((pictures, width), bool),
        blank_state(decoder.config, pictures * width),
    )
    beams = jax.lax.while_loop(
        lambda beams: (beams.step < search.max_words) & ~beams.ended.all(), extend, start
    )
    lengths = (beams.words != END).sum(-1) + 1
    best = jnp.argmax(beams.log_chances / lengths**search.length_penalty, axis=1)
    return beams.words[rows[:, 0], best]


def _allowed(
    options: Float[Array, "lanes words"], words: Int[Array, "lanes length"], step: Int[Array, ""]
) -> Float[Array, "lanes words"]:
    """No unknown word, no empty caption, and no three words that the caption already has."""
    again = (words[:, :-2] == words[:, step - 2, None]) & (
        words[:, 1:-1] == words[:, step - 1, None]
    )
    repeats = jnp.where(again & (words[:, 2:] != END), words[:, 2:], UNKNOWN)
    options = options.at[jnp.arange(len(words))[:, None], repeats].set(_NEVER)
    return options.at[:, UNKNOWN].set(_NEVER).at[:, END].add(jnp.where(step, 0, _NEVER))
