import json
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from regat_jax import Article, RegatError, Summarizer
from regat_jax.cli import main
from regat_jax.export import read_model
from regat_jax.ranker.features import FEATURES, sentence_features, text_vectors
from regat_jax.ranker.vectors import WordTable
from regat_jax.text.document import parse

HINDI = (
    "नगर निगम ने सोमवार को नदी पर नया पुल खोल दिया। पुल बनने में तीन साल लगे।\n"
    "किसानों ने मंडी में गेहूं की फसल बेची। बच्चों ने मैदान में क्रिकेट का मैच खेला।\n"
    "पुल से नदी पार करने में अब पांच मिनट लगेंगे।"
)
ENGLISH = "The dam opened on Monday after nine years. It was late. Farmers said they were glad."
SPANISH = "El puente abrió el lunes tras tres años de obras. Los vecinos lo celebraron. Llovió."


def features(article, table=None):
    document = parse(article)
    columns = sentence_features(document, text_vectors(document, table)).T
    return dict(zip(FEATURES, columns, strict=True))


def test_the_features_are_the_plain_formulas():
    article = Article(text=HINDI, title="नदी पर पुल", images=[{"caption": "गेहूं की फसल"}, {}])
    document = parse(article)
    rows = [Counter(row) for row in (*document.words, document.title_words)]
    rows.append(Counter(document.caption_words[0]))
    words = sorted(set().union(*rows) - document.language.stop_stems)
    counts = np.array([[row[word] for word in words] for row in rows])
    tfidf = counts * (np.log(6 / (1 + (counts[:5] > 0).sum(0))) + 1)
    unit = tfidf / np.linalg.norm(tfidf, axis=1, keepdims=True)
    cosines = unit[:5] @ unit.T
    similarity, cohesion = cosines[:, :5].sum(1) - 1, unit[:5] @ tfidf[:5].mean(0)

    found = features(article)
    assert found["sentence_similarity"] == pytest.approx(similarity / similarity.max())
    assert found["cohesion"] == pytest.approx(cohesion / cohesion.max())
    assert found["headline_similarity"] == pytest.approx(cosines[:, 5] / cosines[:, 5].max())
    assert found["picture"] == pytest.approx(cosines[:, 6])
    assert found["headline_words"].tolist() == [1, 0.5, 0, 0, 1]
    assert found["paragraph_position"].tolist() == [1, 0, 1, 0, 0.5]
    assert found["article_position"] == pytest.approx([1, 0.8, 0.6, 0.4, 0.2])
    assert found["verbs"].tolist() == [1, 1, 0.5, 0.5, 1]


def test_the_opening_comes_after_the_dateline():
    assert features(Article(text="नई दिल्ली। " + HINDI))["opening"].tolist() == [0, 1, 0, 0, 0, 0]


def test_word_vectors_match_a_caption_that_shares_no_word():
    article = Article(text=HINDI, images=[{"caption": "अनाज"}])
    vectors = {"अनाज": [1, 0, 0], "गेहूं": [0.9, 0.1, 0], "पुल": [0, 1, 0], "मैच": [0, 0, 1]}
    table = WordTable.of({w: np.array(v) for w, v in vectors.items()}, parse(article).language)
    assert not features(article)["picture"].any()
    assert features(article, table)["picture"].argmax() == 2


@pytest.mark.parametrize(
    ("model", "text", "scorer"),
    [
        (None, HINDI, "ranker-hi"),
        (None, SPANISH, "neutral"),
        ("ranker", HINDI, "ranker-hi"),
        ("ranker", ENGLISH, "ranker-en"),
        ("ranker", "今天下雨了。明天会晴。", "neutral"),
    ],
)
def test_the_language_picks_the_scorer(model, text, scorer):
    assert Summarizer.load(model).summarize(text).scorer == scorer


@pytest.mark.parametrize("text", ["और।", "और। या।", "½", "क। क। क।"])
def test_an_article_with_no_content_words_has_finite_scores(text):
    article = Article(text=text, lang="hi", title="!", images=[{"caption": "और"}])
    summary = Summarizer.load().summarize(article)
    assert np.isfinite([item.score for item in (*summary.sentences, *summary.images)]).all()


