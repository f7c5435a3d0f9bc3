from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest

from regat_jax import Article, Image, RegatError
from regat_jax.config import Selection
from regat_jax.scoring import ExpectedMatches, Scores
from regat_jax.selection import Budget, select
from regat_jax.text.document import parse

READABLE = Selection(readable=True)
SEARCH = Selection(sentences=4, readable=True, expected_rouge=True)


def matches_for(document, chances_of, length):
    """`chances_of` gives three chances for a stem or a pair of stems."""
    units = {None: 0}
    words = [units.setdefault(w, len(units)) for row in document.words for w in row]
    pairs = [units.setdefault(p, len(units)) for r in document.words for p in [*pairwise(r), None]]
    chances = [(0, 0, 0) if unit is None else chances_of(unit) for unit in units]
    ends = np.cumsum([len(row) for row in document.words])
    return ExpectedMatches(np.array(words), np.array(pairs), ends, np.array(chances), length)


def summarize(texts, scores, selection, images=(), **budget):
    """Under expected ROUGE, a word is as likely as the best sentence that has it."""
    document = parse(Article(sentences=texts, lang="en", images=images))

    def chances_of(unit):
        rows = zip(scores, document.words, strict=True)
        return max((score / 10 for score, words in rows if unit in words), default=0), 0, 0

    matches = matches_for(document, chances_of, 10)
    given = Scores(np.array(scores, float), -np.arange(len(images)), matches=matches)
    return select(document, given, selection, Budget(**budget), "test")


def chosen(*arguments, **budget):
    return [sentence.index for sentence in summarize(*arguments, **budget).sentences]


def test_blocking_passes_over_a_repeated_trigram_unless_a_sentence_is_owed():
    sentences = ["The old dam broke today.", "Today the old dam fell.", "Crews came."]
    assert chosen(sentences, [3, 2, 1], Selection(), sentences=2) == [0, 2]
    assert chosen(sentences, [3, 2, 1], Selection(blocking=False), sentences=2) == [0, 1]
    assert chosen(sentences, [3, 2, 1], Selection(), sentences=3) == [0, 1, 2]


@pytest.mark.parametrize("selection", [Selection(), SEARCH])
def test_budgets(selection):
    sentences = ["One two three four five.", "Six seven eight.", "Nine ten.", "Nine ten."]
    scores = [9, 5, 1, 1]
    assert chosen(sentences, scores, selection, words=7) == [0, 2]
    assert chosen(sentences, scores, selection, words=4) == [1]
    assert chosen(sentences, scores, selection, words=1) == [0]
    assert chosen(sentences, scores, selection, ratio=0.7) == [0, 1]
    assert chosen(sentences, scores, selection, sentences=9) == [0, 1, 2]


@pytest.mark.parametrize(
    "budget", [{"sentences": 0}, {"ratio": 40}, {"words": 2.5}, {"words": 5, "sentences": 1}]
)
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(RegatError):
        Budget(**budget)


