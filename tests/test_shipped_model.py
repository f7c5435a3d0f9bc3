"""The English model, as it comes. The articles here are model-written."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import cycle, islice, product

import pytest
import tiny

from regat_jax import Article, Image, Summarizer
from regat_jax.shipped import SHIPPED

DEMO = [
    Article.from_dict(json.loads(line))
    for line in (tiny.ROOT / "examples" / "demo" / "train.jsonl").read_text().splitlines()
]
summarizer = Summarizer.load()


def test_it_is_small_enough_to_ship():
    assert sum(file.stat().st_size for file in (SHIPPED / "news-en").iterdir()) < 10e6


def test_it_loads_without_the_training_libraries():
    code = """
import sys, regat_jax
summary = regat_jax.Summarizer.load().summarize("The dam opened, and the town is glad.")
print(summary.scorer, *{"orbax", "tensorflow_datasets", "grain", "torch"} & set(sys.modules))
"""
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert (result.stdout, result.stderr) == ("news-en\n", "")


def test_an_article_scores_the_same_alone_and_in_bulk():
    for article, bulk in zip(DEMO, summarizer.analyse_many(DEMO), strict=True):
        (alone,) = summarizer.analyse_many([article])
        assert alone.scores.sentences == pytest.approx(bulk.scores.sentences, abs=1e-4)
        assert alone.summary.text == bulk.summary.text


def test_a_title_and_pictures_do_not_change_the_predicted_length():
    whole, bare = summarizer.analyse_many([DEMO[0], replace(DEMO[0], title=None, images=())])
    lengths = [analysis.scores.matches.reference_length for analysis in (whole, bare)]
    assert lengths[0] == pytest.approx(lengths[1], rel=1e-4)


def test_a_key_sentence_at_position_300_is_picked():
    who = ["A clerk", "One visitor", "A driver", "A cleaner", "One porter", "A cook"]
    did = ["waited", "stood", "sat", "paused", "chatted", "rested", "yawned"]
    where = [
        "outside",
        "upstairs",
        "nearby",
        "by a door",
        "in a hall",
        "on a bench",
        "at a desk",
        "indoors",
    ]
    filler = [" ".join(parts) + " for a while." for parts in product(who, did, where)]
    key = "Governor Maria Okafor resigned on Friday after the Halden dam collapsed, killing 40."
    after = [
        "Okafor had ignored warnings about the Halden dam.",
        "Engineers inspected the collapsed dam.",
    ]
    text = "\n".join([*islice(cycle(filler), 300), key, *after])
    article = Article(text=text, lang="en")
    (analysis,) = summarizer.analyse_many([article])
    assert analysis.scores.sentences.argmax() == 300
    assert 300 in [sentence.index for sentence in analysis.summary.sentences]


def test_the_picture_of_the_story_beats_an_earlier_one_and_no_caption_is_no_bar():
    images = [Image(caption="A gull on a railing"), DEMO[0].images[0], Image("plain.jpg")]
    summary = summarizer.summarize(replace(DEMO[0], images=images), images=3)
    assert summary.images[0].index == summary.sentences[0].image == 1
    assert len(summary.images) == 3
