"""The large matrix products, which alone may run in bfloat16. Their results are float32."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float

IN_BOUNDS = "promise_in_bounds"  # spares a gather or scatter its checks

Rows = Float[Array, "rows inner"]
Kernel = Float[Array, "inner columns"]
Result = Float[Array, "rows columns"]


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def product(rows: Rows, kernel: Kernel, dtype: str) -> Result:
    return _product(rows.astype(dtype), kernel.astype(dtype)).astype(jnp.float32)


def large_dense(features: int, dtype: str, name: str, use_bias: bool = True) -> nn.Dense:
    def multiply(rows: Array, kernel: Array, *_: object, **__: object) -> Array:
        return product(rows, kernel, dtype)

    return nn.Dense(features, use_bias, dot_general=multiply, name=name)


def outer_sum(left: Rows, right: Result) -> Kernel:
    """`left.T @ right`, which is a kernel's gradient.

    XLA's quickest CPU kernels take no transposed left operand, so the narrower one is copied.
    """
    if not on_cpu():
        return left.T @ right
    if left.shape[1] > right.shape[1]:
        return jax.lax.optimization_barrier(outer_sum(right, left)).T
    return jax.lax.optimization_barrier(left.T) @ right


@jax.custom_vjp
def _product(rows: Rows, kernel: Kernel) -> Result:
    return rows @ kernel


def _backward(saved: tuple[Rows, Kernel], gradient: Result) -> tuple[Rows, Kernel]:
    rows, kernel = saved
    return gradient @ kernel.T, outer_sum(rows, gradient)


_product.defvjp(lambda rows, kernel: (rows @ kernel, (rows, kernel)), _backward)
