import itertools
import json
from dataclasses import replace

import jax
import numpy as np
import pytest
from PIL import Image

from regat_jax import Article, RegatError, Summarizer
from regat_jax.captioning import describing
from regat_jax.captioning.captioner import Captioner
from regat_jax.captioning.config import CaptionerConfig, DecoderConfig, SearchConfig
from regat_jax.captioning.decoder import Decoder
from regat_jax.captioning.search import beam_search
from regat_jax.captioning.words import END, bleu, caption_words
from regat_jax.cli import main
from regat_jax.config import override
from regat_jax.features import write_features
from regat_jax.shipped import SHIPPED
from regat_jax.training.captioner_task import CaptionerTask
from regat_jax.vision import PictureFeatures

CAPTIONS = ["एक कुत्ता दौड़ रहा है", "दो बच्चे नदी में तैरते हैं", "लाल कार"]
KINDS = np.kron(np.eye(3), np.ones(8)).astype(np.float32)
SMALL = {"model.units": 16, "train.batch_size": 8, "train.epochs": 8, "train.learning_rate": 0.02}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three kinds of picture, each with its own caption."""
    folder, rng, vectors = tmp_path_factory.mktemp("photos"), np.random.default_rng(0), {}
    for split, count in (("train", 150), ("valid", 6), ("test", 6)):
        lines = []
        for i in range(count):
            vectors[path := f"{split}{i}.jpg"] = KINDS[i % 3] + 0.1 * rng.random(24)
            lines.append({"sentences": [CAPTIONS[i % 3] + "।"], "images": [{"path": path}]})
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    write_features(folder, "toy", vectors)
    return folder


@pytest.fixture(scope="module")
def task(folder):
    return CaptionerTask(override(CaptionerConfig(), {**SMALL, "data.folders": [str(folder)]}))


@pytest.fixture(scope="module")
def model(folder):
    settings = [f"--config.{key}={value}" for key, value in SMALL.items()]
    where = [f"--data={folder}", f"--workdir={folder / 'run'}"]
    assert main(["train", "--config=configs/captioner_hi.py", *where, *settings]) == 0
    return folder / "run" / "model"


def test_training_learns_to_caption_from_the_picture(model):
    assert Captioner.load(model).caption([*KINDS, None]) == [*CAPTIONS, None]
    assert json.loads((model.parent / "metrics.json").read_text())["test"]["bleu4"] > 99


def test_an_epoch_has_every_caption_once_and_little_padding(task):
    plan = task.plan(0)
    assert sorted(itertools.chain(*plan)) == list(range(150))
    assert plan != task.plan(1)
    real = np.array([task.batch(examples).real for examples in plan])
    assert real.sum() == sum(len(caption.words) for caption in task.train)
    assert real.mean() > 0.85


def test_captions_that_share_a_lane_do_not_see_each_other(task):
    params = task.initial_params(jax.random.key(0))
    loss = jax.jit(lambda batch: task.loss(params, {}, batch, None)[0]["loss"])
    alone = sum(loss(task.batch([example])) for example in range(4))
    assert float(loss(task.batch(range(4)))) == pytest.approx(float(alone), rel=1e-5)
    assert loss(task.batch(())) == 0


def test_a_wide_beam_finds_the_best_of_all_captions():
    decoder = Decoder(DecoderConfig(units=8), words=5)
    features = 8 * np.random.default_rng(0).normal(size=(6, 4)).astype(np.float32)
    captions = [c for n in (1, 2, 3) for c in itertools.product((2, 3, 4), repeat=n)]
    following = np.array([[*c, END, END][:3] for c in captions]).T  # three words are cut short
    previous = np.vstack([np.full(len(captions), END), following[:-1]])
    lengths = np.array([len(caption) + 1 for caption in captions])
    inputs = (np.zeros_like(previous), previous, previous == END)
    params = jax.jit(decoder.init)(jax.random.key(0), features, *inputs)["params"]
    params = {**params, "embedding": 4 * params["embedding"]}

    found = beam_search(decoder, SearchConfig(40, 3, 1.0), params, features)
    for picture, words in zip(features, found, strict=True):
        logits = jax.jit(decoder.apply)({"params": params}, picture[None], *inputs)
        chances = np.take_along_axis(jax.nn.log_softmax(logits), following[..., None], -1)[..., 0]
        totals = np.where(np.arange(3)[:, None] < lengths[None], chances, 0).sum(0) / lengths
        assert words.tolist() == following[:, totals.argmax()].tolist()


def test_bleu_takes_uneven_references_and_ignores_case_and_punctuation():
    assert caption_words("A dog 's T-shirt .") == ["a", "dog's", "t-shirt"]
    scores = bleu(["a b c d", "e f g x"], [["A b c d ."], ["z z z z z z", "e f g h"]])
    assert scores["bleu1"] == pytest.approx(7 / 8)
    assert scores["bleu2"] == pytest.approx((7 / 8 * 5 / 6) ** 0.5)


def test_a_folder_with_no_features_names_the_command(folder, tmp_path):
    (tmp_path / "train.jsonl").write_bytes((folder / "train.jsonl").read_bytes())
    with pytest.raises(RegatError, match="extract_features"):
        CaptionerTask(override(CaptionerConfig(), {"data.folders": [str(tmp_path)]}))


def test_describing_fills_only_the_missing_captions(model, folder, monkeypatch):
    monkeypatch.setitem(describing.SHIPPED_CAPTIONERS, "hi", str(model))
    images = [{"path": "test1.jpg"}, {"path": "test0.jpg", "caption": "पुल"}, {"path": "absent.jpg"}]
    text = "सरकार ने नया पुल खोल दिया है। गांव के बच्चे नदी में तैरते हैं।"
    article = replace(Article(text=text, images=images), folder=folder)
    result = Summarizer.load(describe_images=True, explain=True).summarize(article, images=3)
    shown = sorted(result.to_dict()["images"], key=lambda image: image["index"])
    assert [(image["caption"], image.get("generated")) for image in shown] == [
        (CAPTIONS[1], True),
        ("पुल", None),
        (None, None),
    ]
    assert result.sentences[1].image == 0
    assert result.sentences[1].explanation["picture"] > 0.05


def test_the_command_prints_a_line_for_each_readable_picture(model, tmp_path, monkeypatch, capsys):
    class RedGreenBlue:
        side = batch_size = 8

        def crop(self, picture):
            return np.asarray(picture)

        def __call__(self, crops):
            return [KINDS[crop.mean((0, 1)).argmax()] for crop in crops]

    monkeypatch.setattr(PictureFeatures, "_network", RedGreenBlue())
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (32, 32), "blue").save("नीला.png")
    Image.new("RGB", (32, 32), "red").save("a\tb.png")
    assert main(["caption", "नीला.png", "absent.png", "a\tb.png", "--model", str(model)]) == 1
    assert capsys.readouterr().out == f"नीला.png\t{CAPTIONS[2]}\n'a\\tb.png'\t{CAPTIONS[0]}\n"
    assert main(["caption", "नीला.png", "--lang", "fr"]) == 1
    assert "no captioner for fr" in capsys.readouterr().err


@pytest.mark.parametrize(("lang", "article"), [("en", "a"), ("hi", "एक")])
def test_the_shipped_captioners_are_small_and_speak_their_language(lang, article):
    name = describing.SHIPPED_CAPTIONERS[lang]
    assert sum(file.stat().st_size for file in (SHIPPED / name).iterdir()) < 5e6
    captioner = Captioner.load(name)
    (caption,) = captioner.caption([captioner.feature_mean**2])
    assert article in caption.split()
