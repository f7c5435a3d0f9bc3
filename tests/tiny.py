"""A tiny generated corpus and network, for the tests of the model and of training."""

import json
import sys
from pathlib import Path

import numpy as np

from regat_jax import Article
from regat_jax.config import Config, override
from regat_jax.graph.build import GraphSettings, build_graph
from regat_jax.graph.labels import add_labels
from regat_jax.graph.vocabulary import UNKNOWN, Vocabulary
from regat_jax.text.document import parse

ROOT = Path(__file__).parents[1]
FILLER = [a + b for a in ("bo", "da", "fi", "gu", "ke", "lo") for b in ("mak", "nip", "rul", "tev")]
TOPICS = ["storm", "budget", "harvest", "vaccine", "election", "railway"]
TOPICS += [a + b for a in ("pa", "re", "si", "to", "vu", "za") for b in ("bok", "dal", "gim")]
SETTINGS = {
    "data.min_count": 1,
    "model.word_dim": 16,
    "model.learn_vectors": True,
    "model.conv_widths": [2],
    "model.conv_channels": 16,
    "model.lstm_dim": 4,
    "model.lstm_layers": 1,
    "model.hidden_dim": 16,
    "model.edge_dim": 8,
    "model.heads": 2,
    "model.ffn_dim": 16,
    "model.layers": 1,
    "train.batch_size": 4,
    "train.epochs": 2,
    "train.learning_rate": 0.005,
    "loss.contrastive": 3.0,  # at the paper's 0.5, links take a thousand steps to appear
    "selection.sentences": 2,
}
VOCABULARY = Vocabulary(
    forms := [UNKNOWN, *FILLER, *TOPICS, "breaking", "the", "."],
    np.zeros((1, len(forms), 2), np.float32),
)


def config(**changes):
    """Keywords write the dot as two underscores."""
    return override(Config(), SETTINGS | {k.replace("__", "."): v for k, v in changes.items()})


def record(rng):
    """Two sentences, anywhere, say "breaking" and a topic, and a caption has each topic."""

    def filler(count):
        return " ".join(rng.choice(FILLER, count))

    topics = rng.choice(TOPICS, 2, replace=False)
    keys = [f"Breaking {topic} {topic} news {filler(1)}." for topic in topics]
    sentences = keys + [f"The {filler(rng.integers(1, 8))}." for _ in range(rng.integers(2, 7))]
    captions = [f"{topic} {topic} view" for topic in topics] + ["plain empty wall"]
    return {
        "lang": "en",
        "sentences": rng.permutation(sentences).tolist(),
        "images": [{"caption": caption} for caption in rng.permutation(captions).tolist()],
        "summary": [f"Breaking {topic} {topic} news." for topic in topics],
    }


def write_corpus(folder, train=48, seed=0):
    rng = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    for split, count in (("train", train), ("valid", 7), ("test", 9)):
        lines = [json.dumps(record(rng)) + "\n" for _ in range(count)]
        (folder / f"{split}.jsonl").write_text("".join(lines))
    return folder


def graph(fields, predicts_words=False, pixels=(), pixel_dim=0):
    document = parse(Article.from_dict(fields))
    settings = GraphSettings(True, pixel_dim, predicts_words)
    built, layout = build_graph(document, VOCABULARY, settings, pixels)
    add_labels(built, layout, document, 3, 3)
    return built


def arguments(data, workdir, *more):
    """For `regat train`."""
    values = {k: ",".join(map(str, v)) if isinstance(v, list) else v for k, v in SETTINGS.items()}
    settings = [f"--config.{key}={value}" for key, value in values.items()]
    config_file = f"--config={ROOT / 'configs' / 'cnndm.py'}"
    return ["train", config_file, f"--data={data}", f"--workdir={workdir}", *settings, *more]


def command(data, workdir, *more):
    return [sys.executable, "-m", "regat_jax.main", *arguments(data, workdir, *more)[1:]]