def test_the_headline_and_captions_move_the_shipped_ranker():
    def scores(**parts):
        (analysis,) = Summarizer.load().analyse_many([Article(text=HINDI, **parts)])
        return analysis.scores.sentences

    assert (scores(title="क्रिकेट मैच") - scores()).nonzero()[0].tolist() == [3]
    assert (scores(images=[{"caption": "गेहूं की फसल"}]) - scores()).nonzero()[0].tolist() == [2]


def test_the_picture_about_the_story_beats_an_earlier_one():
    images = [{"caption": "मंदिर का उत्सव"}, {"caption": "नदी पर नया पुल"}]
    summary = Summarizer.load().summarize(Article(text=HINDI, images=images), images=1)
    assert [image.index for image in summary.images] == [1]


def test_explanations_sum_to_the_score_and_are_absent_unless_asked_for():
    for sentence in Summarizer.load(explain=True).summarize(HINDI).to_dict()["sentences"]:
        assert tuple(sentence["explanation"]) == FEATURES
        assert sum(sentence["explanation"].values()) == pytest.approx(sentence["score"], abs=1e-3)
    assert "explanation" not in Summarizer.load().summarize(HINDI).to_dict()["sentences"][0]


def test_a_scorer_with_no_features_says_so(caplog):
    Summarizer.load("lead", explain=True)
    assert "--model ranker" in caplog.text


def test_a_hindi_summary_imports_no_network():
    script = (
        "import sys, regat_jax;"
        f"regat_jax.Summarizer.load(describe_images=True).summarize({HINDI!r});"
        "print({'jax', 'torch', 'scipy', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def titled_article(rng):
    """Its reference is the sentence, anywhere in it, that shares words with its title."""
    rows = [[f"w{rng.randrange(300)}" for _ in range(8)] for _ in range(6)]
    key = rng.choice(rows)
    sentences = [" ".join(row) + "." for row in rows]
    return Article(sentences=sentences, title=" ".join(key[:4]), summary=[" ".join(key)], lang="en")


@pytest.fixture
def corpus(tmp_path):
    rng = random.Random(0)
    lines = [json.dumps(titled_article(rng).to_dict()) for _ in range(40)]
    (tmp_path / "train.jsonl").write_text("\n".join(lines))
    return tmp_path


@pytest.mark.parametrize("vectors", [False, True])
def test_fit_learns_what_matters_and_sets_the_rest_by_rule(corpus, vectors):
    table = np.random.default_rng(0).normal(size=(300, 32))
    rows = [f"w{i} {' '.join(map(str, row))}" for i, row in enumerate(table)]
    (corpus / "words.vec").write_text("\n".join(["300 32", *rows]))
    options = ["--vectors", str(corpus / "words.vec")] if vectors else []
    out = corpus / "model"
    assert main(["fit", str(corpus), "--out", str(out), "--sentences", "1", *options]) == 0

    exported = read_model(out)
    weights = exported.config["weights"]
    assert len(exported.vocabulary) == (300 if vectors else 0)
    assert max(weights, key=weights.get).startswith("headline")
    assert {"picture", "verbs"} <= set(exported.config["set_by_rule"])
    assert weights["picture"] == pytest.approx(0.1)
    article = titled_article(random.Random(1))
    summary = Summarizer.load(out).summarize(replace(article, summary=None), sentences=1)
    assert summary.text == article.summary[0] + "."


def test_fit_names_what_is_wrong(corpus, capsys):
    def refusal(*arguments):
        assert main(["fit", *map(str, arguments), "--out", str(corpus / "model")]) == 1
        return capsys.readouterr().err

    (corpus / "other.vec").write_text("unrelated 1 2\nwords 2 1\n")
    assert "no train*" in refusal(corpus / "absent")
    assert "no vector for any word" in refusal(corpus, "--vectors", corpus / "other.vec")
    assert "holds a ranker" in refusal(corpus, "--vectors", "ranker-hi")
    (corpus / "train.jsonl").write_text('{"text": "No reference."}\n' * 3)
    assert "`summary`" in refusal(corpus)
    assert not (corpus / "model").exists()


def test_an_unknown_model_lists_the_names():
    with pytest.raises(RegatError, match="ranker-hi"):
        Summarizer.load("rankr")
