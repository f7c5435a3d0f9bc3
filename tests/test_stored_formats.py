"""What a release wrote still opens. The fixtures are never regenerated: a new format adds one."""

import json
import shutil
from pathlib import Path

import pytest

from regat_jax import Article, Summarizer
from regat_jax.config import flatten
from regat_jax.features import FeatureStore
from regat_jax.training.job import Job, run_job

every_format = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("fixtures/format-*"))
)


def assert_same_summary(model, stored):
    expected = json.loads((stored / "summary.json").read_text())
    record = json.loads((stored / "data" / "test.jsonl").read_text().splitlines()[0])
    summary = Summarizer.load(model).summarize(Article.from_dict(record, stored / "data")).to_dict()
    for kind in ("sentences", "images"):
        assert summary[kind] == [pytest.approx(item, abs=1e-3) for item in expected[kind]]


@every_format
def test_picture_features(stored):
    assert FeatureStore.open(stored / "data").get("1.jpg").tolist() == [4, 5, 6, 7]


@every_format
def test_an_exported_model(stored):
    assert_same_summary(stored / "run" / "model", stored)


@every_format
def test_a_checkpoint_and_its_prepared_data(stored, tmp_path, capsys):
    workdir = shutil.copytree(
        stored / "run", tmp_path / "run", ignore=shutil.ignore_patterns("model")
    )
    settings = flatten(json.loads((workdir / "config.json").read_text()))
    run_job(Job(None, settings | {"data.folders": [str(stored / "data")]}, str(workdir)))
    printed = capsys.readouterr().out
    assert "Resuming" in printed and "Prepared" not in printed
    assert_same_summary(workdir / "model", stored)
