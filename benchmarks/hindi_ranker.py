"""The Hindi ranker beside its baselines: ROUGE, ablations and cross-validation.

python -m benchmarks.hindi_ranker test DATA/hindi
python -m benchmarks.hindi_ranker cross-validate DATA/hindi [--regat WORKDIR]
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.text_rank import TextRankSummarizer

from benchmarks.peers import HindiTokenizer, sumy_textrank
from regat_jax import Summarizer
from regat_jax.cli import main as regat
from regat_jax.config import Selection
from regat_jax.evaluation.tables import Table, Tally
from regat_jax.evaluation.text import COLUMNS, text_measures
from regat_jax.fitting import FOLDS, Fitting, Setting, read_table, read_training
from regat_jax.ranker.features import FEATURES
from regat_jax.ranker.scorer import Ranker
from regat_jax.ranker.weights import Example, informed
from regat_jax.readers.corpus import read_records, split_files
from regat_jax.render.lines import json_line
from regat_jax.scoring import BASELINES, RuleScorer, Scorer, Scores, earlier_first
from regat_jax.selection import Budget, select
from regat_jax.text.document import Document, parse

RATIO = Budget(ratio=0.4)
Run = list[list[str]]  # each article's chosen sentences


def sumy_scores(summarizer: TextRankSummarizer, document: Document) -> Scores:
    """On the same sentences as every other system."""
    sentences = [Sentence(sentence.text, HindiTokenizer) for sentence in document.sentences]
    ratings = summarizer.rate_sentences(ObjectDocumentModel([Paragraph(sentences)]))
    return Scores(np.array([ratings[sentence] for sentence in sentences]), np.zeros(0))


def longest_first(document: Document) -> Scores:
    return Scores(np.array(list(map(len, document.words)), float), earlier_first(0))


def baselines() -> dict[str, Scorer]:
    rules: dict[str, Callable[[Document], Scores]] = {
        "longest first": longest_first,
        "sumy TextRank": partial(sumy_scores, sumy_textrank("hi", False)),
        "sumy TextRank, stems and stop words": partial(sumy_scores, sumy_textrank("hi", True)),
    }
    plain = Selection(blocking=False)
    return {"lead": BASELINES["lead"]} | {n: RuleScorer(n, plain, r) for n, r in rules.items()}


def chosen(document: Document, scores: Scores, selection: Selection, budget: Budget) -> list[str]:
    return [sentence.text for sentence in select(document, scores, selection, budget, "").sentences]


def run(scorer: Scorer, documents: Sequence[Document], budget: Budget = RATIO) -> Run:
    scored = zip(documents, scorer.score(documents), strict=True)
    return [chosen(document, scores, scorer.selection, budget) for document, scores in scored]


def table(
    title: str,
    documents: Sequence[Document],
    runs: Mapping[str, Run],
    against: Sequence[str],
    lang: str = "hi",
) -> Table:
    """Differences are from whichever of `against` has the highest ROUGE-2."""
    tally = Tally(title, COLUMNS, ["R-2"])
    for i, document in enumerate(documents):
        reference = document.article.reference
        tally.add({name: text_measures(reference, run[i], lang) for name, run in runs.items()})
    best = max(against, key=lambda name: np.sum(tally.measures[name], 0)[1, 0])
    return tally.table(dict.fromkeys(runs, best))


def without(fitting: Fitting, feature: str) -> list[Example]:
    kept = np.array([name != feature for name in FEATURES])
    return [Example(example.features * kept, example.chosen) for example in fitting.examples]


def held_out(fitting: Fitting, setting: Setting) -> Run:
    scored = zip(fitting.documents, fitting.held_out_scores(setting), strict=True)
    return [chosen(d, Scores(s, np.zeros(0)), setting.selection, RATIO) for d, s in scored]


def report_test(args: argparse.Namespace) -> None:
    records = (record for file in split_files(args.data, "test") for record in read_records(file))
    documents = [parse(record.article()) for record in records]
    ranker, peers = Summarizer.load().scorer_for("hi"), baselines()
    runs = {name: run(scorer, documents) for name, scorer in {"ranker": ranker, **peers}.items()}
    print(table("40% of the words", documents, runs, list(peers)).markdown(), end="\n\n")
    print(table("The same, unstemmed", documents, runs, list(peers), "und").markdown(), end="\n\n")
    for count in (3, 4, 5, 6):
        scorers = {"ranker": ranker, **peers}.items()
        counted = {name: run(s, documents, Budget(sentences=count)) for name, s in scorers}
        print(table(f"{count} sentences", documents, counted, list(peers)).markdown(), end="\n\n")

    fitting = Fitting(read_training([args.data], 1000), RATIO)
    setting = next(iter(fitting.search()))
    ablated = {"ranker": runs["ranker"]}
    ablated["equal weights"] = run(fitting.ranker("", Setting(None, setting.blocking)), documents)
    for feature in np.array(FEATURES)[informed(fitting.examples)]:
        weights = dict(zip(FEATURES, setting.weights(without(fitting, feature)), strict=True))
        scorer = fitting.ranker("", setting)
        scorer = Ranker(replace(scorer.config, weights=weights | {feature: 0.0}))
        ablated[f"without {feature}"] = run(scorer, documents)
    print(table("Refitted without each feature", documents, ablated, ["ranker"]).markdown())


def regat_folds(documents: Sequence[Document], workdir: Path, folds: int) -> Run:
    """Trains configs/hindi.py once for each fold, on the other folds' articles."""
    summaries: dict[int, list[str]] = {}
    for fold in range(folds):
        (data := workdir / f"data-{fold}").mkdir(parents=True, exist_ok=True)
        kept = (d.article.to_dict() for i, d in enumerate(documents) if i % folds != fold)
        (data / "train.jsonl").write_bytes(b"".join(map(json_line, kept)))
        where = [f"--data={data}", f"--workdir={workdir / str(fold)}"]
        if regat(["train", "--config=configs/hindi.py", *where]):
            raise SystemExit(1)
        scorer = Summarizer.load(workdir / str(fold) / "model").scorer_for("hi")
        held = run(scorer, documents[fold::folds])
        summaries.update(zip(range(fold, len(documents), folds), held, strict=True))
    return [summaries[i] for i in range(len(documents))]


