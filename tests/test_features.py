import json
import pickle

import numpy as np
import pytest

from regat_jax.errors import RegatError
from regat_jax.features import FeatureStore, write_features


def vectors(count=200, dim=6):
    rng = np.random.default_rng(0)
    return {f"images/चित्र {n}.jpg": rng.normal(size=dim).astype("f4") for n in range(count)}


def test_every_path_gets_its_own_vector(tmp_path):
    assert FeatureStore.open(tmp_path) is None
    write_features(tmp_path, "toy", vectors())
    store = FeatureStore.open(tmp_path)
    assert (store.backbone, store.dim, len(store)) == ("toy", 6, 200)
    for path, vector in vectors().items():
        np.testing.assert_array_equal(store.get(path), vector)
    assert all(store.get(f"other/{n}.jpg") is None for n in range(2000))


def test_fingerprint_follows_the_content_and_not_the_order(tmp_path):
    def fingerprint(backbone, given):
        write_features(tmp_path, backbone, given)
        return FeatureStore.open(tmp_path).fingerprint

    given = {"a": np.ones(3), "b": np.zeros(3)}
    assert fingerprint("toy", given) == fingerprint("toy", dict(reversed(given.items())))
    others = [{**given, "b": np.ones(3)}, {"a": np.ones(3), "c": np.zeros(3)}, given]
    assert len({fingerprint("toy", other) for other in others} | {fingerprint("x", given)}) == 4
    assert len(list((tmp_path / "features").glob("*.npy"))) == 2


def test_another_backbone_is_refused_by_name(tmp_path):
    write_features(tmp_path, "vgg16.tv_in1k", vectors(2))
    with pytest.raises(RegatError, match=r"from vgg16\.tv_in1k, and the model needs resnet50"):
        FeatureStore.open(tmp_path, "resnet50.a1_in1k")


@pytest.mark.parametrize("bad", [np.ones(4), np.array([1, np.nan, 1]), np.ones((1, 3))])
def test_a_bad_vector_leaves_the_old_features_whole(tmp_path, bad):
    write_features(tmp_path, "toy", {"a": np.ones(3)})
    with pytest.raises(RegatError, match="finite numbers"):
        write_features(tmp_path, "toy", {"a": np.zeros(3), "b": bad})
    assert FeatureStore.open(tmp_path).get("a").tolist() == [1, 1, 1]


@pytest.mark.parametrize("damage", ["no index", "cut short", "newer"])
def test_damaged_features_are_never_taken_for_absent_ones(tmp_path, damage):
    write_features(tmp_path, "toy", vectors())
    index, array = tmp_path / "features/index.json", next(tmp_path.glob("features/vectors*"))
    if damage == "no index":
        index.unlink()
    elif damage == "cut short":
        array.write_bytes(array.read_bytes()[:500])
    else:
        index.write_text(json.dumps({"version": 2}))
    with pytest.raises(RegatError, match=r"data_prep\.extract_features"):
        FeatureStore.open(tmp_path)


def test_a_worker_process_is_sent_no_vectors(tmp_path):
    write_features(tmp_path, "toy", {"a": np.arange(10_000)})
    sent = pickle.dumps(FeatureStore.open(tmp_path))
    assert len(sent) < 1000
    assert pickle.loads(sent).get("a")[-1] == 9999
