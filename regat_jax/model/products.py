"""The large matrix products, which alone may run in bfloat16. Their results are float32."""

import flax.linen as nn
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float


def product(
    rows: Float[Array, "rows inner"], kernel: Float[Array, "inner columns"], dtype: str
) -> Float[Array, "rows columns"]:
    return (rows.astype(dtype) @ kernel.astype(dtype)).astype(jnp.float32)


def large_dense(features: int, dtype: str, name: str, use_bias: bool = True) -> nn.Dense:
    def multiply(rows: Array, kernel: Array, *_: object, **__: object) -> Array:
        return product(rows, kernel, dtype)

    return nn.Dense(features, use_bias, dot_general=multiply, name=name)
