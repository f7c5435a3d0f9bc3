"""Compiled programs, kept between runs."""

import jax
import platformdirs


def cache_compiled_programs() -> None:
    """In the user's cache folder, unless JAX has already been given one."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = platformdirs.user_cache_path("regat_jax") / "compiled"
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
