"""ReGAT-Summ: encode the nodes, pass attention between words and passages, and score."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float

from regat_jax.config import ModelConfig
from regat_jax.graph.types import TFIDF_BUCKETS, Graph, familiar_position
from regat_jax.model.attention import AttentionPass
from regat_jax.model.convolution import NgramEncoder, sinusoids
from regat_jax.model.dropout import Dropout
from regat_jax.model.lstm import BiLSTM
from regat_jax.model.predictions import Predictions
from regat_jax.model.products import large_dense
from regat_jax.model.word_heads import (
    TokenEncoder,
    WordHeads,
    expected_overlap,
    pool,
)


class ReGAT(nn.Module):
    """`longest` is the most sentences in one article of a batch. No weight depends on it."""

    config: ModelConfig
    longest: int

    @nn.compact
    def __call__(self, vectors: Float[Array, "vocabulary dim"], graph: Graph) -> Predictions:
        return self.predict(self.look_up(vectors, graph), graph)

    def look_up(
        self, vectors: Float[Array, "vocabulary dim"], graph: Graph
    ) -> Float[Array, "forms dim"]:
        forms = graph.forms
        if self.config.word_dropout and self.has_rng("dropout"):
            key = self.make_rng("dropout")
            forms *= jax.random.bernoulli(key, 1 - self.config.word_dropout, forms.shape)
        return jnp.asarray(vectors)[forms]

    def predict(self, vectors: Float[Array, "forms dim"], graph: Graph) -> Predictions:
        config, edges = self.config, graph.edges
        count = len(graph.sentences.length)
        tokens = (
            TokenEncoder(config, name="tokens")(vectors, graph) if config.predicts_words else None
        )
        encoded = self.encode_passages(vectors, tokens, graph)
        words = self.encode_words(vectors, tokens, graph)
        sentences, captions = encoded[:count], encoded[count:]
        images = self.encode_images(captions, graph)

        # Section 4.1.3: an edge's relation is its TF-IDF bucket, or its picture's caption.
        buckets = self.param("buckets", nn.initializers.normal(1), (TFIDF_BUCKETS, config.edge_dim))
        relations = jnp.concatenate([buckets, nn.Dense(config.edge_dim, name="captions")(captions)])
        relation = jnp.where(
            edges.passage < count, edges.bucket, edges.passage - count + TFIDF_BUCKETS
        )

        passages = jnp.concatenate([sentences, images])
        for layer in range(config.layers):
            by_type = [passages[:count], passages[count:]]
            words = AttentionPass(config, name=f"words_{layer}")(
                words, by_type, relations, edges.word, edges.passage, relation, edges.real
            )
            passages = AttentionPass(config, name=f"passages_{layer}")(
                passages, [words], relations, edges.passage, edges.word, relation, edges.real
            )

        word_predictions, evidence = None, passages
        if tokens is not None:
            heads = WordHeads(config, name="word_heads")
            word_predictions = heads(tokens, words, passages, sentences, graph)
            evidence = jnp.concatenate(
                [passages, expected_overlap(word_predictions, graph)], axis=1
            )
        unit = passages * jax.lax.rsqrt((passages**2).sum(1, keepdims=True) + 1e-12)
        return Predictions(  # Eq. 10
            nn.Dense(1, name="sentence_logit")(evidence[:count])[:, 0],
            nn.Dense(1, name="image_logit")(evidence[count:])[:, 0],
            unit[:count],
            unit[count:],
            word_predictions,
        )

    def encode_passages(
        self,
        vectors: Float[Array, "forms dim"],
        tokens: Float[Array, "tokens hidden"] | None,
        graph: Graph,
    ) -> Float[Array, "passages hidden"]:
        """Section 4.1.2: each passage's own n-grams, joined with a BiLSTM's view of its place."""
        config, sentences = self.config, graph.sentences
        passages = len(sentences.length) + len(graph.images.length)
        parts = []
        if config.conv_widths:
            ngrams = NgramEncoder(
                config.conv_widths, config.conv_channels, config.compute_dtype, name="ngrams"
            )
            parts.append(ngrams(vectors, graph.tokens, passages))
        if tokens is not None:
            shared = sentences.counts.shape[1]
            parts.append(pool(tokens, graph.tokens.passage, passages))
            parts.append(jnp.concatenate([sentences.counts, graph.images.counts[:, :shared]]))
        local = in_context = jnp.concatenate(parts, axis=1)
        for layer in range(config.lstm_layers):
            lstm = BiLSTM(config.lstm_dim, self.longest, name=f"lstm_{layer}")
            in_context = Dropout(config.dropout)(lstm(in_context, graph))
        positions = jnp.pad(sentences.position, (0, len(graph.images.length)))
        if tokens is not None:
            positions = familiar_position(positions)
        local += sinusoids(positions, local.shape[1])
        both = [
            nn.Dense(config.hidden_dim, name="local")(local),
            nn.Dense(config.hidden_dim, name="in_context")(in_context),
        ]
        return nn.Dense(config.hidden_dim, name="passages")(jnp.concatenate(both, axis=1))

    def encode_words(
        self,
        vectors: Float[Array, "forms dim"],
        tokens: Float[Array, "tokens hidden"] | None,
        graph: Graph,
    ) -> Float[Array, "words hidden"]:
        project = large_dense(self.config.hidden_dim, "float32", "words")
        if tokens is None:
            return project(vectors)[graph.words.form]
        contexts = pool(tokens, graph.contexts.word, len(graph.words.form))
        return project(jnp.concatenate([contexts, graph.words.counts], axis=1))

    def encode_images(
        self, captions: Float[Array, "images hidden"], graph: Graph
    ) -> Float[Array, "images hidden"]:
        """A picture starts from its pixels' features, or from its caption if it has none."""
        images, states = graph.images, captions
        if self.config.image_features and images.pixels.shape[1]:
            # Backbones differ in scale by orders of magnitude.
            pixels = images.pixels * jax.lax.rsqrt(
                (images.pixels**2).mean(1, keepdims=True) + 1e-12
            )
            seen = nn.Dense(self.config.hidden_dim, name="pixels")(pixels)
            states = jnp.where(images.has_pixels[:, None], seen, captions)
        if self.config.predicts_words:
            states += nn.Dense(self.config.hidden_dim, name="image_counts")(images.counts)
        return states
