"""Finds a scorer by name, folder or language. Nothing heavy is imported until it is needed."""

import importlib
import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from regat_jax.errors import RegatError
from regat_jax.export import read_model
from regat_jax.process import usable_cores
from regat_jax.ranker.scorer import KIND, Ranker
from regat_jax.scoring import BASELINES, Scorer
from regat_jax.shipped import find_model

logger = logging.getLogger(__name__)

_THREADS = "PJRT_NPROC"  # read once, when XLA starts its CPU client
NEUTRAL = "neutral"  # a ranker with no word lists, for every other language
# What stands for a model for each language: no name at all, and "ranker".
BY_LANGUAGE: dict[str | None, dict[str, str]] = {
    None: {"en": "news-en", "hi": "ranker-hi"},
    "ranker": {"en": "ranker-en", "hi": "ranker-hi"},
}


@dataclass(frozen=True)
class ScorerOptions:
    explain: bool = False
    describe_images: bool = False


def default_model(lang: str, family: str | None = None) -> str:
    return BY_LANGUAGE[family].get(lang, NEUTRAL)


def load_scorer(model: str | Path, options: ScorerOptions) -> Scorer:
    scorer = BASELINES[str(model)] if model in BASELINES else _load_exported(model, options)
    if options.explain and not isinstance(scorer, Ranker):
        logger.warning("%s has no features to explain: use --model ranker", scorer.name)
    return scorer


def _load_exported(model: str | Path, options: ScorerOptions) -> Scorer:
    shipped = {name for names in BY_LANGUAGE.values() for name in names.values()}
    names = ", ".join([*BASELINES, "ranker", *sorted(shipped), NEUTRAL])
    folder = find_model(model, f"a model folder or one of {names}")
    exported = read_model(folder)
    if exported.kind == KIND:
        return Ranker.from_export(exported, options.explain)
    if exported.kind != "regat":
        raise RegatError(f"{folder} holds a {exported.kind}, which does not summarize")

    _start_jax()
    from regat_jax.network_scorer import NetworkScorer

    return NetworkScorer.from_export(exported)


def _start_jax() -> None:
    """Leaves a core to Python, which reads and selects while the network runs.

    With a thread on every core, XLA's threads wait on each other and bulk work takes half as long
    again. A program that has imported JAX, or has set the number of threads, keeps its own choice.
    """
    if "jax" in sys.modules or _THREADS in os.environ:
        return
    os.environ[_THREADS] = str(max(usable_cores() - 1, 1))
    try:
        importlib.import_module("jax").devices()
    finally:
        del os.environ[_THREADS]
