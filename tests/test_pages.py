"""Saved pages. The markup imitates what publishing systems write; the words are model-written."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regat_jax.article import Image
from regat_jax.errors import RegatError
from regat_jax.readers.captions import split_credit
from regat_jax.readers.page import read_page

EXAMPLES = Path(__file__).parents[1] / "examples"
PARAGRAPHS = [
    "The council opened the new reservoir on Monday, nine years after digging began in the valley.",
    "Engineers said that it holds enough water to supply forty villages through two dry summers.",
    "Farmers downstream have complained for years that their wells run dry before the harvest.",
    "A second, smaller dam is planned upstream, though no money has yet been set aside for it.",
    "The water will reach the first homes in March, once the last of the pipes have been tested.",
]
CAPTION = "Water rises behind the wall at dawn."
URL = "https://pictures.example/dam.jpg"
IMG = f'<img src="{URL}">'
FIGURE = f"<figure>{IMG}<figcaption>{CAPTION}</figcaption></figure>"


def page(middle="", *, head="", top="", after="", paragraph="<p>{}</p>"):
    body = [paragraph.format(text) for text in PARAGRAPHS]
    body.insert(2, middle)
    return (
        f"<!doctype html><html><head>{head}<title>Reservoir opens | Site</title></head><body>"
        '<header><a href="/"><img src="https://site.example/mast.png"></a></header>'
        '<nav><a href="/a">News</a> <a href="/b">Sport</a></nav>'
        f"<article><h1>Reservoir opens</h1>{top}<div class=story>{''.join(body)}</div></article>"
        f"{after}<footer>Contact us</footer></body></html>"
    )


def read(html, **options):
    return read_page(html.encode(), **options)


CAPTIONED = {
    "figure": FIGURE,
    "caption above": f"<figure><figcaption>{CAPTION}</figcaption>{IMG}</figure>",
    "wordpress": f'<div class="wp-caption">{IMG}<p class="wp-caption-text">{CAPTION}</p></div>',
    "sibling class": f'<div>{IMG}</div><p class="imageCaption">{CAPTION}</p>',
    "span in paragraph": f'<p>{IMG}<span class="caption">{CAPTION}</span></p>',
    "microdata": f'<div>{IMG}<div itemprop="caption">{CAPTION}</div></div>',
    "unmarked in wrapper": f'<div class="x1">{IMG}<div class="x2">{CAPTION}</div></div>',
    "unmarked paragraph in wrapper": f'<div class="x1">{IMG}<p>{CAPTION}</p></div>',
    "unmarked sibling": f'<div class="x1">{IMG}</div><div class="x2"><span>{CAPTION}</span></div>',
    "unmarked span": f'<div class="x1">{IMG}<span>{CAPTION}</span></div>',
    "unmarked figure": f"<figure>{IMG}<span>{CAPTION}</span></figure>",
    "classed paragraph": f'<p>{IMG}</p><p class="pie">{CAPTION}</p>',
    "italic": f"<p>{IMG}</p><p><em>{CAPTION}</em></p>",
    "italic after break": f"<p>{IMG}<br><i>{CAPTION}</i></p>",
    "same as alt": f'<p><img src="{URL}" alt="{CAPTION}"></p><p>{CAPTION}</p>',
    "table": f"<table><tr><td>{IMG}</td></tr><tr><td>{CAPTION}</td></tr></table>",
    "linked to itself": FIGURE.replace(IMG, f'<a href="{URL}">{IMG}</a>'),
    "in a button": f"<figure><button>{IMG}</button><figcaption>{CAPTION}</figcaption></figure>",
    "hidden label": FIGURE.replace(CAPTION, f'<span class="sr-only">Picture text</span>{CAPTION}'),
    "gallery": f'<ul><li>{IMG}<span>1 / 9</span><div class="caption">{CAPTION}</div></li></ul>',
    "shown twice": FIGURE * 2,
}


@pytest.mark.parametrize("markup", CAPTIONED.values(), ids=CAPTIONED)
def test_a_caption_goes_to_its_picture_and_not_the_body(markup):
    article = read(page(markup))
    assert article.title == "Reservoir opens"
    assert article.text.splitlines() == PARAGRAPHS
    assert article.images == (Image(url=URL, caption=CAPTION, position=2),)


SOURCES = {
    "data-src": f'<img src="data:image/gif;base64,R0lG" data-src="{URL}">',
    "data-original": f'<img src="https://site.example/grey.gif" data-original="{URL}">',
    "srcset": f'<img src="/s.jpg" srcset="/a,b.jpg 320w, {URL} 1200w,/c.jpg 640w">',
    "density": f'<img data-srcset="/a.jpg, {URL} 2x">',
    "picture": f'<picture><source srcset="{URL} 900w"><img src="/small.jpg"></picture>',
    "picture alone": f'<picture><source srcset="{URL}"></picture>',
    "amp": f'<amp-img src="{URL}" width=4 height=3><noscript>{IMG}</noscript></amp-img>',
    "noscript": f'<img src="data:image/gif;base64,R0lG"><noscript>{IMG}</noscript>',
    "placeholder file": f'<img src="/img/placeholder.png"><noscript>{IMG}</noscript>',
    "no scheme": '<img src="//pictures.example/dam.jpg">',
    "relative": '<img src="../dam.jpg">',
    "left to a script": f'<div data-src="{URL}"></div>',
}


@pytest.mark.parametrize("markup", SOURCES.values(), ids=SOURCES)
def test_lazy_pictures(markup):
    head = '<link rel="canonical" href="https://pictures.example/news/dam">'
    assert read(page(FIGURE.replace(IMG, markup), head=head)).images == (
        Image(url=URL, caption=CAPTION, position=2),
    )


@pytest.mark.parametrize("credit", [
    '<span class="credit">Photo: A. Rao/AFP</span>',
    " <cite>A. Rao/AFP</cite>",
    "<span>A. Rao/AFP</span>",
    " Photograph: A. Rao/AFP",
    " (A. Rao/AFP)",
    " | Photo Credit: A. Rao/AFP",
    '<span class="caption__credit">(Image: A. Rao/AFP)</span>',
])  # fmt: skip
def test_credits_are_split_off(credit):
    (image,) = read(page(FIGURE.replace(CAPTION, CAPTION + credit))).images
    assert (image.caption, image.credit) == (CAPTION, "A. Rao/AFP")


@pytest.mark.parametrize(("text", "caption", "credit"), [
    ("बाँध का दृश्य। (फोटो: पीटीआई)", "बाँध का दृश्य।", "पीटीआई"),
    ("बाँध का दृश्य - फोटो : संवाद", "बाँध का दृश्य", "संवाद"),
    ("Der Damm am Morgen. Foto: Jan Roth", "Der Damm am Morgen.", "Jan Roth"),
    ("Le barrage à l'aube © Anne Roy", "Le barrage à l'aube", "© Anne Roy"),
    ("The wall at dawn. REUTERS/Asha Rao", "The wall at dawn.", "REUTERS/Asha Rao"),
    ("The wall at dawn (AP Photo/Asha Rao, File)", "The wall at dawn", "AP Photo/Asha Rao, File"),
    ("Getty Images", "", "Getty Images"),
    ("Photo by Asha Rao", "", "Asha Rao"),
])  # fmt: skip
def test_written_credits(text, caption, credit):
    assert split_credit(text) == (caption, credit)


@pytest.mark.parametrize("text", [
    "Asha Rao (left) and her son (right)",
    "बाँध का दृश्य (फाइल फोटो)",
    "The mayor holds a photo by the gate.",
    "Pictured: the mayor at the wall",
    "Picture: the mayor opens the gates of the new reservoir on Monday as the crowd looks on",
    "The band AC/DC",
    "View of the new dam",
])  # fmt: skip
def test_these_hold_no_credit(text):
    assert split_credit(text) == (text, "")


NOT_THE_STORY = {
    "teaser": f'<a href="/other">{IMG}<h3>Mayor resigns over bridge contract</h3></a>',
    "related": f'<div class="related-story">{FIGURE}</div>',
    "portrait": f'<div class="author-box">{IMG}</div>',
    "icon": f'<img src="{URL}" width="32" height="32">',
    "pixel": f'<img src="{URL}" width="1" height="1">',
    "video": f"<figure><video></video>{IMG}<figcaption>{CAPTION}</figcaption></figure>",
    "link": '<p>ये भी पढ़ें: <a href="/x">पुल के ठेके पर महापौर ने दिया इस्तीफ़ा, जाँच शुरू</a></p>',
    "subheading": "<h2>What comes next</h2>",
    "bold subheading": "<p><strong>What comes next</strong></p>",
    "sign-up": f"<div>{IMG}<p class=z>Get our letter every day.</p><input type=email></div>",
}


@pytest.mark.parametrize("markup", NOT_THE_STORY.values(), ids=NOT_THE_STORY)
def test_what_surrounds_a_story_is_left_out(markup):
    article = read(page(markup, after=f"<section><h2>More news</h2>{FIGURE}</section>"))
    assert (article.text.splitlines(), article.images) == (PARAGRAPHS, ())


@pytest.mark.parametrize("paragraph", ["<p>{}</p>", '<div class="t">{}</div>', "{}<br><br>"])
@pytest.mark.parametrize("picture", [IMG, f"<div>{IMG}</div>"])
def test_a_paragraph_after_a_picture_is_no_caption(paragraph, picture):
    article = read(page(picture, paragraph=paragraph))
    assert article.text.splitlines() == PARAGRAPHS
    assert article.images == (Image(url=URL, position=2),)


@pytest.mark.parametrize("markup", ['<p class="intro">{}</p>', "<p>{}</p>", "<p><b>{}</b></p>"])
def test_the_opening_under_the_top_picture_is_no_caption(markup):
    opening = "After nine years of digging, the valley finally has a reservoir of its own."
    article = read(page(top=f"<div>{IMG}</div>{markup.format(opening)}"))
    assert article.images == (Image(url=URL, position=0),)


def test_a_picture_above_the_headline_or_below_the_text_counts():
    above = page().replace("<h1>", f"{FIGURE}<h1>")
    below = page().replace("</div></article>", f"{FIGURE}</div></article>")
    assert [read(html).images[0].position for html in (above, below)] == [0, 5]


def test_a_story_cut_into_containers_is_read_whole():
    cut = '</div><div class="slot"></div><div class="article-body">'
    html = page().replace("class=story", 'class="article-body"')
    html = html.replace(f"<p>{PARAGRAPHS[4]}", f"{cut}<p>{PARAGRAPHS[4]}")
    assert read(html).text.splitlines() == PARAGRAPHS


def test_og_image_is_only_the_fallback():
    head = '<meta property="og:image" content="https://pictures.example/cover.jpg">'
    assert read(page(head=head)).images[0].url == "https://pictures.example/cover.jpg"
    assert [image.url for image in read(page(FIGURE, head=head)).images] == [URL]


def test_the_hindi_example_has_unmarked_captions():
    article = read_page((EXAMPLES / "story_hi.html").read_bytes(), folder=EXAMPLES)
    assert [image.position for image in article.images] == [0, 3, 5]
    assert article.images[2].caption == "पुरानी डीज़ल नौका अब संग्रहालय में रखी जाएगी।"
    assert article.images[2].path == "story_files/old_boat.jpg"
    assert "चित्र" not in article.text


@pytest.fixture
def folder(tmp_path):
    files = tmp_path / "saved" / "A page_files"
    files.mkdir(parents=True)
    for target in (files / "dam one.jpg", files / "download", tmp_path / "private.jpg"):
        shutil.copy(EXAMPLES / "story_files/ferry.jpg", target)
    (files / "link.jpg").symlink_to(tmp_path / "private.jpg")
    (files / "notes.jpg").write_text("not a picture")
    return files.parent


@pytest.mark.parametrize(("source", "path"), [
    ("./A%20page_files/dam%20one.jpg", "A page_files/dam one.jpg"),
    ("A page_files/dam one.jpg?w=3", "A page_files/dam one.jpg"),
    ("A page_files/download", "A page_files/download"),
    ("../private.jpg", None),
    ("%2e%2e/private.jpg", None),
    ("{outside}", None),
    ("file://{outside}", None),
    ("A page_files/link.jpg", None),
    ("A page_files/notes.jpg", None),
    ("A page_files/absent%00.jpg", None),
    ("javascript:void(0)", None),
])  # fmt: skip
def test_a_page_names_only_pictures_under_its_folder(folder, source, path):
    source = source.format(outside=folder.parent / "private.jpg")
    (image,) = read(page(FIGURE.replace(URL, source)), folder=folder).images
    assert (image.path, image.url, image.caption) == (path, None, CAPTION)


def test_a_saved_file_keeps_its_web_address(folder):
    markup = FIGURE.replace(IMG, f'<img src="A page_files/download" srcset="{URL} 900w">')
    (image,) = read(page(markup), folder=folder).images
    assert (image.path, image.url) == ("A page_files/download", URL)


@pytest.mark.parametrize(("head", "encoding"), [
    ('<meta charset="iso-8859-1">', "cp1252"),
    ('<meta http-equiv="Content-Type" content="text/html; charset=gb18030">', "gb18030"),
    ('<!-- <meta charset="koi8-r"> -->', "utf-8"),
    ('<meta charset="utf-16">', "utf-8"),
    ('<meta charset="windows-1252">', "utf-8-sig"),
    ('<meta charset="utf-8">', "utf-16"),
])  # fmt: skip
def test_charsets(head, encoding):
    line = "The café’s owner said that “nothing will be the same” once the water arrives."
    assert line in read_page(page(f"<p>{line}</p>", head=head).encode(encoding)).text


def test_undeclared_bytes_ask_for_the_encoding_only_if_they_are_in_the_story():
    data = page("<p>The café is the last building that stands below the wall.</p>").encode("cp1252")
    with pytest.raises(RegatError, match="--encoding"):
        read_page(data)
    assert "café" in read_page(data, encoding="latin1").text
    assert read_page(page(head="<script>'é'</script>").encode("cp1252")).title == "Reservoir opens"


@pytest.mark.parametrize(("html", "cause"), [
    ("", "no article text"),
    ("<html><body><script>start()</script></body></html>", "no article text"),
    (page("<i></i>" * 100_001), "limit is 100,000"),
    (page("<div>" * 5000 + "deep"), "nested too deep"),
    (page("".join(FIGURE.replace("dam", f"d{n}") for n in range(501))), "limit is 500"),
], ids=range(5))  # fmt: skip
def test_refusals(html, cause):
    with pytest.raises(RegatError, match=cause):
        read(html)


PIECES = [
    *CAPTIONED.values(), *SOURCES.values(), *NOT_THE_STORY.values(), *PARAGRAPHS,
    *("<div>", "</div>", "<p>", "</p>", "<h1>", "</h1>", "<figure>", "<figcaption>", "<table>"),
    *("<a href='http://['>", "<base href='http://['>", "<img src='http://[' srcset=', 1.2.3w'>"),
    *("</body>", "</html>", "<frameset>", "<o:p>", "&#0;&#1;&#xffff;", "<picture>", "<li>"),
]  # fmt: skip


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=20), max_size=14))
def test_any_markup_gives_an_article_or_a_message(pieces):
    try:
        article = read("".join(pieces).replace("\0", ""))
    except RegatError as error:
        assert "no article text" in str(error) or "is empty" in str(error)
    else:
        assert all(0 <= i.position <= len(article.text.split("\n")) for i in article.images)
        assert all(i.url is None or i.url.startswith("http") for i in article.images)
