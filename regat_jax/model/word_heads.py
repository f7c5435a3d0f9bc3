"""Beyond the paper: a state for each token, and heads for the reference's words and length."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import jraph
from jax import Array
from jaxtyping import Float

from regat_jax.config import ModelConfig
from regat_jax.graph.types import MAX_REPEATS, TOKEN_CUES, TOKEN_SHAPES, WORD_CUES, Graph, Tokens
from regat_jax.model.predictions import WordPredictions
from regat_jax.model.products import product

_USUAL_REFERENCE_WORDS = 48.0


class Window(nn.Module):
    """A convolution within each passage. Shifting after each tap's product copies out no window."""

    config: ModelConfig

    @nn.compact
    def __call__(
        self, states: Float[Array, "tokens hidden"], tokens: Tokens
    ) -> Float[Array, "tokens hidden"]:
        reach, hidden = self.config.context_width // 2, self.config.hidden_dim
        taps = 2 * reach + 1
        kernel = self.param("kernel", nn.initializers.lecun_normal(), (taps * hidden, hidden))
        total = self.param("bias", nn.initializers.zeros, (hidden,))[None]
        padded = jnp.pad(states, ((reach, reach), (0, 0)))
        for shift, tap in enumerate(jnp.split(kernel, taps), -reach):
            inside = (tokens.position >= -shift) & (tokens.remaining > shift)
            terms = product(padded, tap, self.config.compute_dtype)
            total += inside[:, None] * terms[reach + shift :][: len(states)]
        return total


class TokenEncoder(nn.Module):
    """One convolution over each passage's tokens, with their words' counts."""

    config: ModelConfig

    @nn.compact
    def __call__(
        self, vectors: Float[Array, "forms dim"], graph: Graph
    ) -> Float[Array, "tokens hidden"]:
        tokens, contexts, hidden = graph.tokens, graph.contexts, self.config.hidden_dim
        own = [
            graph.words.counts[contexts.word, :-WORD_CUES],
            contexts.counts[:, :-TOKEN_CUES],
            jax.nn.one_hot(contexts.shape, TOKEN_SHAPES),
            jnp.log1p(jnp.stack([tokens.position, tokens.remaining], axis=1)) / 2 - 1,
        ]
        states = nn.Dense(hidden, name="forms")(vectors)[tokens.form]
        states += nn.Dense(hidden, use_bias=False, name="counts")(jnp.concatenate(own, axis=1))

        return states + nn.relu(Window(self.config, name="window")(states, tokens))


def pool(
    rows: Float[Array, "rows dim"], segment_of_row: Array, segments: int
) -> Float[Array, "segments dim"]:
    """The mean of each segment, and zero for an empty one."""
    sizes = jraph.segment_sum(jnp.ones(len(rows)), segment_of_row, segments)
    return jraph.segment_sum(rows, segment_of_row, segments) / jnp.maximum(sizes, 1)[:, None]


class WordHeads(nn.Module):
    config: ModelConfig

    @nn.compact
    def __call__(
        self,
        token_states: Float[Array, "tokens hidden"],
        word_states: Float[Array, "words hidden"],
        passage_states: Float[Array, "passages hidden"],
        encoded_sentences: Float[Array, "sentences hidden"],
        graph: Graph,
    ) -> WordPredictions:
        contexts, hidden = graph.contexts, self.config.hidden_dim

        def dense(name: str, inputs: Float[Array, "rows _"]) -> Float[Array, "rows hidden"]:
            return nn.Dense(hidden, use_bias=False, name=name)(inputs)

        # Each mention of a word, now knowing how much its word and its passage matter.
        mentions = nn.relu(
            dense("token", token_states)
            + dense("pair_counts", contexts.counts)
            + dense("word", word_states)[contexts.word]
            + dense("next_word", word_states)[contexts.next_word]
            + nn.Dense(hidden, name="passage")(passage_states)[graph.tokens.passage]
        )
        rare = nn.initializers.constant(-3.0)
        pair_logits = nn.Dense(1, bias_init=rare, name="pair_logit")(mentions)[:, 0]

        said = jnp.log1p(jraph.segment_sum(mentions, contexts.word, len(word_states)))
        inputs = jnp.concatenate([word_states, said, graph.words.counts], axis=1)
        words = nn.relu(nn.Dense(hidden, name="word_hidden")(inputs))
        word_logits = nn.Dense(MAX_REPEATS, bias_init=rare, name="word_logits")(words)

        articles = pool(encoded_sentences, graph.sentences.article, len(graph.articles.real))
        articles = nn.relu(nn.Dense(hidden, name="length_hidden")(articles))
        change = nn.Dense(1, kernel_init=nn.initializers.zeros, name="length")(articles)[:, 0]
        return WordPredictions(word_logits, pair_logits, jnp.log(_USUAL_REFERENCE_WORDS) + change)


def expected_overlap(predictions: WordPredictions, graph: Graph) -> Float[Array, "passages 2"]:
    """Each passage's expected word and pair overlap with the reference, as inputs near 1."""
    contexts, passages = graph.contexts, len(graph.sentences.length) + len(graph.images.length)
    columns = [
        nn.sigmoid(predictions.word_logits[:, 0])[contexts.word] * contexts.is_word,
        nn.sigmoid(predictions.pair_logits) * contexts.starts_pair,
        contexts.is_word,
    ]
    sums = jraph.segment_sum(jnp.stack(columns, axis=1), graph.tokens.passage, passages)
    overlap = sums[:, :2] / (sums[:, 2:] + _USUAL_REFERENCE_WORDS / 2)
    return jax.lax.stop_gradient(jnp.log(overlap + 0.01) + 3)
