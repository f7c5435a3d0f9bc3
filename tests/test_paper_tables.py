import json

import numpy as np
import pytest

from benchmarks import paper_tables
from regat_jax.article import Article
from regat_jax.config import Selection
from regat_jax.errors import RegatError
from regat_jax.evaluation.report import Evaluation
from regat_jax.features import write_features
from regat_jax.scoring import RuleScorer, Scores
from regat_jax.summarizer import Summarizer

TOPICS = ["harbour", "glacier", "orchard", "stadium"]
CONFIG = """
from regat_jax.config import Config, ModelConfig, Selection, TrainConfig

def get_config():
    sizes = dict.fromkeys(["word_dim", "lstm_dim", "hidden_dim", "edge_dim", "ffn_dim"], 8)
    model = ModelConfig(
        learn_vectors=True, conv_widths=(2,), lstm_layers=1, layers=1, heads=1, **sizes
    )
    train = TrainConfig(learning_rate=0.02, batch_size=4)
    return Config(model=model, train=train, selection=Selection(sentences=1, images=1))
"""


def story(name, right):
    """Every story reads the same. Only its reference tells which picture is the right one."""
    return {
        "lang": "en",
        "sentences": [f"Visitors saw the {topic}." for topic in TOPICS],
        "summary": f"{TOPICS[right]} reopens",
        "images": [{"path": f"{name}-{t}.jpg", "caption": f"The {t}"} for t in TOPICS],
    }


def write_corpus(folder):
    rng, vectors = np.random.default_rng(0), {}
    folder.mkdir()
    for split, count in {"train": 160, "valid": 12, "test": 40}.items():
        stories = [story(f"{split}{n}", n % 4) for n in range(count)]
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, stories)))
        for n, record in enumerate(stories):
            for index, image in enumerate(record["images"]):
                vectors[image["path"]] = rng.random(6) + 3 * np.eye(6)[int(index == n % 4)]
    write_features(folder, "toy", vectors)


def test_pixels_reach_the_decision_and_a_second_call_trains_nothing(tmp_path):
    write_corpus(tmp_path / "data")
    (tmp_path / "tiny.py").write_text(CONFIG)
    runs = tmp_path / "runs"
    command = [f"--config={tmp_path}/tiny.py", f"--data={tmp_path}/data", f"--workdir={runs}"]
    command += ["--epochs=3", "--seeds=1", "--variants"]
    paper_tables.main([*command, "no_image_features"])

    rows = json.loads((runs / "tables.json").read_text())["tables"]["3"]["rows"]
    assert rows["ReGAT-Summ"]["scores"]["Top-1"]["value"] >= 95
    assert rows["w/o Img (no pixels)"]["scores"]["Top-1"]["value"] == 25
    assert all(f"## Table {n}:" in (runs / "tables.md").read_text("utf-8") for n in "2346")
    assert (runs / "tables.png").read_bytes().startswith(b"\x89PNG")

    written = {file: file.stat().st_mtime_ns for file in (runs / "seed0/model").iterdir()}
    paper_tables.main(command)
    assert written and written == {file: file.stat().st_mtime_ns for file in written}


def test_the_full_models_row_is_the_mean_of_its_seeds():
    def always(index):
        scores = Scores(np.eye(4)[index], np.eye(4)[index])
        return Summarizer(RuleScorer("one", Selection(sentences=1, images=1), lambda _: scores))

    names = [row for row, _ in paper_tables.plan(2, ["no_contrastive", "no_images"]).values()]
    assert names == ["seed 0", "w/o CL", "w/o Img (no picture nodes)", "seed 1"]
    models = dict(zip(names, map(always, [1, 1, 2, 3]), strict=True))
    evaluation = Evaluation([Article.from_dict(story("a", 1))], models)
    tables = paper_tables.make_tables(evaluation, ["seed 0", "seed 1"])

    assert list(tables["3"].rows)[-4:] == ["ReGAT-Summ", "seed 0", "seed 1", "w/o CL"]
    assert tables["3"].rows["ReGAT-Summ"].scores["F1"].value == 50
    gains = [row.differences["R-1"].value for row in list(tables["6"].rows.values())[1:]]
    assert gains == pytest.approx([16.67, -16.67, 16.67, -16.67], abs=0.01)


def test_a_failed_run_stops_the_command(tmp_path):
    with pytest.raises(RegatError, match="the run seed0 stopped with status 2"):
        paper_tables.train(tmp_path, "seed0", ["--no_such_flag"])
