"""Each corpus's layout, in a model-written miniature."""

import gzip
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from data_prep import cnndm, conversion, e_dailymail, extract_features, flickr8k, msmo, nytimes
from regat_jax import Summarizer, cli
from regat_jax.errors import RegatError
from regat_jax.features import write_features
from regat_jax.readers import corpus

ROOT = Path(__file__).parents[1]
TINY = [
    "--config.train.epochs=1",
    "--config.model.conv_widths=2",
    *(f"--config.model.{count}=1" for count in ("layers", "lstm_layers", "heads")),
    *(f"--config.model.{size}_dim=8" for size in ("word", "lstm", "hidden", "edge", "ffn")),
]
BODY = ["The harbour bridge opened on Monday. Crowds walked across it.", "Tolls begin in May."]
HIGHLIGHTS = ["Harbour bridge opens", "Tolls begin in May"]
CAPTION = "Crowds on the harbour bridge"
SIZES = {"train": 6, "valid": 2, "test": 2}
NAMES = {split: [f"{split}{n}" for n in range(size)] for split, size in SIZES.items()}


def write(file, *lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines), encoding="utf-8")


def picture(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 8), "teal").save(file)


def story(paragraphs=BODY, highlights=HIGHLIGHTS, marker="@highlight"):
    return "\n\n".join([*paragraphs, *(f"{marker}\n\n{line}" for line in highlights)])


def sha1(url):
    return hashlib.sha1(url.encode()).hexdigest()


def raw_cnndm(raw):
    for split, names in NAMES.items():
        write(raw / f"url_lists/all_{split.replace('valid', 'val')}.txt", *names)
        for site, name in zip(["cnn", "dailymail"] * 3, names, strict=False):
            write(raw / site / "stories" / f"{sha1(name)}.story", story())
    return raw


def raw_msmo(raw):
    for split, names in NAMES.items():
        part = raw / ("data1" if split == "train" else f"{split}_data")
        for name in names:
            body = ["@title", "Bridge -LRB- at last -RRB-", "@body", *BODY]
            write(part / f"article/{name}.txt", story(body, marker="@summary"))
            picture(part / f"img/{name}_2.jpg")
            picture(part / f"img/{name}_10.jpg")
            write(part / f"caption/{name}_2.caption", f"&nbsp;{CAPTION} &amp; quay")
            write(part / f"caption/{name}_3.caption", "A toll booth")
    return raw


def raw_e_dailymail(raw):
    for split, names in NAMES.items():
        write(raw / f"{split.replace('valid', 'dev')}s", *names)
        for name in names:
            write(raw / f"stories/{name}.story", story([BODY[0], CAPTION, BODY[1]]))
            write(raw / f"captions-bak/{name}", "1 2", CAPTION, "3", "The site in", "1998")
            picture(raw / f"images/{name}-1.jpg")
            picture(raw / f"images/{name}-2.jpg")
    write(raw / "titles.txt", "test1", "", "test0", "Bridge opens")
    return raw


def nyt_record(name, split="test", **changes):
    record = {
        "_id": name,
        "split": split,
        "headline": {"main": "Bridge opens"},
        "abstract": "Mr. Lee opened the bridge. Tolls begin in May.",
        "pub_date": {"$date": "2019-01-02T00:00:00Z"},
        "image_positions": [1, 3],
        "parsed_section": [
            {"type": "paragraph", "text": BODY[0]},
            {"type": "caption", "text": CAPTION, "url": "https://example.com/a.jpg", "hash": "a"},
            {"type": "paragraph", "text": BODY[1].replace(" ", "\n"), "named_entities": []},
            {"type": "caption", "text": "", "hash": "lost"},
        ],
    }
    return {key: value for key, value in (record | changes).items() if value is not None}


def raw_nytimes(raw):
    records = [nyt_record(name, split) for split, names in NAMES.items() for name in names]
    write(raw / "articles.json", *map(json.dumps, records))
    picture(raw / "images_processed/a.jpg")
    return raw / "articles.json"


RAW = {cnndm: raw_cnndm, msmo: raw_msmo, e_dailymail: raw_e_dailymail, nytimes: raw_nytimes}
each_converter = pytest.mark.parametrize("converter", RAW, ids=lambda module: module.__name__)


def read(folder, split):
    return [json.loads(r.text) for r in corpus.read_records(folder / f"{split}.jsonl.gz")]


@pytest.fixture
def convert(tmp_path, capsys):
    def run(converter, source, *options):
        converter.main([str(source), str(tmp_path / "out"), *map(str, options)])
        return capsys.readouterr().out, read(tmp_path / "out", "test")

    return run


