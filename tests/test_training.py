"""The training command, in this process and on one device."""

import errno
import json
import logging
import resource
import runpy
import shutil

import jax
import numpy as np
import pytest
import tiny
from etils import epath

from regat_jax import Article, RegatError, Summarizer
from regat_jax.cli import main
from regat_jax.config import ModelConfig, TrainConfig
from regat_jax.export import read_model, write_model
from regat_jax.features import write_features
from regat_jax.training import records, workers
from regat_jax.training.checkpoints import Checkpoints, Progress
from regat_jax.training.locations import locate
from regat_jax.training.regat_task import RegatTask
from regat_jax.training.workdir import Workdir

pytestmark = pytest.mark.xdist_group("training")
EPOCHS = "--config.train.epochs=8"


def metrics(workdir):
    return json.loads((workdir / "metrics.json").read_text())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A data folder, its finished workdir, and what JAX compiled on the way."""
    root, messages = tmp_path_factory.mktemp("trained"), []
    handler = logging.Handler()
    handler.emit = lambda entry: messages.append(entry.getMessage())
    logging.getLogger("jax").addHandler(handler)
    with jax.log_compiles():
        assert (
            main(tiny.arguments(tiny.write_corpus(root / "data", train=200), root / "run", EPOCHS))
            == 0
        )
    logging.getLogger("jax").removeHandler(handler)
    return root / "data", root / "run", messages


@pytest.fixture
def run(trained, tmp_path):
    """A copy that a test may change."""
    return tuple(shutil.copytree(folder, tmp_path / folder.name) for folder in trained[:2])


def test_sentences_pictures_and_links_are_learned(trained):
    rng, right = np.random.default_rng(9), []
    articles = [Article.from_dict(tiny.record(rng)) for _ in range(30)]
    summaries = Summarizer.load(trained[1] / "model", blocking=False).summarize_many(articles)
    for article, summary in zip(articles, summaries, strict=True):
        assert all(sentence.text.startswith("Breaking") for sentence in summary.sentences)
        assert all(image.caption.endswith("view") for image in summary.images)
        right += [s.text.split()[1] in article.images[s.image].caption for s in summary.sentences]
    assert np.mean(right) > 0.9


def test_the_workdir_and_one_compilation(trained):
    _, workdir, messages = trained
    # pmap hides the step's name, but only the step takes a batch's masks across devices.
    assert sum(m.startswith("Compiling") and "Mesh(" in m and "bool[" in m for m in messages) == 1
    assert json.loads((workdir / "config.json").read_text())["model"]["hidden_dim"] == 16
    result = metrics(workdir)
    assert (
        result["best_epoch"] == max((e["valid"]["score"], e["epoch"]) for e in result["epochs"])[1]
    )
    assert result["data"]["train articles"] == 200
    assert result["data"]["pictures with no features"] == 3 * 200
    assert b"valid/rouge1" in next((workdir / "tensorboard").iterdir()).read_bytes()


def test_the_export_gives_the_trainers_test_score(trained, capsys):
    data, workdir, _ = trained
    model = str(workdir / "model")
    assert main(["evaluate", str(data / "test.jsonl"), "--model", model, "--format", "json"]) == 0
    assert f"{metrics(workdir)['test']['rouge1']:.2f}"[:-1] in capsys.readouterr().out


@pytest.mark.parametrize("context_width", [0, 3])
def test_the_export_gives_the_trainers_scores(tmp_path, context_width):
    data = tiny.write_corpus(tmp_path / "data", train=8)
    config = tiny.config(data__folders=[str(data)], model__context_width=context_width)
    task = RegatTask(config, locate(tmp_path / "prepared"), None)
    params = task.initial_params(jax.random.key(0))
    write_model(tmp_path / "model", task.export(params))
    article = Article.from_dict(tiny.record(np.random.default_rng(1)))
    expected = task.summarizer(params, 0).summarize(article)
    assert Summarizer.load(tmp_path / "model").summarize(article) == expected


def test_a_finished_run_does_nothing_again(run):
    data, workdir = run
    kept = [*workdir.glob("model/*"), *workdir.glob("checkpoints/*"), workdir / "metrics.json"]
    before = [path.stat().st_mtime_ns for path in kept]
    assert main(tiny.arguments(data, workdir, EPOCHS)) == 0
    assert [path.stat().st_mtime_ns for path in kept] == before


@pytest.mark.parametrize(
    ("flag", "gone"),
    [
        ("--no_rel_head", "relation_"),
        ("--no_node_head", "node_"),
        ("--no_image_features", "pixels"),
    ],
)
def test_a_flag_removes_its_weights(tmp_path, monkeypatch, flag, gone):
    full, ablated = (weight_names(task_for(tmp_path, monkeypatch, *f)) for f in ([], [flag]))
    assert full - ablated == {name for name in full if gone in name} != set()


def test_no_contrastive_and_no_images(tmp_path, monkeypatch):
    def terms(task):
        params = jax.eval_shape(task.initial_params, key := jax.random.key(0))
        return jax.eval_shape(task.loss, params, {}, task.batch([0]), key)[0]

    assert "contrastive" in terms(task := task_for(tmp_path, monkeypatch))
    assert task.data.sizes[:, 4].all()
    assert "contrastive" not in terms(task_for(tmp_path, monkeypatch, "--no_contrastive"))
    blind = task_for(tmp_path, monkeypatch, "--no_images")
    assert not blind.data.sizes[:, 4].any()
    assert (blind.data.sizes[:, 5] < task.data.sizes[:, 5]).all()
    assert blind.description.selection.images == 0


def task_for(tmp_path, monkeypatch, *flags):
    data, tasks = tiny.write_corpus(tmp_path / "data", train=6), []
    write_features(data, "toy", {"a.jpg": np.ones(4)})
    monkeypatch.setattr("regat_jax.training.job.train_and_evaluate", lambda t, *_: tasks.append(t))
    assert main(tiny.arguments(data, tmp_path / "run", *flags)) == 0
    return tasks[0]


def weight_names(task):
    shapes = jax.eval_shape(task.initial_params, jax.random.key(0))
    return {jax.tree_util.keystr(path) for path, _ in jax.tree.leaves_with_path(shapes)}


def test_prepared_data_is_reused_only_for_the_same_input(tmp_path):
    data, root = tiny.write_corpus(tmp_path / "data", train=6), locate(tmp_path / "prepared")

    def folder(**changes):
        return RegatTask(tiny.config(data__folders=[str(data)], **changes), root, None).data.folder

    first = folder()
    assert folder(train__seed=5, model__heads=4) == first != folder(data__max_tokens=3)
    tiny.write_corpus(data, train=6, seed=1)
    assert folder() != first


def test_workers_and_shards_keep_the_order_and_a_held_out_share(tmp_path, monkeypatch):
    data = tiny.write_corpus(tmp_path / "data", train=100)
    (data / "valid.jsonl").unlink()
    config = tiny.config(data__folders=[str(data)], data__max_sentences=5)
    plain = RegatTask(config, locate(tmp_path / "plain"), None)
    monkeypatch.setattr(workers, "_JOBS_WORTH_A_POOL", 1)
    monkeypatch.setattr(records, "_SHARD_RECORDS", 19)
    spread = RegatTask(config, locate(tmp_path / "spread"), None)
    assert (spread.report["train articles"], spread.report["valid articles"]) == (95, 5)
    assert 0 < spread.report["articles cut to max_sentences"] < 95
    rows = list(range(95))
    jax.tree.map(np.testing.assert_array_equal, plain.data.graphs(rows), spread.data.graphs(rows))


def test_frozen_vectors_come_from_the_file(tmp_path):
    data = tiny.write_corpus(tmp_path / "data", train=6)
    (file := tmp_path / "glove.txt").write_text("unused 0 0\nbreaking 1 2\nnews 3 6\n")
    changes = {"data__vectors": str(file), "model__word_dim": 2, "model__learn_vectors": False}
    task = RegatTask(tiny.config(data__folders=[str(data)], **changes), locate(tmp_path), None)
    assert task.data.vocabulary.forms[1:] == ["breaking", "news"]
    assert task.constants["vectors"].tolist() == [[2, 4], [1, 2], [3, 6]]
    assert "vectors" not in jax.eval_shape(task.initial_params, jax.random.key(0))


@pytest.mark.parametrize(
    ("split", "line", "cause"),
    [
        ("train", '{"text": "A b."}', "`summary`"),
        ("valid", '{"text": 3, "summary": "a"}', "`text`"),
        (
            "test",
            '{"text": "A b.", "summary": "a", "images": [{"caption": 1}]}',
            "images[0].caption",
        ),
        ("train", '{"text": "A', "JSON"),
    ],
)
def test_a_bad_record_stops_the_run_before_it_starts(tmp_path, capsys, split, line, cause):
    file = tiny.write_corpus(tmp_path / "data", train=7) / f"{split}.jsonl"
    file.write_text(file.read_text().replace("\n", f"\n{line}\n", 1))
    assert main(tiny.arguments(file.parent, tmp_path / "run")) == 1
    message = capsys.readouterr().err.splitlines()[-1]
    assert f"{split}.jsonl:2: " in message and cause in message
    assert not (tmp_path / "run" / "checkpoints").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config.train.epoch=3"], "did you mean config.train.epochs"),
        (["--config.train.epochs=many"], "config.train.epochs"),
        (["--config.train.epochs", "0"], "config.train.epochs"),
        (["--no_rel_head", "--no_node_head"], "no attention head"),
        (["--config.data.vectors=absent.txt"], "nlp.stanford.edu"),
        (["--config.model.heads=4"], "config.model.heads was 2 and is now 4"),
        (["--config.data.vocabulary_size=1e1"], "config.data.vocabulary_size was 10000"),
    ],
)
def test_bad_or_changed_settings_are_refused_by_name(run, capsys, arguments, message):
    assert main(tiny.arguments(*run, *arguments)) == 1
    assert message in capsys.readouterr().err


def test_other_data_a_second_run_and_a_strangers_folder_are_refused(run, capsys):
    data, workdir = run
    with Workdir(workdir).claimed():
        assert main(tiny.arguments(data, workdir)) == 1
    assert "another run is using" in capsys.readouterr().err
    assert main(tiny.arguments(tiny.write_corpus(data, seed=1), workdir)) == 1
    assert "the data set was" in capsys.readouterr().err
    (workdir / "run.json").unlink()
    assert main(tiny.arguments(data, workdir)) == 1
    assert "is not this run's" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["nyt", "dailymail"])
def test_the_papers_configs(name, tmp_path, monkeypatch, capsys):
    file = tiny.ROOT / "configs" / f"{name}.py"
    config = runpy.run_path(str(file))["get_config"]()
    assert (config.model, config.train) == (ModelConfig(), TrainConfig())
    monkeypatch.chdir(tmp_path)
    assert main(["train", f"--config={file}"]) == 1
    what, how = capsys.readouterr().err.splitlines()
    assert f"data/{name}" in what and "data_prep." in how and "docs/" in how
    assert not list(tmp_path.iterdir())


def test_a_loss_that_is_not_finite_leaves_no_checkpoint(trained, tmp_path, capsys):
    settings = ["--config.train.learning_rate=1e30", "--config.train.checkpoint_seconds=1e9"]
    assert main(tiny.arguments(trained[0], tmp_path, *settings)) == 1
    assert "not finite" in capsys.readouterr().err
    assert not list((tmp_path / "checkpoints").iterdir())


def test_fine_tuning_starts_from_the_model(trained, tmp_path):
    data, model = tiny.write_corpus(tmp_path / "data", train=9, seed=4), trained[1] / "model"
    arguments = [f"--data={data}", f"--workdir={tmp_path / 'run'}", f"--init_from={model}"]
    assert main(["train", *arguments, "--config.train.epochs=1"]) == 0
    before, after = read_model(model), read_model(tmp_path / "run" / "model")
    assert before.vocabulary == after.vocabulary
    assert 0 < max(np.abs(after.weights[n] - w).max() for n, w in before.weights.items()) < 0.01


def test_a_damaged_export_is_refused(run):
    file = run[1] / "model" / "weights.safetensors"
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    with pytest.raises(RegatError, match="checksum"):
        Summarizer.load(file.parent)


class TestCheckpoints:
    @pytest.fixture
    def saved(self, tmp_path):
        checkpoints = Checkpoints(locate(tmp_path / "checkpoints"))
        for step in (1, 2):
            checkpoints.save(self.arrays(step), Progress(step=step))
        yield checkpoints
        checkpoints.close()

    def arrays(self, step):
        return {"w": np.random.default_rng(step).random(50_000, np.float32)}

    def assert_restores(self, checkpoints, step):
        arrays, progress = checkpoints.restore(self.arrays(0))
        assert progress.step == step
        np.testing.assert_array_equal(arrays["w"], self.arrays(step)["w"])

    @pytest.mark.parametrize(
        "damage", [lambda b: b[:100], lambda b: b[:9000] + bytes([b[9000] ^ 1]) + b[9001:]]
    )
    def test_a_damaged_one_gives_way_to_the_one_before(self, saved, tmp_path, caplog, damage):
        files = [path for path in (tmp_path / "checkpoints" / "2").rglob("*") if path.is_file()]
        largest = max(files, key=lambda path: path.stat().st_size)
        largest.write_bytes(damage(largest.read_bytes()))
        self.assert_restores(saved, 1)
        assert "is damaged" in caplog.text
        saved.save(self.arrays(2), Progress(step=2))
        self.assert_restores(saved, 2)

    def test_weights_that_are_not_finite_replace_nothing(self, saved):
        with pytest.raises(RegatError, match="not finite"):
            saved.save({"w": np.full(50_000, np.nan, np.float32)}, Progress(step=3))
        self.assert_restores(saved, 2)

    def test_a_full_disk_leaves_the_last_one(self, saved, monkeypatch):
        def full(*_):
            raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch, pytest.raises(RegatError, match="No space left"):
            patch.setattr(type(epath.Path()), "write_text", full)
            saved.save(self.arrays(3), Progress(step=3))
        self.assert_restores(saved, 2)

    def test_arrays_that_cannot_be_written_give_one_line(self, saved, caplog):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
        try:
            with pytest.raises(RegatError, match="the last one is intact"):
                saved.save(self.arrays(3), Progress(step=3))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert "Traceback" not in caplog.text
        self.assert_restores(saved, 2)
