import json

import numpy as np
import pytest

from regat_jax.article import Article, ChosenImage, ChosenSentence, Summary
from regat_jax.cli import main
from regat_jax.config import Selection
from regat_jax.evaluation import pictures, text
from regat_jax.evaluation.markdown import markdown_table
from regat_jax.evaluation.report import CUT_LEAD, Evaluation
from regat_jax.evaluation.tables import Tally
from regat_jax.scoring import RuleScorer, Scores
from regat_jax.selection import Budget
from regat_jax.summarizer import Summarizer
from regat_jax.text.document import parse

SENTENCES = [
    "OSLO (CNN) -- Heavy snow closed every mountain road.",
    "Ploughs worked through Sunday night.",
    "Schools will reopen by Friday.",
    "Ferries kept running between islands.",
]
CAPTIONS = ["Snow on a road", "A plough at night", "Ferries between islands", "Fishermen"]
STORY = {
    "lang": "en",
    "text": "\n".join(SENTENCES),
    "summary": SENTENCES[3],
    "images": [{"caption": caption} for caption in CAPTIONS],
}


def last_first(**selection):
    def rule(document):
        return Scores(*map(np.arange, (len(document.sentences), len(document.article.images))))

    return Summarizer(RuleScorer("last", Selection(**selection), rule))


def figures(measures):
    return [round(total / count, 2) if count else None for total, count in measures]


def values(table, name):
    return [estimate and round(estimate.value, 2) for estimate in table.rows[name].scores.values()]


def summary(links, shown):
    sentences = [ChosenSentence(i, SENTENCES[i], 0, 0, 0, image) for i, image in links.items()]
    images = [ChosenImage(i, None, None, [*CAPTIONS, None][i], None, 0) for i in shown]
    return Summary(0, None, "en", "test", sentences, images)


def test_text_rows_and_the_baselines_take_the_models_length():
    report = Evaluation([Article.from_dict(STORY)], {"last": last_first(sentences=1)}).report()
    table = report.tables["text"]
    assert list(table.rows) == ["last", "lead", CUT_LEAD, "textrank", "random", "oracle"]
    assert values(table, "last") == values(table, "oracle") == [100, 100, 100, 5]
    assert values(table, "lead") == [0, 0, 0, 8]
    assert values(table, CUT_LEAD) == [0, 0, 0, 5]
    assert table.rows["last"].differences["R-1"].value == 100
    assert report.baseline_sentences == [1]


def test_the_cut_lead_has_no_dateline_and_may_end_inside_a_sentence():
    story = {**STORY, "summary": ["Heavy snow closed every mountain road.", "Ploughs worked"]}
    opening = text.Opening.of(parse(Article.from_dict(story)), "en")
    assert figures(opening.measures(8)) == [100, 100, 100, 8]
    assert figures(opening.measures(999))[3] == 21


def test_the_oracle_keeps_to_the_budget():
    document = parse(Article.from_dict({**STORY, "summary": SENTENCES}))
    assert len(text.oracle_sentences(document, Budget())) == 3
    assert text.oracle_sentences(document, Budget(sentences=4)) == SENTENCES
    assert text.oracle_sentences(document, Budget(words=6)) == SENTENCES[1:2]
    assert text.oracle_sentences(document, Budget(words=1)) == SENTENCES[:1]


def test_picture_measures_by_hand():
    models = {"right": summary({}, [2, 0]), "second": summary({}, [0, 2]), "none": summary({}, [])}
    measures = pictures.picture_measures(parse(Article.from_dict(STORY)), models, 2)
    assert {name: figures(row) for name, row in measures.items()} == {
        "right": [50, 100, 66.67, 100],
        "second": [50, 100, 66.67, 0],
        "none": [0, 0, 0, 0],
        "first": [0, 0, 0, 0],
        "caption overlap": [0, 0, 0, 0],
        "random": [25, 50, 33.33, 25],
        "oracle": [100, 100, 100, 100],
    }


