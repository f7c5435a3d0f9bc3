"""From Python. Each case runs in a new process, and imports only what it uses."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import peers
from benchmarks.interfaces.inputs import LANGUAGES, ONE_BY_ONE, SOURCES, lines_of, pages_of
from benchmarks.interfaces.rows import Row, Run, beside, peak_megabytes
from benchmarks.timing import seconds
from regat_jax.readers.corpus import read_records


def _sumy(lang: str, texts: list[str]) -> dict[str, Run]:
    return {
        name: partial(_each, peers.sumy_summarizer(lang, stemmed), texts)
        for name, stemmed in (("sumy", False), ("with stems", True))
    }


def _each(function: Callable[..., object], items: list) -> list[object]:
    return list(map(function, items))


def first_call(folder: Path, lang: str) -> Row:
    def call() -> None:
        from regat_jax import Summarizer

        Summarizer.load().summarize((folder / f"{lang}.txt").read_text(encoding="utf-8"))

    return Row(f"{LANGUAGES[lang]}: import and first call", seconds(call), peak_megabytes())


def summarize(folder: Path, lang: str, size: str, in_bulk: bool) -> Row:
    from regat_jax import Summarizer
    from regat_jax.render.lines import json_line

    lines = lines_of(folder / f"{lang}-{size}.jsonl")[: None if in_bulk else ONE_BY_ONE]
    texts, summarizer = [json.loads(line)["text"] for line in lines], Summarizer.load()

    def ours() -> object:
        summaries = (
            summarizer.summarize_many(texts) if in_bulk else map(summarizer.summarize, texts)
        )
        return list(map(json_line, summaries))

    how = f"{len(texts):,} in bulk" if in_bulk else "one at a time"
    task = f"{LANGUAGES[lang]}: {how}{', ten times as long' * (size == 'long')}"
    return beside(task, len(texts), ours, partial(_sumy, lang, texts))


def extract(folder: Path, size: str) -> Row:
    from regat_jax.readers.page import read_page

    pages = pages_of(folder, size)
    return beside(
        f"Read a page{', ten times as long' * (size == 'long')}",
        len(pages),
        partial(_each, read_page, pages),
        lambda: {"trafilatura": partial(_each, peers.trafilatura_alone, pages)},
    )


def caption(count: int) -> Row:
    """Random features, to need no backbone. A real picture's caption may be longer or shorter."""
    import numpy as np

    from regat_jax.captioning.captioner import Captioner

    captioner = Captioner.load("captioner-en")
    features = list(np.random.default_rng(0).random((count, len(captioner.feature_mean)), "f4"))
    return beside(f"Caption {count:,} from features", count, partial(captioner.caption, features))


def prepare(data: Path, articles: int) -> Row:
    from benchmarks.scale import measure

    result = measure(data / "cnndm", articles)
    megabytes = 1000 * (result["main_gigabytes"] + result["workers_gigabytes"])
    taken = articles / result["prepared_per_second"]
    return Row(f"Prepare {articles:,} articles", taken, megabytes, articles)


def train(data: Path) -> list[Row]:
    from benchmarks.train_step import Settings, measure

    result, articles = measure(Settings(str(data / "cnndm"))), 1000
    return [
        Row(
            f"{task} (memory: with the peer)",
            articles / result[f"jax_{kind}_articles_per_second"],
            peak_megabytes(),
            articles,
            {"PyTorch Geometric": result[f"{kind}_ratio"]},
        )
        for kind, task in (("train", "Training step"), ("forward", "Forward pass"))
    ]


def score(folder: Path) -> Row:
    from regat_jax.text.rouge import rouge

    articles = [record.article() for record in read_records(folder / "en-usual.jsonl")]
    pairs = [(a.reference, (a.text or "").splitlines()[:3]) for a in articles]
    return beside(
        "ROUGE of one summary",
        len(pairs),
        lambda: [rouge(*pair, "en") for pair in pairs],
        lambda: {"rouge-score": partial(peers.rouge_score, pairs)},
    )


def export() -> Row:
    from regat_jax.export import read_model, write_model
    from regat_jax.shipped import SHIPPED

    model = read_model(SHIPPED / "news-en")
    with tempfile.TemporaryDirectory() as scratch:

        def round_trip() -> None:
            write_model(Path(scratch, "model"), model)
            read_model(Path(scratch, "model"))

        return beside("Export news-en and read it back", 1, round_trip)


def cases(data: Path, folder: Path) -> Iterator[partial[Any]]:
    for lang in SOURCES:
        yield partial(first_call, folder, lang)
        for size, in_bulk in (("usual", False), ("long", False), ("usual", True)):
            yield partial(summarize, folder, lang, size, in_bulk)
    yield from (partial(extract, folder, size) for size in ("usual", "long"))
    yield from (partial(caption, count) for count in (1, 1000))
    yield from (partial(prepare, data, articles) for articles in (2_000, 20_000))
    yield partial(train, data)
    yield partial(score, folder)
    yield partial(export)
