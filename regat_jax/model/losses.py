"""Eq. 8-14 of the paper, and the word heads' losses. Each is summed over a batch's articles."""

import jax.numpy as jnp
import optax
from jax import Array
from jaxtyping import Bool, Float

from regat_jax.config import LossConfig
from regat_jax.graph.types import MAX_REPEATS, Graph
from regat_jax.model.predictions import Predictions


def cross_entropy(
    logits: Float[Array, "*rows"], labels: Bool[Array, "*rows"], real: Bool[Array, "*#rows"]
) -> Float[Array, ""]:
    """Eq. 8 and 9."""
    return jnp.where(real, optax.sigmoid_binary_cross_entropy(logits, labels), 0).sum()


def hardest_negative(predictions: Predictions, graph: Graph, margin: float) -> Float[Array, ""]:
    """Eq. 12. A negative is any real picture of the batch that the sentence is not linked to."""
    images = graph.images
    cosines = predictions.sentence_vectors[images.link] @ predictions.image_vectors.T
    also_positive = images.linked[None] & (images.link[:, None] == images.link[None])
    negative = graph.articles.real[images.article][None] & ~also_positive
    hardest = jnp.where(negative, cosines, -1 - margin).max(1)
    return jnp.where(images.linked, jnp.maximum(margin - cosines.diagonal() + hardest, 0), 0).sum()


def losses(
    predictions: Predictions, graph: Graph, config: LossConfig
) -> dict[str, Float[Array, ""]]:
    """Each term by name, and under "loss" their weighted sum: Eq. 14."""
    sentences, images, real = graph.sentences, graph.images, graph.articles.real
    terms = {
        "sentences": cross_entropy(
            predictions.sentence_logits, sentences.label, real[sentences.article]
        ),
        "images": cross_entropy(predictions.image_logits, images.label, real[images.article]),
    }
    if config.contrastive:
        terms["contrastive"] = hardest_negative(predictions, graph, config.margin)
    if (words := predictions.words) is not None:
        repeated = graph.words.label[:, None] > jnp.arange(MAX_REPEATS)[None]
        terms["words"] = cross_entropy(words.word_logits, repeated, graph.words.scored[:, None])
        contexts, length = graph.contexts, graph.articles.reference_length
        terms["pairs"] = cross_entropy(words.pair_logits, contexts.label, contexts.starts_pair)
        errors = (words.log_length - jnp.log(jnp.maximum(length, 1))) ** 2
        terms["length"] = jnp.where(length > 0, errors, 0).sum()
    weighted = [getattr(config, name) * term for name, term in terms.items()]
    return {"loss": jnp.stack(weighted).sum(), **terms}
