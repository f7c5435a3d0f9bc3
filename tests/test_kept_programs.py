"""Programs that outlive the process that traced them."""

import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from regat_jax import compilation

ONES = np.ones(3, np.float32)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs `factor * x` as a new process would, and tells whether it had to be traced."""

    def run(identity, factor, x=ONES, folder=tmp_path):
        monkeypatch.setattr(compilation, "_programs", {})
        traced, usual = [], jax.config.values["jax_compilation_cache_dir"]
        jax.config.update("jax_compilation_cache_dir", str(folder))
        try:
            program = compilation.jit_and_keep(
                lambda x: traced.append(1) or factor * x, identity, x
            )
        finally:
            jax.config.update("jax_compilation_cache_dir", usual)
        return float(program(x).sum()), bool(traced)

    return run


def test_a_program_is_traced_once_for_each_identity_and_shape(run):
    assert run("twice", 2) == (6, True)
    assert run("twice", 2) == (6, False)
    assert run("thrice", 3) == (9, True)
    assert run("twice", 2, ONES[:2]) == (4, True)


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_file_that_was_cut_short_is_made_again(run, tmp_path, kept):
    run("twice", 2)
    (file,) = tmp_path.glob("*.traced")
    file.write_bytes(file.read_bytes()[:kept])
    assert run("twice", 2) == (6, True)
    assert run("twice", 2) == (6, False)


def test_a_folder_that_cannot_be_written_is_no_error(run, tmp_path):
    (tmp_path / "file").touch()
    assert run("twice", 2, folder=tmp_path / "file" / "cache") == (6, True)


def test_a_second_run_gives_the_same_summary_without_flax(tmp_path):
    code = """
import sys
from regat_jax import Summarizer
print(Summarizer.load().summarize("The dam opened on Monday. It was the first of two.").to_dict())
print("flax" in sys.modules)
"""
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        for _ in range(2)
    )
    assert "news-en" in first
    assert second == first.replace("\nTrue\n", "\nFalse\n") != first