def test_cnndm_follows_the_url_lists_and_counts_the_rest(tmp_path, convert):
    raw = raw_cnndm(tmp_path / "raw")
    write(raw / "url_lists/all_train.txt", *NAMES["train"], "test0", "gone", "empty", "bare", "bad")
    write(raw / f"cnn/stories/{sha1('empty')}.story", story(paragraphs=[]))
    write(raw / f"cnn/stories/{sha1('bare')}.story", story(highlights=[]))
    write(raw / "cnn/stories/unlisted.story", story())
    (raw / f"cnn/stories/{sha1('bad')}.story").write_bytes(b"Caf\xe9")
    out, test = convert(cnndm, raw)
    expected = {"id": sha1("test0"), "lang": "en", "text": "\n".join(BODY), "summary": HIGHLIGHTS}
    assert test[0] == expected
    assert "Kept: 6 train, 2 valid, 2 test\nDropped: 6" in out
    for reason in ("listed twice", "with no story file", "with no text", "with no summary"):
        assert f"  1 {reason}" in out
    assert "  1 unreadable" in out and "  1 in no URL list" in out


def test_msmo_pairs_pictures_and_captions_across_gaps(tmp_path, convert):
    out, test = convert(msmo, raw_msmo(tmp_path / "raw"))
    assert (test[0]["title"], test[0]["summary"]) == ("Bridge ( at last )", HIGHLIGHTS)
    assert test[0]["images"] == [
        {"path": "images/test_data/test0_2.jpg", "caption": f"{CAPTION} & quay"},
        {"caption": "A toll booth"},
        {"path": "images/test_data/test0_10.jpg"},
    ]
    assert "Kept: 6 train, 2 valid, 2 test" in out and "without a file: 10" in out


def test_e_dailymail_shares_captions_and_takes_them_out_of_the_body(tmp_path, convert):
    raw = raw_e_dailymail(tmp_path / "raw")
    (raw / "captions-bak/train0").unlink()
    out, test = convert(e_dailymail, raw)
    assert [article.get("title") for article in test] == ["Bridge opens", None]
    assert test[0]["text"] == "\n".join(BODY)
    assert test[0]["images"] == [
        {"path": "images/test0-1.jpg", "caption": CAPTION, "position": 1},
        {"path": "images/test0-2.jpg", "caption": CAPTION, "position": 1},
        {"caption": "The site in 1998"},
    ]
    assert "1 with no captioned picture" in out


def test_nytimes_keeps_what_the_paper_keeps_and_prints_table_1(tmp_path, convert):
    file = raw_nytimes(tmp_path / "raw")
    records = [
        nyt_record({"$oid": "5c"}),
        nyt_record("untitled", headline=None),
        nyt_record("a", abstract=None),
        nyt_record("b", parsed_section=nyt_record("")["parsed_section"][2:]),
        nyt_record("c", split=None),
        nyt_record("d", parsed_section=[{"type": "Paragraph", "text": "Never lost in silence."}]),
    ]
    write(file, *map(json.dumps, records), '{"cut')
    out, test = convert(nytimes, file)
    assert test[0] == {
        "id": "5c",
        "title": "Bridge opens",
        "lang": "en",
        "text": "\n".join(BODY),
        "summary": ["Mr. Lee opened the bridge.", "Tolls begin in May."],
        "images": [
            {
                "path": "images/a.jpg",
                "url": "https://example.com/a.jpg",
                "caption": CAPTION,
                "position": 1,
            },
            {"position": 2},
        ],
    }
    for line in (
        "2 unreadable",
        "1 with no summary",
        "1 with no captioned picture",
        "1 in no split",
    ):
        assert line in out
    table = [line.replace("|", " ").split() for line in out.splitlines()[-6:]]
    assert [row[1] for row in table] == ["2", "3.0", "2.0", "1.0", "5.7", "5.0"]
    assert table[0] == ["NumDocs", "2", "168,535"]


@pytest.mark.parametrize("form", ["array", "pretty", "gzip", "utf-16"])
def test_nytimes_reads_each_form_of_export(tmp_path, convert, form):
    file = raw_nytimes(tmp_path / "raw")
    clean = convert(nytimes, file)
    records = [json.loads(line) for line in file.read_text().splitlines()]
    if form == "array":
        write(file, json.dumps(records))
    elif form == "pretty":
        write(file, *(json.dumps(record, indent="\t") for record in records))
    elif form == "gzip":
        (file := file.with_suffix(".json.gz")).write_bytes(
            gzip.compress(file.with_suffix("").read_bytes())
        )
    else:
        file.write_text(file.read_text(), encoding="utf-16")
    assert convert(nytimes, file, "--overwrite") == clean


def test_nytimes_says_what_to_do_with_the_dump(tmp_path, convert):
    (tmp_path / "dump.gz").write_bytes(gzip.compress(b"\x6d\xe2\x99\x81\0\n" * 100))
    with pytest.raises(RegatError, match="mongorestore"):
        convert(nytimes, tmp_path / "dump.gz")


