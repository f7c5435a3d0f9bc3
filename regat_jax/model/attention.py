"""The relation-enhanced graph attention layer: Eq. 1-7 of the paper."""

import math
from collections.abc import Sequence
from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
import jraph
import numpy as np
from jax import Array
from jaxtyping import Bool, Float, Int

from regat_jax.config import ModelConfig
from regat_jax.model.dropout import Dropout
from regat_jax.model.products import IN_BOUNDS, large_dense, product

LEAKY_SLOPE = 0.2
_JOINED_COLUMNS = 64


def elu(x: Float[Array, "rows dim"]) -> Float[Array, "rows dim"]:
    """`nn.elu` uses expm1, which takes twice as long for a precision that does not matter here."""
    return jnp.where(x > 0, x, jnp.exp(jnp.where(x > 0, 0, x)) - 1)


Values = Float[Array, "senders width"]
Weights = Float[Array, "edges heads"]
Ends = Int[Array, " edges"]
Sums = Float[Array, "receivers width"]


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def weighted_sums(
    receivers: int, values: Values, weights: Weights, sender_of_edge: Ends, receiver_of_edge: Ends
) -> Sums:
    """For each receiver, its senders' values, with each head's columns under that head's weight."""
    by_head = values.reshape(len(values), weights.shape[1], -1)
    messages = by_head.at[sender_of_edge].get(mode=IN_BOUNDS) * weights[:, :, None]
    return jraph.segment_sum(messages, receiver_of_edge, receivers).reshape(receivers, -1)


def _weighted_sums_backward(
    receivers: int, saved: tuple[Values, Weights, Ends, Ends], gradient: Sums
) -> tuple[Values, Weights, None, None]:
    """Twice as quick as autodiff's, which sums a head's few columns with a slow reduction."""
    values, weights, sender_of_edge, receiver_of_edge = saved
    of_values = weighted_sums(len(values), gradient, weights, receiver_of_edge, sender_of_edge)
    terms = gradient.at[receiver_of_edge].get(mode=IN_BOUNDS)
    terms *= values.at[sender_of_edge].get(mode=IN_BOUNDS)
    heads = weights.shape[1]
    head_of_column = np.eye(heads, dtype=np.float32).repeat(values.shape[1] // heads, axis=0)
    return of_values, terms @ head_of_column, None, None


weighted_sums.defvjp(
    lambda receivers, *arrays: (weighted_sums(receivers, *arrays), arrays), _weighted_sums_backward
)


class AttentionPass(nn.Module):
    """Updates one side of the graph from the other.

    Both attention scores are sums of terms that depend on one node or one relation. Those are
    computed once each, and an edge only looks them up.
    """

    config: ModelConfig

    @nn.compact
    def __call__(
        self,
        receivers: Float[Array, "receivers hidden"],
        senders_by_type: Sequence[Float[Array, "_ hidden"]],
        relations: Float[Array, "relations edge"],
        receiver_of_edge: Int[Array, " edges"],
        sender_of_edge: Int[Array, " edges"],
        relation_of_edge: Int[Array, " edges"],
        real_edges: Bool[Array, " edges"],
    ) -> Float[Array, "receivers hidden"]:
        config = self.config
        scores = []
        if config.node_heads:
            senders = jnp.concatenate(senders_by_type)
            scores.append(self.node_scores(receivers, senders, receiver_of_edge, sender_of_edge))
        if config.relation_heads:
            scores.append(self.relation_scores(relations)[relation_of_edge])

        # Eq. 2: one softmax for each receiver and head, over its neighbours of every type.
        real = real_edges[:, None]
        logits = nn.leaky_relu(jnp.concatenate(scores, axis=1), LEAKY_SLOPE)
        weights = real * jraph.segment_softmax(
            jnp.where(real, logits, -1e9), receiver_of_edge, len(receivers)
        )

        # Eq. 3 and 5: each type of sender has its own weights.
        width = len(scores) * config.hidden_dim
        values = jnp.concatenate(
            [
                large_dense(width, config.compute_dtype, f"values_{kind}", use_bias=False)(states)
                for kind, states in enumerate(senders_by_type)
            ]
        )
        heads = weighted_sums(len(receivers), values, weights, sender_of_edge, receiver_of_edge)
        return self.feed_forward(receivers + self.join_heads(heads, len(scores)))

    def relation_scores(
        self, relations: Float[Array, "relations edge"]
    ) -> Float[Array, "relations heads"]:
        """Eq. 1, before its LeakyReLU."""
        inner = nn.Dense(self.config.edge_dim, name="relation_1")(relations)
        return nn.Dense(self.config.heads, name="relation_2")(inner)

    def node_scores(
        self,
        receivers: Float[Array, "receivers hidden"],
        senders: Float[Array, "senders hidden"],
        receiver_of_edge: Int[Array, " edges"],
        sender_of_edge: Int[Array, " edges"],
    ) -> Float[Array, "edges heads"]:
        """Eq. 4, before its LeakyReLU, with `a` multiplied into each `W` first."""
        hidden, heads = self.config.hidden_dim, self.config.heads
        w = self.param("node_w", nn.initializers.normal(hidden**-0.5), (2, hidden, hidden))
        a = self.param("node_a", nn.initializers.normal((2 * hidden / heads) ** -0.5), (2, hidden))
        folded = (w * a[:, None]).reshape(2, hidden, heads, -1).sum(-1)
        of_receivers = product(receivers, folded[0], "float32")[receiver_of_edge]
        return of_receivers + product(senders, folded[1], "float32")[sender_of_edge]

    def join_heads(
        self, heads: Float[Array, "receivers kinds_hidden"], kinds: int
    ) -> Float[Array, "receivers hidden"]:
        """Eq. 6, as a block-diagonal product for each few heads, which beats one for each head."""
        hidden, count = self.config.hidden_dim, self.config.heads
        size = hidden // count
        init = nn.initializers.normal((kinds * size) ** -0.5)
        kernel = self.param("join_kernel", init, (kinds, count, size, size))
        bias = self.param("join_bias", nn.initializers.zeros, (1, hidden))
        few = count // math.gcd(count, max(hidden // _JOINED_COLUMNS, 1))
        heads, joined = heads.reshape(len(heads), kinds, count, size), []
        for group in (slice(first, first + few) for first in range(0, count, few)):
            blocks = kernel[:, group, :, None, :] * jnp.eye(few)[None, :, None, :, None]
            inputs = elu(heads[:, :, group].reshape(len(heads), -1))
            joined.append(
                product(inputs, blocks.reshape(-1, few * size), self.config.compute_dtype)
            )
        return elu(jnp.concatenate(joined, axis=1) + bias)

    def feed_forward(
        self, states: Float[Array, "receivers hidden"]
    ) -> Float[Array, "receivers hidden"]:
        """Eq. 7, with HeterSumGraph's residual and LayerNorm."""
        config = self.config
        inner = nn.relu(large_dense(config.ffn_dim, config.compute_dtype, "ffn_1")(states))
        update = large_dense(config.hidden_dim, config.compute_dtype, "ffn_2")(inner)
        return nn.LayerNorm(name="norm")(states + Dropout(config.dropout)(update))
