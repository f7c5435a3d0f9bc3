"""What the network says of a batch. Reading it needs no Flax."""

from typing import NamedTuple

from jax import Array
from jaxtyping import Float


class WordPredictions(NamedTuple):
    word_logits: Float[Array, "words repeats"]
    pair_logits: Float[Array, " tokens"]
    log_length: Float[Array, " articles"]


class Predictions(NamedTuple):
    sentence_logits: Float[Array, " sentences"]
    image_logits: Float[Array, " images"]
    sentence_vectors: Float[Array, "sentences hidden"]  # of unit length, for Eq. 11-13
    image_vectors: Float[Array, "images hidden"]
    words: WordPredictions | None