@pytest.mark.skipif("REGAT_TEST_MONGODB" not in os.environ, reason="needs a MongoDB server")
def test_nytimes_reads_the_same_from_a_server(tmp_path, convert):
    import pymongo

    file = raw_nytimes(tmp_path / "raw")
    uri = f"{os.environ['REGAT_TEST_MONGODB']}/regat_test_{os.getpid()}"
    with pymongo.MongoClient(uri) as client:
        database = client.get_default_database()
        database.articles.insert_many(
            nyt_record(name, split, pub_date=None) for split in NAMES for name in NAMES[split]
        )
        try:
            _, served = convert(nytimes, uri, "--images", file.parent / "images_processed")
        finally:
            client.drop_database(database)
    assert served == convert(nytimes, file, "--overwrite")[1]


@each_converter
def test_windows_line_ends_and_byte_order_marks_change_nothing(tmp_path, convert, converter):
    source = RAW[converter](tmp_path / "raw")
    clean = convert(converter, source)
    before = (tmp_path / "out/train.jsonl.gz").read_bytes()
    for file in (tmp_path / "raw").rglob("*"):
        if file.is_file() and file.suffix != ".jpg":
            file.write_text(file.read_text() + "\n\n", encoding="utf-8-sig", newline="\r\n")
    assert convert(converter, source, "--overwrite") == clean
    assert (tmp_path / "out/train.jsonl.gz").read_bytes() == before


@each_converter
def test_a_wrong_source_is_named(tmp_path, convert, converter):
    with pytest.raises((RegatError, FileNotFoundError), match="nowhere"):
        convert(converter, tmp_path / "nowhere")


def test_existing_articles_survive_a_rerun_and_an_interruption(tmp_path, convert):
    _, test = convert(cnndm, raw_cnndm(tmp_path / "raw"))
    with pytest.raises(RegatError, match="--overwrite"):
        convert(cnndm, tmp_path / "raw")

    def interrupted():
        yield conversion.Item("test", "new", lambda: {"text": "Other text."})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        conversion.convert(interrupted(), tmp_path / "out", overwrite=True)
    assert read(tmp_path / "out", "test") == test
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_flickr8k_gives_an_article_for_each_photo(tmp_path, convert):
    raw = tmp_path / "raw"
    for split, photos in {"train": "ab", "dev": "c", "test": "d"}.items():
        write(raw / f"Flickr_8k.{split}Images.txt", *(f"{photo}.jpg" for photo in photos))
    picture(raw / "images/d.jpg")
    write(raw / "Flickr8k.token.hi.txt", "a.jpg#0\tघर", "d.jpg#0\tएक कुत्ता", "d.jpg#1\tदो कुत्ते")
    write(raw / "human.txt", "a.jpg#0\tमकान", "d.jpg#0\tकुत्ता")
    out, test = convert(flickr8k, raw, "--lang", "hi", "--human", raw / "human.txt")
    images = [{"path": "images/d.jpg"}]
    assert test == [
        {"id": "d.jpg", "lang": "hi", "sentences": ["एक कुत्ता", "दो कुत्ते"], "images": images}
    ]
    assert [article["sentences"] for article in read(tmp_path / "out", "human")] == [["कुत्ता"]]
    assert "2 with no caption" in out


def prepare(converter, data):
    """Raw files to articles and features, with the word vectors that the paper's configs name."""
    converter.main([str(RAW[converter](Path("raw", data))), data])
    if paths := list(extract_features.picture_paths(Path(data))):
        write_features(Path(data), "toy", {path: np.arange(4) for path in paths})
    write(Path("data/glove.42B.300d.txt"), *(word + " 0.5" * 8 for word in ("bridge", "tolls")))


def test_nytimes_from_raw_files_to_a_trained_model(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command = [f"--config={ROOT}/configs/nyt.py", *TINY]
    assert cli.main(["train", *command]) == 1
    assert "data_prep.nytimes" in capsys.readouterr().err

    prepare(nytimes, "data/nyt")
    subprocess.run([sys.executable, "-m", "regat_jax.main", *command], check=True)
    article = next(corpus.read_records(Path("data/nyt/test.jsonl.gz"))).article()
    summary = Summarizer.load("runs/nyt/model").summarize(article)
    assert (len(summary.sentences), len(summary.images)) == (2, 2)
    assert all(sentence.image is not None for sentence in summary.sentences)


def test_the_other_corpora_from_raw_files_to_a_trained_model(tmp_path, monkeypatch):
    """One run for the three, since compiling is nearly all of its time."""
    monkeypatch.chdir(tmp_path)
    folders = {"e_dailymail": e_dailymail, "msmo": msmo, "cnndm": cnndm}
    for folder, converter in folders.items():
        prepare(converter, folder)
    data = [f"--data={folder}" for folder in folders]
    assert cli.main(["train", f"--config={ROOT}/configs/dailymail.py", *data, *TINY]) == 0

    metrics = json.loads(Path("runs/dailymail/metrics.json").read_text())
    assert metrics["data"]["train articles"] == 3 * SIZES["train"]
    # All three sentences are chosen: 14 words, which hold the highlights' 7.
    scores = [value for name, value in metrics["test"].items() if name.endswith("/rouge1")]
    assert scores == pytest.approx([200 * 7 / 21] * 3)