@pytest.mark.parametrize("selection", [READABLE, SEARCH])
class TestReadability:
    def test_a_leaning_sentence_needs_the_one_before(self, selection):
        sentences = [
            "Rain fell hard.",
            "Ann Lee spoke.",
            "She quit her post.",
            "Roads stayed shut.",
        ]
        assert chosen(sentences, [1, 5, 9, 2], selection, sentences=1) == [1]
        assert chosen(sentences, [1, 5, 9, 2], selection, sentences=2) == [1, 2]

    @pytest.mark.parametrize(
        "fault",
        [
            '"We will rebuild," she said.',
            "On that day the dam broke.",
            "After all, the dam broke.",
            "At the time, the dam held.",
            "Ten dams that failed",
        ],
    )
    def test_an_unnamed_speaker_or_a_subheading_is_passed_over(self, selection, fault):
        assert chosen(
            ["Rain fell hard.", fault, "Roads shut."], [1, 9, 5], selection, sentences=1
        ) == [2]

    def test_the_first_sentence_leans_on_nothing(self, selection):
        assert chosen(["It rained all day.", "Roads shut."], [9, 1], selection, sentences=1) == [0]

    @pytest.mark.parametrize(
        "half", ['"We lost the farm.', "Nothing is left,” Ann said.", "‘We lost it."]
    )
    def test_half_a_quotation_is_passed_over(self, selection, half):
        assert chosen([half, "The farmers' barn didn't last."], [9, 1], selection, sentences=1) == [
            1
        ]

    @pytest.mark.parametrize(
        "furniture",
        [
            "By Ann Lee and Raj Rao, Valley News",
            "Read more: Ten dams that failed",
            "Photograph: Ann Lee/Valley Pictures",
            "Valley News's Ann Lee contributed to this report.",
            "Follow Ann Lee on Twitter.",
        ],
    )
    def test_furniture_is_never_picked(self, selection, furniture):
        assert chosen([furniture, "By Monday the dam held."], [9, 1], selection, sentences=2) == [1]

    @pytest.mark.parametrize(
        "dateline",
        ["LONDON, England (CNN) -- ", "(CNN)", "Rio de Janeiro (Reuters) - ", "NEW YORK — ", ""],
    )
    def test_a_dateline_is_trimmed(self, selection, dateline):
        story = "NASA (the agency) said the dam -- an old one -- held."
        (sentence,) = summarize([dateline + story], [1], selection).sentences
        assert (sentence.text, sentence.start) == (story, len(dateline))


@pytest.mark.parametrize(
    ("opening", "score", "expected"),
    [
        ("A crowd met Ann Lee there.", 9, 2),
        ("A crowd met Ann B. Lee there.", 9, 2),
        ("A crowd met Ann Lee there.", 6, 1),  # nothing else is nearly as good
        ("When Lee came, a crowd met.", 9, 1),  # the article gives no first name either
        ("A crowd met by the River Lee.", 9, 1),
    ],
)
def test_a_surname_that_the_summary_never_introduces_counts_against_it(opening, score, expected):
    sentences = [opening, "Lee quit every post.", "Roads stayed shut today."]
    assert chosen(sentences, [1, 9.2, score], SEARCH, sentences=1) == [expected]


def test_a_surname_is_fine_once_it_is_introduced():
    sentences = ["A crowd met Ann Lee.", "Lee quit every post.", "Roads stayed shut today."]
    assert chosen(sentences, [9.9, 9.2, 6.2], SEARCH, sentences=2) == [0, 1]


@pytest.mark.parametrize("seed", range(8))
def test_the_beam_finds_the_best_set_of_a_small_article(seed, monkeypatch):
    monkeypatch.setattr("regat_jax.selection.expected_rouge._OPENING_BONUS", 0)
    rng = np.random.default_rng(seed)
    sentences = [" ".join(rng.choice(list("bcfghjklqrvwxz"), rng.integers(3, 9))) for _ in range(7)]
    document, table = parse(Article(sentences=sentences, lang="und")), {}

    def chances_of(unit):
        return table.setdefault(unit, np.cumprod(rng.random(3) ** 2))

    def worth(members):
        rows = [document.words[i] for i in members]
        said = Counter(unit for row in rows for unit in [*row, *pairwise(row)])
        return sum(table[u][:n].sum() for u, n in said.items()) / (sum(map(len, rows)) + 12)

    scores = Scores(np.zeros(7), np.zeros(0), matches=matches_for(document, chances_of, 12))
    found = [s.index for s in select(document, scores, SEARCH, Budget(), "test").sentences]
    every = [members for size in range(1, 5) for members in combinations(range(7), size)]
    assert worth(found) == pytest.approx(max(map(worth, every)))


def test_a_picture_is_chosen_once_and_linked_only_when_its_caption_fits():
    images = [
        Image("a.jpg", caption="Crews repair the dam"),
        Image("a.jpg", caption="The same file"),
        Image("b.jpg"),
        Image("c.jpg", caption="The mayor of the town"),
    ]
    sentences = ["The crews will repair it.", "The roads of the valley are shut."]
    summary = summarize(sentences, [2, 1], Selection(link_by_caption=True), images)
    assert [image.index for image in summary.images] == [0, 2]
    assert [sentence.image for sentence in summary.sentences] == [0, None]