def report_cross_validation(args: argparse.Namespace) -> None:
    documents = read_training([args.data], 1000)
    runs = {}
    for name, vectors in (("TF-IDF", None), ("captioner embeddings", "captioner-hi")):
        fitting = Fitting(documents, RATIO, read_table(vectors, documents) if vectors else None)
        setting = next(iter(fitting.search()))
        runs[f"ranker, {name}"] = held_out(fitting, setting)
        if not vectors:
            runs["ranker, equal weights"] = held_out(fitting, Setting(None, setting.blocking))
    if args.regat:
        runs[f"ReGAT, {args.regat_folds} folds"] = regat_folds(
            documents, args.regat, args.regat_folds
        )
    peers = baselines()
    readable = RuleScorer("", Setting(None, blocking=False).selection, longest_first)
    runs["longest first, with the readability rules"] = run(readable, documents)
    runs |= {name: run(scorer, documents) for name, scorer in peers.items()}
    print(table(f"Held out, {FOLDS} folds", documents, runs, list(peers)).markdown())


def main() -> None:
    reports = {"test": report_test, "cross-validate": report_cross_validation}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=reports)
    parser.add_argument("data", type=Path)
    parser.add_argument("--regat", type=Path, metavar="WORKDIR", help="also train ReGAT, here")
    parser.add_argument("--regat-folds", type=int, default=3)
    args = parser.parse_args()
    reports[args.report](args)


if __name__ == "__main__":
    main()
