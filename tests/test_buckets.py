"""`gs://` paths, against a local folder that stands in for the object store.

Orbax and TensorBoard reach a bucket with clients of their own, so they are not covered.
"""

import sys
import types

import jax
import numpy as np
import pytest
import tiny
from etils.epath import backend
from fsspec.implementations.dirfs import DirFileSystem
from fsspec.implementations.local import LocalFileSystem

from regat_jax.export import read_model, write_model
from regat_jax.features import write_features
from regat_jax.training.regat_task import RegatTask
from regat_jax.training.workdir import Workdir


class Bucket(DirFileSystem):
    @classmethod
    def _strip_protocol(cls, path):
        return str(path).removeprefix("gs://")


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    store = Bucket("store", fs=LocalFileSystem(auto_mkdir=True), skip_instance_cache=True)
    store.path = str(tmp_path / "store")
    monkeypatch.setattr(type(backend.fsspec_backend), "fs", lambda self, path: store)
    monkeypatch.setitem(sys.modules, "gcsfs", types.ModuleType("gcsfs"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "store" / "bucket"


def test_data_features_and_the_export_in_a_bucket(bucket):
    write_features(tiny.write_corpus(bucket / "data", train=6), "toy", {"a.jpg": np.ones(4)})
    workdir = Workdir("gs://bucket/run")
    with workdir.claimed():
        task = RegatTask(tiny.config(data__folders=["gs://bucket/data"]), workdir.prepared, None)
        workdir.record(task.identity)
    assert task.report["train articles"] == 6
    assert task.stores[0].get("a.jpg").tolist() == [1, 1, 1, 1]
    assert workdir.read("run.json")["identity"] == task.identity

    shapes = jax.eval_shape(task.initial_params, jax.random.key(0))
    for value in (1, 2):
        write_model(
            workdir.model, task.export(jax.tree.map(lambda s, v=value: np.full(s.shape, v), shapes))
        )
        assert (read_model(workdir.model).weights["vectors"] == value).all()
    assert sorted(path.name for path in (bucket / "run").iterdir()) == ["model", "run.json"]
