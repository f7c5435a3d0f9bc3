import jax
import numpy as np
import pytest
import tiny

from regat_jax.graph.packing import pack, training_shape
from regat_jax.graph.storage import decode_graph, encode_graph

ARTICLE = {
    "lang": "en",
    "title": "Storm harvest",
    "sentences": ["The storm, the Storm harvest.", "Budget harvest.", "The."],
    "images": [{"caption": "The railway storm"}, {}],
    "summary": "storm harvest storm",
}


def test_nodes_edges_and_labels():
    graph = tiny.graph(ARTICLE)
    names = [tiny.VOCABULARY.forms[row] for row in graph.forms[graph.words.form]]
    assert names == ["storm", "harvest", "budget", "railway"]
    edges = list(zip(graph.edges.passage, [names[w] for w in graph.edges.word], strict=True))
    assert edges[:4] == [(0, "storm"), (0, "harvest"), (1, "harvest"), (1, "budget")]
    assert edges[4:] == [(3, "storm"), (3, "railway")]
    once, twice = np.log(4 / 2) + 1, np.log(4 / 3) + 1
    tfidf = np.array([[2 * once, twice], [twice, once]])
    expected = (10 * tfidf / np.linalg.norm(tfidf, axis=1, keepdims=True)).astype(int)
    assert graph.edges.bucket[:4].tolist() == expected.ravel().tolist()
    assert len(graph.tokens.form) == 7 + 3 + 2 + 3
    assert graph.sentences.label.tolist() == [True, False, False]
    assert graph.images.label.tolist() == graph.images.linked.tolist() == [True, False]


def test_word_and_pair_labels():
    graph = tiny.graph(ARTICLE, predicts_words=True)
    assert graph.words.label[graph.contexts.word[:7]].tolist() == [0, 2, 0, 0, 2, 1, 0]
    assert np.flatnonzero(graph.contexts.label).tolist() == [4]
    assert graph.contexts.starts_pair[:7].tolist() == [1, 1, 0, 1, 1, 0, 0]
    assert graph.articles.reference_length.tolist() == [3]


def test_the_reference_reaches_only_the_labels():
    one, other = (tiny.graph(ARTICLE | {"summary": s}, True) for s in ("storm", "budget harvest"))
    for (path, a), b in zip(jax.tree.leaves_with_path(one), jax.tree.leaves(other), strict=True):
        if path[-1].name not in ("label", "link", "linked", "reference_length"):
            np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize("predicts_words", [False, True])
def test_a_stored_graph_is_unchanged(predicts_words):
    graph = tiny.graph(ARTICLE, predicts_words, [np.arange(3.0), None], 3)
    jax.tree.map(
        lambda a, b: np.testing.assert_array_equal(a, b, strict=True),
        decode_graph(encode_graph(graph)),
        graph,
    )


def test_packing_uses_each_graph_once_and_wastes_little():
    rng = np.random.default_rng(0)
    length = rng.uniform(0.2, 2, (3000, 1)) * rng.uniform(0.85, 1.15, (3000, 7))
    sizes = (length * [0, 700, 220, 28, 0, 330, 160]).astype(int)
    sizes[:, 0], sizes[:, 4] = 1, rng.geometric(0.5, 3000)
    room = training_shape(sizes, 16).room
    batches = pack(sizes, room)
    assert sorted(row for batch in batches for row in batch) == list(range(3000))
    used = np.array([sizes[batch].sum(0) for batch in batches])
    assert (used <= room).all()
    assert used[:, 0].mean() == pytest.approx(16, abs=0.7)
    assert (used.mean(0) / room)[[1, 2, 3, 5]].min() > 0.9
