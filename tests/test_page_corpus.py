import gzip
import json
import shutil
from pathlib import Path

from data_prep import pages
from regat_jax.readers import read_articles

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_saved_pages_become_an_article_folder(tmp_path, capsys):
    source, out = tmp_path / "saved", tmp_path / "out"
    shutil.copytree(EXAMPLES / "story_files", source / "hindi/story_files")
    html = (EXAMPLES / "story_hi.html").read_text("utf-8")
    extra = "<p>पूरी घटना का वीडियो यहाँ देखें।</p><p>समय सारणी जारी हुई https://site.example/a।</p>"
    for name in ("a.html", "copy.html"):
        (source / "hindi" / name).write_text(html.replace("</article>", extra), "utf-8")
    (source / "bare.html").write_text("<p>The dam opened on Monday, with no picture taken.</p>")
    (source / "empty.html").touch()
    pages.main([str(source), str(out), "--ratio=0.3", "--valid=0", "--test=0"])

    report = capsys.readouterr().out
    for count in ("1 train", "1 with no picture", "1 with the same text", "1 unreadable"):
        assert count in report
    (article,) = read_articles([out / "train.jsonl.gz"])
    assert (article.id, article.lang) == ("hindi/a.html", "hi")
    assert "वीडियो" not in article.text and article.text.endswith("समय सारणी जारी हुई।")
    assert [(out / image.path).is_file() for image in article.images] == [True] * 3
    assert all(sentence in article.text for sentence in article.reference)
    assert 0.15 < len(" ".join(article.reference).split()) / len(article.text.split()) <= 0.3
    record = json.loads(gzip.decompress((out / "train.jsonl.gz").read_bytes()))
    assert record["summary_source"] == "machine-made: TextRank at ratio 0.3"


def test_a_story_about_a_video_keeps_its_sentences():
    story = "Police said the video showed two men.\nवीडियो में दो लोग दिख रहे हैं।"
    assert pages.strip_links_and_video(f"WATCH: The chase\n{story}\nwww.site.example") == story
