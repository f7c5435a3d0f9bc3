import gzip
import textwrap
import unicodedata

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from regat_jax import Article, RegatError
from regat_jax.text.document import parse
from regat_jax.text.oracle import greedy_oracle, oracle_links
from regat_jax.text.rouge import ROUGE_TYPES, overlap_f1, rouge
from regat_jax.text.vectors import read_vectors

STORY = (
    "Dr. Amélie Roux met Gen. Park at 5 p.m. on Jan. 4, and the two of them walked to the "
    'well-known café by the river. "We didn\'t agree," she said -- twice.\n'
    "The U.S. Senate had voted on the $3.5 million plan a week before, after a long debate about "
    "the bridge. It passed.\n"
    "Work starts in the spring, and it should end before the first frost of the following year."
)


def texts(text):
    return [sentence.text for sentence in parse(Article(text=text)).sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. J. K. Hale left St. Ives at 9 a.m. on Monday.", "He paid $3.50."],
        ["She moved to the U.S.", "The rest stayed."],
        ["The U.S. Navy said no.", "Was it right?", "Yes!"],
        ['"Why?" asked Tom.', '"Who knows?" Ann Lee said.', 'He said, "Go."', "They went."],
        ["1. Buy milk.", "2. Go to example.com today."],
        ["Apple Inc. shares rose (a lot.)", "Others fell."],
        ["it rained .", "we stayed in ."],
        ["बारिश हुई।", "डॉ. राव घर गए।"],
    ],
)
def test_sentence_boundaries(sentences):
    assert texts(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "retype",
    [
        *(
            lambda text, w=width, gap=gap: gap.join(textwrap.fill(p, w) for p in text.split("\n"))
            for width in (38, 45, 60, 72)
            for gap in ("\n", "\n\n")
        ),
        lambda text: text.replace('"We', "“We").replace(',"', ",”").replace("'", "’"),
        lambda text: text.replace("--", "—"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace("passed.", "passed. 🎉").replace("bridge", "bri\u00addge"),
        lambda text: "Bridge plan passes\n" + text,
    ],
)
def test_retyped_text_gives_the_same_tokens_and_its_own_characters(retype):
    text = retype(STORY)
    sentences = parse(Article(text=text)).sentences
    assert [s.tokens for s in sentences] == [s.tokens for s in parse(Article(text=STORY)).sentences]
    assert all(text[s.start : s.end] == s.text for s in sentences)


def test_split_input_keeps_its_numbering():
    sentences = parse(Article(sentences=["One.", " ", "  Two. "])).sentences
    assert [(s.index, s.start, s.end) for s in sentences] == [(0, 0, 4), (2, 2, 6)]


def test_rouge_equals_rouge_score_on_generated_english():
    rng = np.random.default_rng(0)
    words = "the Cats cat running ran U.S. don't 3.5 café well-known skies sky dying , .".split()
    original = RougeScorer(list(ROUGE_TYPES), use_stemmer=True)
    for _ in range(150):
        reference, summary = (
            [" ".join(rng.choice(words, rng.integers(1, 12))) for _ in range(rng.integers(1, 4))]
            for _ in range(2)
        )
        expected = original.score("\n".join(reference), "\n".join(summary))
        assert rouge(reference, summary, "en") == pytest.approx(
            [expected[kind].fmeasure for kind in ROUGE_TYPES]
        )


def test_rouge_of_hindi():
    text = ["किसानों ने नई फसल बोई।", "बारिश समय पर हुई।"]
    assert rouge(text, text, "hi").tolist() == [1, 1, 1]
    assert rouge(text, text[:1], "hi")[0] == pytest.approx(2 * 5 / (9 + 5))


def test_overlap_clips_repeats():
    assert overlap_f1([list("aab"), []], [list("ac")]).tolist() == [[2 / 5], [0]]


def test_oracle_skips_a_repeat_and_stops_when_nothing_helps():
    sentences = [list("xy"), list("abc"), list("abc"), list("de"), list("axyz")]
    assert greedy_oracle(sentences, list("abcde")) == [1, 3]
    assert greedy_oracle(sentences, list("q")) == []
    assert oracle_links(sentences, [1, 3], [list("e"), list("xy"), []]) == [3, None, None]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", "The 9 9\nthe 1 2\n. . . 7 7\nother 0 0\ncafe\u0301 3 4\n"),
        ("fasttext.vec", "\ufeff3 2\r\nthe 1 2 \r\nTHE 9 9 \r\n\r\nCafé 3 4 \r\n"),
        ("word2vec.txt.gz", "2 2\nthe\t1\t2\ncafé 3 4"),
    ],
)
def test_vector_files(tmp_path, name, content):
    file = tmp_path / name
    file.write_bytes(gzip.compress(content.encode()) if name.endswith("gz") else content.encode())
    vectors = read_vectors(file, {"the", "café", ".", "absent"})
    assert {w: v.tolist() for w, v in vectors.items()} == {"the": [1, 2], "café": [3, 4]}


@pytest.mark.parametrize("line", ["b 1", "b 1 x", "b 1 nan"])
def test_a_bad_vector_names_its_line(tmp_path, line):
    (file := tmp_path / "v.txt").write_text(f"a 1 2\n{line}\n")
    with pytest.raises(RegatError, match=r"v\.txt:2"):
        read_vectors(file, {"a", "b"})
