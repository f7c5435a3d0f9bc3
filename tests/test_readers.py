import gzip
import io
import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest

from regat_jax.article import Article, Failure
from regat_jax.errors import RegatError
from regat_jax.readers import corpus, read_articles, streams

EXAMPLES = Path(__file__).parents[1] / "examples"
RECORDS = [{"text": "The café opened.\u2028It is new."}, {"id": "b", "text": "बाँध खुला।"}]
EXPECTED = [Article(id=0, text=RECORDS[0]["text"]), Article(**RECORDS[1])]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SAVED = {
    "lines.jsonl": LINES.encode(),
    "bom.jsonl": LINES.encode("utf-8-sig"),
    "joined.jsonl": b"".join(line.encode("utf-8-sig") + b"\n" for line in LINES.split("\n")[:2]),
    "utf16.jsonl": LINES.encode("utf-16"),
    "crlf.jsonl": LINES.replace("\n", "\r\n\r\n").encode(),
    "cr.jsonl": LINES.replace("\n", "\r").encode(),
    "unended.JSONL": LINES.strip().encode(),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "lines.json": LINES.encode(),
    "array.json": json.dumps(RECORDS).encode(),
    "array.jsonl": json.dumps(RECORDS, indent=2).encode(),
    "pretty.json": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "flush.json": ("[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]").encode(),
    "jq.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, data, **options):
        data = data.encode() if isinstance(data, str) else data
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        else:
            Path(name).write_bytes(data)
        return list(read_articles([name], **options))

    return read


@pytest.mark.parametrize("name", SAVED)
def test_json_however_it_is_saved(read, name):
    assert read(name, SAVED[name]) == EXPECTED
    assert read("-", SAVED[name]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["A title\r\n\r\nThe café.", "[Updated] News.", "{x} is a set.", "A\0."]
)
def test_text_passes_through_unchanged(read, text, encoding):
    for name in ("a.txt", "-", "notes.md"):
        assert read(name, text.encode(encoding)) == [Article(id=0, text=text)]


@pytest.mark.parametrize(("line", "id", "cause"), [
    (b'{"text": "cut', 1, "not valid JSON"),
    (b'{"id": "x", "text": 4}', "x", "`text`"),
    (b'{"text": " "}', 1, "empty"),
    (b'{"text": "a", "images": [{"position": "top"}]}', 1, "images[0].position"),
    (b"[1]", 1, "JSON object"),
    (b'{"text": "caf\xe9"}', 1, "--encoding"),
    (b"[" * 100_000, 1, "nested too deep"),
], ids=range(7))  # fmt: skip
def test_a_bad_line_spoils_only_itself(read, line, id, cause):
    first, failure, last = read("a.jsonl", b'{"text": "One."}\n\n' + line + b'\n{"text": "Two."}')
    assert (first.text, last.text, last.id, failure.id) == ("One.", "Two.", 2, id)
    assert failure.error.startswith("a.jsonl:3: ") and cause in failure.error


@pytest.mark.parametrize("bad", ['{"text": "cut', "oops", "[1]"])
@pytest.mark.parametrize("name", ["a.jsonl", "-"])
def test_a_batch_may_start_with_a_bad_line(read, name, bad):
    kinds = [type(item) for item in read(name, f"{bad}\n{LINES}")]
    assert kinds == [Failure, Article, Article]


def test_what_python_and_javascript_write_into_json(read):
    (article,) = read("a.jsonl", '{"text": "Cut \\ud83d here \\ud83d\\ude00", "title": NaN}')
    assert (article.text, article.title) == ("Cut \ufffd here 😀", None)


@pytest.mark.parametrize(("name", "data", "message"), [
    ("a.txt", b"One.\nThe caf\xe9.", "a.txt:2: these bytes are not readable text: name its enc"),
    ("a.txt", "Hello.".encode("utf-16-le"), "a.txt:1: these bytes"),
    ("a.txt", b"", "a.txt: the article is empty"),
    ("a.jsonl", b"\n", "a.jsonl: there is no article"),
    ("a.json", b'[\n{"text": "a"},\n{"text": }]', "a.json:3: not valid JSON"),
    ("a.json", b'[{"text": "a"}', "a.json:1: not valid JSON"),
    ("a.json", b'[{"text": "a"}]\nmore', "a.json:2: not valid JSON"),
    ("a.jsonl.gz", SAVED["packed.jsonl.gz"][:-9], "a.jsonl.gz: the gzip file is cut short"),
    ("a.html.gz", gzip.compress(b" <p>" * 6_000_000, 1), "a.html.gz: larger than the limit of 20"),
    ("a.csv", b"id,text", "a.csv: can't read .csv"),
], ids=range(10))  # fmt: skip
def test_a_bad_file_names_its_cause(read, name, data, message):
    assert read(name, data)[-1].error.startswith(message)


def test_a_named_encoding(read):
    assert read("a.txt", b"The caf\xe9.", encoding="latin1")[0].text == "The café."
    with pytest.raises(RegatError, match="unknown encoding"):
        read("a.txt", b"a", encoding="klingon")


def test_an_overlong_line_is_skipped(read, monkeypatch):
    monkeypatch.setattr(streams, "MAX_BYTES", 100_000)
    failure, *rest = read("a.jsonl", json.dumps({"text": "a" * 500_000}) + "\n" + LINES)
    assert "larger than the limit" in failure.error and len(rest) == 2


def test_shards_cover_the_input_and_keep_its_positions(read):
    read("a.jsonl", '{"text": "a"}\n' * 4)
    paths = ["a.jsonl", "absent.txt", "a.jsonl"]
    ids = [[item.id for item in read_articles(paths, shard=(i, 3))] for i in range(3)]
    assert ids == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]


def test_a_folder_leaves_out_what_a_browser_saved_beside_a_page(tmp_path):
    shutil.copytree(EXAMPLES / "story_files", tmp_path / "day/story_files")
    shutil.copy(EXAMPLES / "story.html", tmp_path / "day")
    (tmp_path / "day/story_files/advert.html").write_text("<p>Buy now.</p>")
    (tmp_path / "b.txt").write_text("A note.")
    note, story = read_articles([tmp_path])
    assert (note.id, story.id) == ("b.txt", "day/story.html")
    assert (story.folder / story.images[0].path).is_file()


def test_a_piped_page_names_no_file(read, tmp_path):
    shutil.copytree(EXAMPLES / "story_files", tmp_path / "story_files")
    (article,) = read("-", (EXAMPLES / "story.html").read_bytes())
    assert [image.path for image in article.images] == [None] * 3


def test_records_of_a_data_folder(tmp_path):
    (tmp_path / "train-b.jsonl.gz").write_bytes(SAVED["packed.jsonl.gz"])
    (tmp_path / "train-a.jsonl").write_text('\n{"text": []}')
    (tmp_path / "valid.jsonl").touch()
    first, second = corpus.split_files(tmp_path, "train")
    with pytest.raises(RegatError, match=r"train-a\.jsonl:2: .*`text`"):
        next(corpus.read_records(first)).article()
    article = pickle.loads(pickle.dumps(list(corpus.read_records(second))[1])).article()
    assert (article, article.folder) == (EXPECTED[1], tmp_path)
