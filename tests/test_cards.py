import base64
import io
import json
from dataclasses import replace
from pathlib import Path

import lxml.html
import PIL.Image
import pytest

from regat_jax.article import Article, ChosenImage, ChosenSentence, Failure, Image, Summary
from regat_jax.readers import read_articles
from regat_jax.render.card import render_cards
from regat_jax.render.lines import json_line
from regat_jax.render.terminal import format_summary
from regat_jax.summarizer import Summarizer

EXAMPLES = Path(__file__).parents[1] / "examples"
TEXT = "The dam opened on Monday. It took nine years to build. Forty villages will get water."
MARKUP = """"'><script>go()</script><img src=x onerror=go()></title>{{ 7 * 7 }}&amp;"""


def card(*articles, **options):
    results = Summarizer.load("lead").analyse_many(articles, **options)
    return lxml.html.document_fromstring("".join(render_cards(results)))


def words(element):
    return " ".join(element.text_content().split())


def test_each_picture_stands_beside_its_sentences():
    page = card(*read_articles([EXAMPLES / "story.html"]), sentences=4, images=2)
    (panel,) = page.xpath("//div[@class='panel'][.//figcaption[contains(., 'Solar panels')]]")
    assert words(panel.find_class("words")[0]).startswith("Its batteries are charged")
    assert [source[:23] for source in page.xpath("//@src")] == ["data:image/jpeg;base64,"] * 2
    assert not page.xpath("//script | //link | //@href")


def test_the_article_follows_marked_and_shaded():
    (full,) = card(Article(text=TEXT), sentences=1).find_class("full")
    sentences = full.xpath("p/*")
    assert " ".join(map(words, sentences)) == TEXT
    assert [sentence.tag for sentence in sentences] == ["mark", "span", "span"]
    assert [s.get("style")[8:] for s in sentences] == ["1.00", "0.25", "0.00"]


def test_article_text_stays_text_everywhere():
    image = Image(url=f"https://pictures.example/{MARKUP}", caption=MARKUP, credit=MARKUP)
    article = Article(text=f"Say {MARKUP} twice", title=MARKUP, lang=MARKUP, images=[image])
    page = card(article, Failure(1, MARKUP), images=1)
    assert not page.xpath("//script | //@onerror")
    (picture,) = page.xpath("//img")
    assert (picture.get("alt"), picture.get("src")) == (MARKUP, image.url)
    for path in ("//title", "//h1", "//figcaption/small", "//p[@class='failure']"):
        assert words(page.xpath(path)[0]) == MARKUP


@pytest.mark.parametrize(
    "url", ["javascript:go()", " JavaScript:go()", "data:text/html,x", "file:///a.jpg", "a.jpg"]
)
def test_only_web_addresses_become_sources(url):
    page = card(Article(text=TEXT, images=[Image(url=url, caption="The dam")]), images=1)
    assert not page.xpath("//@src | //@href")
    assert "The dam" in words(page.xpath("//figcaption")[0])


def test_a_local_picture_is_made_anew(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "A private name"  # orientation, artist
    PIL.Image.new("RGB", (3000, 1500)).save(tmp_path / "a.jpg", exif=exif)
    page = card(Article(text=TEXT, images=[Image("a.jpg")], folder=tmp_path), images=1)
    data = base64.b64decode(page.xpath("//@src")[0].partition(",")[2])
    assert PIL.Image.open(io.BytesIO(data)).size == (480, 960) and b"private" not in data


@pytest.mark.parametrize("path", ["../a.png", "{folder}/a.png", "notes.png", "absent.png", "\0"])
def test_other_files_stay_out_of_a_card(tmp_path, path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/notes.png").write_text("not a picture")
    PIL.Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    image = Image(path.format(folder=tmp_path), url="https://pictures.example/a.png")
    page = card(Article(text=TEXT, images=[image], folder=tmp_path / "in"), images=1)
    assert page.xpath("//@src") == [image.url]


def test_a_hindi_card_says_so():
    page = card(*read_articles([EXAMPLES / "story_hi.html"]))
    assert page.get("lang") == "hi" and words(page.xpath("//h2")[0]) == "पूरा लेख"


def test_no_page_without_a_summary():
    assert list(render_cards([Failure(0, "bad")])) == []


def test_terminal_text():
    sentences = [
        ChosenSentence(0, "One\r\nline\x1b[31m.\x07", 0, 0, 1.0, image=1),
        ChosenSentence(2, "Two\x9b\u202e.", 0, 0, 1.0),
    ]
    images = [
        ChosenImage(0, None, "https://pictures.example/a", None, None, 1.0),
        ChosenImage(1, "b\n.jpg", None, "A\tdam", "Rao", 0.5),
    ]
    assert format_summary(Summary(0, "Dam\x00", "en", "lead", sentences, images)).split("\n") == [
        "# Dam",
        "One line.",
        "    [picture 1: b .jpg] A dam (Rao)",
        "Two.",
        "[picture 0: https://pictures.example/a]",
        "",
    ]


def test_explanations_and_generated_captions_are_shown():
    terms = {"title": 0.1, "nouns": 0.0, "length": 0.3}
    sentence = ChosenSentence(0, "One.", 0, 4, 0.4, explanation=terms)
    image = ChosenImage(0, None, None, "A boat", None, 1.0, generated=True)
    summary = Summary(0, None, "en", "ranker", [sentence], [image])
    why = "score 0.40: length 75%, title 25%"
    assert format_summary(summary) == f"One.\n    {why}\n[picture 0] A boat (generated caption)\n"
    (analysis,) = Summarizer.load("lead").analyse_many([Article(text="One.", images=[Image()])])
    html = "".join(render_cards([replace(analysis, summary=summary)]))
    assert why in html and "Generated caption" in html


def test_a_json_result_is_one_valid_line():
    text = "a\n\u2028\x85\x9bहै"
    (line,) = json_line({"text": text, "score": float("nan")}).decode().splitlines()
    assert json.loads(line) == {"text": text, "score": None} and line.isprintable()
