"""What must hold for any text and every scorer, and faults seen in other summarizers."""

import itertools
import textwrap
import unicodedata
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regat_jax.article import Article, Failure, Image
from regat_jax.errors import RegatError
from regat_jax.readers import read_articles
from regat_jax.render.card import render_cards
from regat_jax.render.lines import json_line
from regat_jax.render.terminal import format_summary
from regat_jax.summarizer import Summarizer

EXAMPLES = Path(__file__).parents[1] / "examples"
load = cache(Summarizer.load)
every_model = pytest.mark.parametrize("model", [None, "lead", "textrank", "random"])

WORDS = [
    *("the", "of", "dam", "water", "Council", "He", "Dr.", "U.S.", "3.5", "café", "😀", "(CNN)"),
    *("बाँध", "है", "में", "डॉ.", '"', "“", "”", "--", "<b>", "\u200b", "\xa0", "e\u0301"),
]
sentence = st.builds(
    lambda words, end: " ".join(words) + end,
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=12),
    st.sampled_from([". ", "। ", "? ", ".\n", "\r\n\r\n", "|", '." ', "."]),
)
pieces = st.lists(sentence | st.text(max_size=20) | st.just("The dam is open. "), max_size=12)
budgets = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"sentences": st.integers(1, 15)}),
    st.fixed_dictionaries({"words": st.integers(1, 60)}),
    st.fixed_dictionaries({"ratio": st.floats(0.01, 1)}),
)


@every_model
@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    pieces, st.booleans(), st.lists(st.none() | sentence, max_size=3), budgets, st.integers(0, 4)
)
def test_any_text(model, pieces, split, captions, budget, images):
    record = {"sentences": pieces} if split else {"text": "".join(pieces)}
    record["images"] = [
        Image(url=f"https://a.example/{n}", caption=c) for n, c in enumerate(captions)
    ]
    try:
        article = Article(**record)
    except RegatError:
        assert not "".join(pieces).strip()
        return
    (result,) = load(model).analyse_many([article], images=images, **budget)
    if isinstance(result, Failure):
        assert "empty" in result.error and not any(map(str.isalnum, "".join(pieces)))
        return
    summary, document = result.summary, result.document

    chosen = summary.sentences
    for one in chosen:
        source = pieces[one.index] if split else article.text
        assert one.text == source[one.start : one.end] == one.text.strip(" \r\n") != ""
    assert all(a.index < b.index for a, b in itertools.pairwise(chosen))
    assert split or all(a.end <= b.start for a, b in itertools.pairwise(chosen))
    assert len({" ".join(one.text.split()) for one in chosen}) == len(chosen) > 0

    length = sum(len(document.stems(one.text)) for one in chosen)
    assert len(chosen) <= budget.get("sentences", len(chosen))
    if len(chosen) > 1:
        assert length <= budget.get("words", length)
        assert length <= budget.get("ratio", 1) * sum(map(len, document.words))

    shown = [image.index for image in summary.images]
    assert len(set(shown)) == len(shown) == min(images, len(captions))
    assert {one.image for one in chosen} <= {*shown, None}
    assert json_line(summary).count(b"\n") == 1
    assert "\x1b" not in format_summary(summary)
    assert "".join(render_cards([result])).count("<mark ") == len(chosen)


@cache
def story(name="story.html"):
    (article,) = read_articles([EXAMPLES / name])
    return article.text


def choice(model, text, **options):
    return [sentence.index for sentence in load(model).summarize(text, **options).sentences]


SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n \n") + "\n",
    "hard-wrapped": lambda text: "\n\n".join(textwrap.fill(p, 72) for p in text.split("\n")),
    "title line": lambda text: "Ferry service begins\n\n" + text,
    "curly quotes": lambda text: text.replace("'", "’").replace('"I', "“I").replace(',"', ",”"),
    "no-break spaces": lambda text: text.replace(" a", "\xa0a").replace(". ", ".\xa0"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "emoji": lambda text: text.replace("ferry ", "ferry ⛴️ ").replace(".\n", ". 🎉\n"),
}


@every_model
@pytest.mark.parametrize("name", ["story.html", "story_hi.html"])
@pytest.mark.parametrize("saved", SAVED)
def test_an_ordinary_file_gives_the_clean_choice(model, name, saved, tmp_path):
    clean = story(name).replace("Ines", "Inés")
    (tmp_path / "a.txt").write_bytes(SAVED[saved](clean).encode())
    (article,) = read_articles([tmp_path / "a.txt"])
    assert choice(model, article, sentences=3) == choice(model, clean, sentences=3)


@pytest.mark.parametrize("model", [None, "textrank"])
@pytest.mark.parametrize(("name", "opening"), [
    ("story.html", "What a morning it was!"),
    ("story_hi.html", "वाह, क्या बात है!"),
])  # fmt: skip
def test_not_always_the_first_sentence(model, name, opening):
    assert choice(model, f"{opening}\n{story(name)}", sentences=1) != [0]


@every_model
@pytest.mark.parametrize("name", ["story.html", "story_hi.html"])
def test_no_length_option_is_ignored(model, name):
    def length(**budget):
        return len(load(model).summarize(story(name), **budget).text.split())

    assert [len(choice(model, story(name), sentences=n)) for n in (1, 2, 7, 12)] == [1, 2, 7, 12]
    assert length(words=35) <= 35 < length(words=120) <= 120
    assert length(ratio=0.2) < length(ratio=0.6) <= 0.6 * len(story(name).split())


@every_model
def test_a_long_article_is_read_to_its_end(model):
    filler = "The council met again on Monday and put off the vote."
    last = "Engineers finally opened the reservoir to forty villages."
    article = Article(text="\n".join([filler] * 1200 + [last]))
    assert load(model).summarize(article, sentences=2).text.split("\n") == [filler, last]


@every_model
def test_past_the_limit_an_article_is_refused_and_not_cut(model):
    with pytest.raises(RegatError, match="5,000"):
        load(model).summarize("The council met again. " * 5001)


@every_model
@pytest.mark.parametrize("copies", [1, 5])
def test_one_sentence_is_not_returned_three_times(model, copies):
    summary = load(model).summarize("The dam opened on Monday. " * copies, sentences=3)
    assert summary.text == "The dam opened on Monday."


@every_model
@pytest.mark.parametrize("danda", ["। ", "।", " | "])
def test_a_danda_ends_a_sentence(model, danda):
    parts = ["बाँध सोमवार को खुला", "इसे बनने में नौ साल लगे", "चालीस गाँवों को पानी मिलेगा"]
    summary = load(model).summarize(danda.join(parts) + danda, sentences=3)
    assert [sentence.text.rstrip("।| ") for sentence in summary.sentences] == parts


@every_model
@pytest.mark.parametrize("unit", ["the water of the dam ", "a"])
def test_a_megabyte_with_no_punctuation(model, unit):
    text = unit * (1_000_000 // len(unit))
    for one in load(model).summarize(text, words=50).sentences[:1] or pytest.fail("no sentence"):
        assert one.text == text[one.start : one.end]
