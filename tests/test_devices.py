"""Several devices, several processes and sudden ends, each in processes of their own."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import tiny

pytestmark = pytest.mark.xdist_group("devices")
OFTEN = "--config.train.checkpoint_seconds=0"


def start(command, devices=1):
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)}
    environment["PYTHONPATH"] = os.pathsep.join([str(tiny.ROOT), str(tiny.ROOT / "tests")])
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, env=environment, **output)


def finish(process, status=0):
    try:
        output = process.communicate(timeout=400)[0]
    finally:
        process.kill()
    assert process.returncode == status, output
    return output


def wait_for(folder, pattern, process):
    deadline = time.monotonic() + 400
    while not any(folder.glob(pattern)) and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def weights(workdir):
    return (workdir / "model" / "weights.safetensors").read_bytes()


def metrics(workdir):
    return json.loads((workdir / "metrics.json").read_text())


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tiny.write_corpus(tmp_path_factory.mktemp("data"), train=26)


@pytest.fixture(scope="module")
def unbroken(data, tmp_path_factory):
    finish(start(tiny.command(data, workdir := tmp_path_factory.mktemp("unbroken"))))
    return workdir


def print_gradient_errors(data, prepared):
    """Runs in a process with four devices."""
    import jax
    from jax.flatten_util import ravel_pytree

    from regat_jax.training.locations import locate
    from regat_jax.training.regat_task import RegatTask
    from regat_jax.training.step import DEVICES, gradients

    changes = {"model__dropout": 0, "loss__contrastive": 0, "train__batch_size": 10}
    task = RegatTask(tiny.config(data__folders=[data], **changes), locate(prepared), None)
    key = jax.random.key(0)
    params = task.initial_params(key)
    step = jax.pmap(
        lambda batch: gradients(task, params, {}, batch, key)[0], DEVICES, out_axes=None
    )
    results = []
    for shares in ([[0, 1, 2, 3, 4, 5]], [[0], [1, 2, 3, 4, 5]], [[0, 1, 2], [], [3], [4, 5]]):
        stacked = jax.tree.map(lambda *rows: np.stack(rows), *map(task.batch, shares))
        results.append(np.asarray(ravel_pytree(jax.device_get(step(stacked)))[0]))
    scale = np.abs(results[0]).max()
    print(json.dumps([float(np.abs(result - results[0]).max() / scale) for result in results[1:]]))


def test_one_two_and_four_devices_give_the_same_gradient(data, tmp_path):
    code = "import sys, test_devices; test_devices.print_gradient_errors(*sys.argv[1:])"
    output = finish(start([sys.executable, "-c", code, data, tmp_path], devices=4))
    assert max(json.loads(output.splitlines()[-1])) < 1e-4


def test_kills_change_no_bit(data, unbroken, tmp_path):
    """`benchmarks.kills` does the same at twenty moments."""
    rng = np.random.default_rng(0)
    for moment in ("prepared/*/", "checkpoints/2", "checkpoints/9*"):
        process = start(tiny.command(data, tmp_path, OFTEN))
        wait_for(tmp_path, moment, process)
        time.sleep(rng.uniform(0, 0.02))
        process.kill()
        finish(process, -signal.SIGKILL)
    assert "Resuming" in finish(start(tiny.command(data, tmp_path)))
    assert weights(tmp_path) == weights(unbroken)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_and_exits(data, unbroken, tmp_path, number):
    process = start(tiny.command(data, tmp_path, OFTEN))
    wait_for(tmp_path, "checkpoints/1*", process)
    process.send_signal(number)
    assert "Saved after step" in finish(process, 143)
    finish(start(tiny.command(data, tmp_path)))
    assert weights(tmp_path) == weights(unbroken)


def test_a_run_saved_on_four_devices_resumes_on_one(data, tmp_path):
    finish(start(tiny.command(data, tmp_path, "--config.train.epochs=1"), devices=4))
    assert "Resuming after step 2." in finish(start(tiny.command(data, tmp_path)))
    assert [epoch["step"] for epoch in metrics(tmp_path)["epochs"]] == [2, 2 + 8]


def test_two_processes_train_resume_and_evaluate_as_two_devices_do(data, tmp_path):
    if not socket.gethostbyname(socket.gethostname()).startswith("127."):
        pytest.skip("gloo listens at the host name's address, which is not loopback here")
    for epochs in (1, 2):
        length = f"--config.train.epochs={epochs}"
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        arguments = tiny.arguments(data, tmp_path / "hosts", length)[1:]
        launch = [tiny.ROOT / "launch" / "processes.sh", "2", *arguments]
        output = finish(start(["env", f"PORT={port}", f"PYTHON={sys.executable}", *launch]))
        finish(start(tiny.command(data, tmp_path / "devices", length), devices=2))
    assert "Resuming" in output
    hosts, devices = metrics(tmp_path / "hosts"), metrics(tmp_path / "devices")
    assert hosts["test"] == pytest.approx(devices["test"])
    assert weights(tmp_path / "hosts") == weights(tmp_path / "devices")


def test_a_large_file_is_summarized_on_every_device(unbroken, tmp_path):
    code = """
import sys, numpy, tiny
from regat_jax import Article, Summarizer
from regat_jax.programs import Programs
used, start = set(), Programs.start
def spy(*arguments):
    for rows, result in start(*arguments):
        used.update(result.sentence_logits.devices())
        yield rows, result
Programs.start = spy
articles = [Article.from_dict(tiny.record(numpy.random.default_rng(i))) for i in range(70)]
summarizer = Summarizer.load(sys.argv[1])
last = list(summarizer.summarize_many(articles))[-1]
print(len(used), last.text == summarizer.summarize(articles[-1]).text)
"""
    output = finish(start([sys.executable, "-c", code, unbroken / "model"], devices=2))
    assert output.splitlines()[-1] == "2 True"
