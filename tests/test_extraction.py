"""With a tiny timm network of random weights, so that nothing is downloaded."""

import json

import numpy as np
import pytest
from PIL import Image

from data_prep import extract_features
from regat_jax import vision
from regat_jax.article import Article
from regat_jax.errors import RegatError
from regat_jax.features import FeatureStore

timm = pytest.importorskip("timm")
torch = pytest.importorskip("torch")

NETWORK = "test_resnet"
PATHS = [f"{n}.png" for n in range(9)]


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = timm.create_model(NETWORK, zero_init_last=False)
    network(torch.randn(2, 3, 64, 64) + 1)  # gives batch norm something to do
    return network.eval()


@pytest.fixture
def data(tmp_path, network, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    torch.save(network.state_dict(), tmp_path / "weights.pth")
    rng = np.random.default_rng(0)
    for path in PATHS:
        Image.fromarray(rng.integers(0, 256, (3, 4, 3), "u1")).resize((240, 180)).save(
            tmp_path / path
        )
    (tmp_path / "bad.png").write_text("not a picture")
    images = [{"path": path} for path in ["gone.png", "bad.png", *PATHS, PATHS[0]]]
    (tmp_path / "train.jsonl").write_text(json.dumps({"text": "Text.", "images": [*images, {}]}))
    return tmp_path


def extract(data, capsys):
    extract_features.main([str(data), "--backbone", NETWORK, "--weights", f"{data}/weights.pth"])
    return capsys.readouterr()


def test_features_are_timms_own_and_bad_pictures_are_named(data, network, capsys):
    out, err = extract(data, capsys)
    assert "9 extracted, 0 cached, 1 missing, 1 corrupt, 0 enormous" in out
    assert "gone.png: missing picture" in err and "bad.png: corrupt picture" in err
    store = FeatureStore.open(data)
    assert store.get("bad.png") is None
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    with torch.no_grad():
        pixels = torch.stack([transform(Image.open(data / path)) for path in PATHS])
        expected = network.forward_head(network.forward_features(pixels), pre_logits=True)
    np.testing.assert_allclose([store.get(path) for path in PATHS], expected, atol=1e-5)


def test_an_interrupted_run_resumes_and_only_new_content_is_extracted(data, capsys, monkeypatch):
    monkeypatch.setattr(vision.extraction, "GROUP", 4)
    forward, calls = vision.Backbone.__call__, []

    def interrupted(self, crops):
        if calls:
            raise KeyboardInterrupt
        calls.append(len(crops))
        return forward(self, crops)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(vision.Backbone, "__call__", interrupted)
        extract(data, capsys)
    with pytest.raises(RegatError, match="unfinished"):
        FeatureStore.open(data)
    assert f"{9 - calls[0]} extracted, {calls[0]} cached" in extract(data, capsys).out

    before = FeatureStore.open(data)
    (data / "1.png").replace(data / "0.png")
    Image.new("RGB", (50, 50), "red").save(data / "1.png")
    assert "1 extracted, 8 cached" in extract(data, capsys).out
    np.testing.assert_array_equal(FeatureStore.open(data).get("0.png"), before.get("1.png"))


def test_other_weights_share_no_name_and_no_cache(data, capsys):
    extract(data, capsys)
    first = FeatureStore.open(data).backbone
    torch.save(timm.create_model(NETWORK).state_dict(), data / "weights.pth")
    assert "9 extracted" in extract(data, capsys).out
    assert FeatureStore.open(data).backbone != first


def test_a_model_extracts_the_features_that_it_was_trained_on(data, capsys):
    extract(data, capsys)
    store = FeatureStore.open(data)
    (data / "weights.pth").unlink()
    (data / "elsewhere").mkdir()
    images = [{"path": f"../{path}"} for path in [*PATHS, "gone.png"]]
    article = Article("Text.", images=images, folder=data / "elsewhere")
    *found, gone = vision.PictureFeatures(store.backbone).of(article)
    assert gone is None
    np.testing.assert_allclose(found, [store.get(path) for path in PATHS], atol=1e-5)


def test_a_thin_banner_is_cropped_before_it_is_scaled(data):
    backbone = vision.Backbone(vision.register_weights(NETWORK, data / "weights.pth"))
    banner = Image.new("RGB", (500_000, 1), "red")
    assert backbone.crop(banner).mean(axis=(1, 2)).tolist() == [255, 0, 0]


def test_names():
    assert vision.backbone.canonical_name("timm/resnet50") == "resnet50.a1_in1k"
    assert vision.backbone.canonical_name(vision.DEFAULT_BACKBONE) == "resnet152.a1_in1k"
    for name in ("resnet51", "resnet50.no_such_tag", "weights.pth"):
        with pytest.raises(RegatError, match="timm has no backbone"):
            vision.Backbone(name)


def test_wrong_folders_and_weights_are_named(data, capsys):
    (data / "weights.pth").write_text("not weights")
    with pytest.raises(RegatError, match="can't load the weights of test_resnet"):
        extract(data, capsys)
    (data / "train.jsonl").write_text('{"text": "Text.", "images": [{"path": "gone.png"}]}')
    with pytest.raises(RegatError, match=r"gone\.png; none is there"):
        extract(data, capsys)
    assert FeatureStore.open(data) is None
