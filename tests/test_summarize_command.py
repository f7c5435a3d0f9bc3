import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from regat_jax.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"
REGAT = [sys.executable, "-c", "import sys; from regat_jax.cli import main; sys.exit(main())"]
LINE = json.dumps({"text": "बाँध आज खुला। काम नौ साल चला। पानी मार्च में आएगा।"}) + "\n"


@pytest.fixture
def regat(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_a_bad_line_becomes_an_error_record(regat):
    Path("a.jsonl").write_text(LINE + "{oops\n" + LINE)
    status, out, err = regat("summarize", "a.jsonl", "--model=lead", "--format=json", "--words=3")
    first, failure, last = map(json.loads, out.splitlines())
    assert status == 1 and err == f"regat: {failure['error']}\n"
    assert failure.keys() == {"id", "error"} and failure["error"].startswith("a.jsonl:2: ")
    assert [s["text"] for s in last["sentences"]] == ["बाँध आज खुला।"]
    assert (first["id"], failure["id"], last["id"]) == (0, 1, 2)


@pytest.mark.parametrize("format", ["text", "html"])
@pytest.mark.parametrize("options", [["absent.txt"], ["a.txt", "--sentences=0"], ["empty.txt"]])
def test_bad_input_gets_one_line(regat, options, format):
    Path("a.txt").write_text("One.")
    Path("empty.txt").touch()
    status, out, err = regat("summarize", "--model=lead", f"--format={format}", *options)
    assert (status, out, len(err.splitlines())) == (1, "", 1)


@pytest.mark.parametrize("name", ["Hindi", "HI", "hi-IN"])
def test_language_names(regat, name):
    Path("a.txt").write_text("One.")
    _, out, _ = regat("summarize", "a.txt", "--model=lead", "--format=json", "--lang", name)
    assert json.loads(out)["lang"] == "hi"


def test_what_extract_prints_gives_the_same_summary(regat):
    Path("a.jsonl").write_text(regat("extract", EXAMPLES / "story.html")[1], "utf-8")
    direct = regat("summarize", EXAMPLES / "story.html", "--model=textrank")
    assert direct == regat("summarize", "a.jsonl", "--model=textrank")
    assert direct[0] == 0 and "[picture 0: story_files/ferry.jpg]" in direct[1]


def test_a_closed_pipe_ends_quietly_and_output_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "a.jsonl").write_text(LINE * 5000)
    command = [*REGAT, "summarize", "--model=lead", tmp_path / "a.jsonl"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, "PYTHONIOENCODING": "ascii"}, **pipes) as run:
        assert run.stdout.readline().decode() == "बाँध आज खुला।\n"
        run.stdout.close()
        assert run.stderr.read() == b""


def test_a_program_can_send_one_article_and_wait_for_its_summary():
    command = [*REGAT, "summarize", "-", "--model=lead", "--format=json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        for position in range(3):
            run.stdin.write(b'{"text":"Hi."}\n')
            assert select.select([run.stdout], [], [], 60)[0]
            assert json.loads(run.stdout.readline())["id"] == position


def test_a_page_prints_no_warning_of_a_library():
    done = subprocess.run([*REGAT, "extract", EXAMPLES / "story.html"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
