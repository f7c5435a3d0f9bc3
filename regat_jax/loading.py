"""Finds a scorer by name, folder or language. Nothing heavy is imported until it is needed."""

from dataclasses import dataclass
from pathlib import Path

from regat_jax.config import Selection
from regat_jax.errors import RegatError
from regat_jax.export import read_model
from regat_jax.scoring import BASELINES, RuleScorer, Scorer, textrank

SHIPPED = Path(__file__).parent / "models"
_NEUTRAL = RuleScorer("neutral", Selection(readable=True, link_by_caption=True), textrank)


@dataclass(frozen=True)
class ScorerOptions:
    explain: bool = False
    describe_images: bool = False


def default_model(lang: str) -> str:
    return "news-en" if lang == "en" and (SHIPPED / "news-en").is_dir() else "neutral"


def load_scorer(model: str | Path, options: ScorerOptions) -> Scorer:
    """A name wins over a folder of that name, which `./name` or a `Path` reaches."""
    rules = {**BASELINES, _NEUTRAL.name: _NEUTRAL}
    shipped = {folder.name: folder for folder in SHIPPED.glob("*") if folder.is_dir()}
    if model in rules:
        return rules[str(model)]
    folder = shipped[str(model)] if model in shipped else Path(model)
    if not folder.exists():
        names = ", ".join([*shipped, *rules])
        raise RegatError(f"there is no model {model}: give a model folder or one of {names}")
    exported = read_model(folder)
    if exported.kind != "regat":
        raise RegatError(f"{folder} holds a {exported.kind}, which does not summarize")

    from regat_jax.network_scorer import NetworkScorer

    return NetworkScorer.from_export(exported)
