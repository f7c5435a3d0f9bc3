"""Traced and compiled programs, kept between runs."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import jax
import platformdirs

_DIGEST_BYTES = 32
_programs: dict[str, Callable[..., Any]] = {}


def cache_compiled_programs() -> None:
    """In the user's cache folder, unless JAX has already been given one."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = platformdirs.user_cache_path("regat_jax") / "compiled"
        with suppress(OSError):  # with a read-only home, each run compiles for itself
            folder.mkdir(parents=True, exist_ok=True)
            jax.config.update("jax_compilation_cache_dir", str(folder))
            jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def jit_and_keep(
    function: Callable[..., Any], identity: str, *arguments: Any
) -> Callable[..., Any]:
    """`jax.jit` for arguments of these shapes, which does not call `function` in later runs.

    JAX's own cache spares the compiler, but is found only by tracing, which takes most of a
    second. `identity` must change whenever `function` does.
    """
    shapes = jax.tree.map(lambda array: jax.ShapeDtypeStruct(array.shape, array.dtype), arguments)
    settings = [jax.config.values[f"jax_{n}"] for n in ("enable_x64", "default_matmul_precision")]
    facts = identity, shapes, settings, jax.__version__, jax.default_backend()
    name = hashlib.sha256(repr(facts).encode()).hexdigest()
    if name not in _programs:
        traced = _kept(name, lambda: jax.export.export(jax.jit(function))(*shapes).serialize())
        _programs[name] = jax.jit(jax.export.deserialize(traced).call)
    return _programs[name]


def _kept(name: str, make: Callable[[], bytearray]) -> bytearray:
    """Beside JAX's programs. A file starts with its checksum, so a damaged one is made again."""
    folder = jax.config.values["jax_compilation_cache_dir"]
    if not folder or "://" in folder or not jax.config.values["jax_enable_compilation_cache"]:
        return make()
    file = Path(folder, f"{name}.traced")
    with suppress(OSError):
        stored = file.read_bytes()
        if hashlib.sha256(stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
            return bytearray(stored[_DIGEST_BYTES:])
    content = make()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(hashlib.sha256(content).digest() + content)
    return content