def test_an_article_with_no_right_picture_is_not_scored():
    document = parse(Article.from_dict({**STORY, "summary": "Unrelated words."}))
    assert figures(pictures.picture_measures(document, {}, 2)["first"]) == [None] * 4


def test_link_measures_by_hand():
    # The last sentence has 5 words, and holds all 3 of caption 2 and none of caption 3.
    right = pictures.link_measures("m", summary({3: 2, 2: None, 1: 4}, [2, 3, 4]), "en")
    assert [figures(row) for row in right.values()] == [
        [75, 33.33, 75, 100, 100],
        [37.5, 16.67, 37.5, 100, 50],
        [75, 33.33, 75, 100, 100],
    ]
    wrong = pictures.link_measures("m", summary({3: 3}, [2, 3]), "en")
    assert figures(wrong["m"]) == [0, 0, 0, 100, 0]
    unlinked = pictures.link_measures("m", summary({3: None}, [2, 3]), "en")
    assert figures(unlinked["m"]) == [None, None, None, 0, None]


def test_intervals_match_the_standard_error_and_differences_are_paired():
    rng = np.random.default_rng(0)
    scores, gains = rng.normal(40, 10, 400), rng.normal(1, 0.5, 400)
    tally = Tally("Text", ["R-1"], ["R-1"])
    for score, gain in zip(scores, gains, strict=True):
        tally.add({"lead": np.array([[score, 1]]), "model": np.array([[score + gain, 1]])})
    against = {"lead": "lead", "model": "lead"}
    rows = tally.table(against).rows
    for estimate, sample in (
        (rows["lead"].scores["R-1"], scores),
        (rows["model"].differences["R-1"], gains),
    ):
        assert estimate.value == pytest.approx(sample.mean(), abs=1e-4)
        assert estimate.high - estimate.low == pytest.approx(3.92 * sample.std() / 20, rel=0.08)
    assert rows == tally.table(against).rows != tally.table(against, seed=1).rows


def test_a_model_named_like_a_baseline_does_not_replace_it():
    report = Evaluation([Article.from_dict(STORY)], {"oracle": last_first(sentences=4)}).report()
    assert [values(report.tables["text"], name)[3] for name in ("./oracle", "oracle")] == [23, 5]


def test_names_stay_text():
    table = markdown_table(["System", "R-1"], [["a|<b>\n_c_d", "1"]])
    assert table.splitlines()[2] == r"| a\|\<b\> \_c_d |   1 |"


def run(tmp_path, capsys, records, *options):
    file = tmp_path / "test.jsonl"
    file.write_text("\n".join(map(json.dumps, records)))
    return main(["evaluate", str(file), "--model", "lead", *options]), *capsys.readouterr()


def test_the_command_counts_what_it_leaves_out(tmp_path, capsys):
    records = [STORY, {"text": "No reference."}, {"text": 7}]
    status, out, err = run(tmp_path, capsys, records)
    assert status == 1 and "test.jsonl:3" in err
    assert "Left out: 1 with no `summary`, 1 unreadable." in out
    assert out.count("## ") == 5
    status, out, err = run(tmp_path, capsys, records[1:2])
    assert (status, out) == (1, "") and "no readable article has a `summary`" in err


def test_the_command_scores_hindi_as_json(tmp_path, capsys):
    record = {"text": "लड़के खेल रहे हैं। आज बारिश हुई।", "summary": "लड़का खेल रहे हैं।"}

    def rouge_1(*options):
        status, out, _ = run(tmp_path, capsys, [record], "--format=json", "--words=4", *options)
        tables = json.loads(out)["tables"]
        assert (status, list(tables)) == (0, ["text"])
        return tables["text"]["rows"]["lead"]["scores"]["R-1"]["value"]

    assert (rouge_1(), rouge_1("--no-stemming")) == (100, 75)
