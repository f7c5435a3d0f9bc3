"""Runs models and baselines over the same articles, and lays out the tables."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from regat_jax.article import Article, Failure, Summary
from regat_jax.config import Selection
from regat_jax.errors import RegatError
from regat_jax.evaluation import pictures, text
from regat_jax.evaluation.tables import RESAMPLES, Measures, Table, Tally
from regat_jax.scoring import BASELINES
from regat_jax.selection import Budget, select
from regat_jax.summarizer import Summarizer, in_groups, parse_or_fail
from regat_jax.text.document import Document

FORMAT_VERSION = 1
CUT_LEAD = "lead, trimmed and cut"
MANY_PICTURES = 3  # with fewer, a choice of two pictures is no choice


@dataclass(frozen=True)
class Report:
    version: int
    articles: int
    without_reference: int
    failures: list[Failure]
    seed: int
    resamples: int
    baseline_sentences: list[int]  # none under a word budget; several if languages differ
    tables: dict[str, Table]

    def markdown(self) -> str:
        notes = [f"± is a 95% paired-bootstrap interval ({self.resamples:,} resamples)."]
        if self.baseline_sentences:
            notes.append(f"Lead is Lead-{'/'.join(map(str, self.baseline_sentences))}.")
        if self.without_reference or self.failures:
            notes.append(
                f"Left out: {self.without_reference:,} with no `summary`, "
                f"{len(self.failures):,} unreadable."
            )
        return "\n\n".join([*(table.markdown() for table in self.tables.values()), " ".join(notes)])


class Evaluation:
    """Per-article measures. The first model sets the baselines' lengths where `budget` doesn't."""

    def __init__(
        self,
        articles: Iterable[Article | Failure],
        models: Mapping[str, Summarizer],
        budget: Budget | None = None,
        *,
        lang: str | None = None,
        stemming: bool = True,
    ) -> None:
        taken = {"oracle", CUT_LEAD, *pictures.PICTURE_BASELINES} - set(BASELINES)
        self.models = {f"./{name}" if name in taken else name: models[name] for name in models}
        self.baseline_sentences: set[int] = set()
        self.budget = budget or Budget()
        self.stemming = stemming
        self.without_reference = 0
        self.failures: list[Failure] = []
        self.text = Tally("Text", text.COLUMNS, text.COLUMNS[:3])
        self.pictures, self.many_pictures = (
            Tally(f"Pictures{which}", pictures.PICTURE_COLUMNS, ("F1", "Top-1"))
            for which in ("", f", where there are {MANY_PICTURES} or more")
        )
        self.links, self.many_links = (
            Tally(f"Links{which}", pictures.LINK_COLUMNS, ("R-1",))
            for which in ("", f", where there are {MANY_PICTURES} or more pictures")
        )
        self._measure(articles, lang)

    def report(self, seed: int = 0) -> Report:
        """Text is compared with Lead, pictures with the first ones, and links with random ones."""
        names = dict.fromkeys([*self.models, "lead", CUT_LEAD, *BASELINES, "oracle"], "lead")
        tables = {"text": self.text.table(names, seed)}
        links = {
            row: rows[1] for rows in map(pictures.link_rows, [*self.models, "lead"]) for row in rows
        }
        for suffix, chosen, linked in (
            ("", self.pictures, self.links),
            (f"_{MANY_PICTURES}_or_more", self.many_pictures, self.many_links),
        ):
            if chosen:
                tables[f"pictures{suffix}"] = chosen.table(
                    dict.fromkeys(chosen.measures, "first"), seed
                )
                tables[f"links{suffix}"] = linked.table(links, seed)
        return Report(
            version=FORMAT_VERSION,
            articles=len(self.text),
            without_reference=self.without_reference,
            failures=self.failures,
            seed=seed,
            resamples=RESAMPLES,
            baseline_sentences=sorted(self.baseline_sentences),
            tables=tables,
        )

    def _measure(self, articles: Iterable[Article | Failure], lang: str | None) -> None:
        # Lead is cut to the first model's mean length, known only at the end. Until then the
        # openings wait on disk, in a file with no name.
        with tempfile.TemporaryFile() as openings:
            for group in in_groups(self._documents(articles, lang)):
                runs = [model.analyse_group(group, self.budget) for model in self.models.values()]
                for analyses in zip(*runs, strict=True):
                    document = analyses[0].document
                    summaries = dict(zip(self.models, (a.summary for a in analyses), strict=True))
                    rouge_lang = document.lang if self.stemming else "und"
                    self._add(document, summaries, rouge_lang)
                    pickle.dump(text.Opening.of(document, rouge_lang), openings)
            if not self.text:
                first = f" ({self.failures[0].error})" if self.failures else ""
                raise RegatError(f"no readable article has a `summary` to compare with{first}")
            first_model = np.array(self.text.measures[next(iter(self.models))])
            words = round(first_model[:, text.COLUMNS.index("Words"), 0].mean())
            openings.seek(0)
            for _ in range(len(self.text)):
                self.text.add({CUT_LEAD: pickle.load(openings).measures(words)})

    def _documents(
        self, articles: Iterable[Article | Failure], lang: str | None
    ) -> Iterator[Document]:
        for position, article in enumerate(articles):
            if isinstance(article, Article) and not article.reference:
                self.without_reference += 1
            elif isinstance(document := parse_or_fail(article, position, lang), Failure):
                self.failures.append(document)
            else:
                yield document

    def _add(self, document: Document, models: Mapping[str, Summary], lang: str) -> None:
        article, budget = document.article, self.budget
        usual = next(iter(self.models.values())).scorer_for(document.lang).selection
        # A model that finds its own length only names its most; the usual baseline is Lead-3.
        sentences = Selection().sentences if usual.expected_rouge else usual.sentences
        if budget.word_limit(document) is None:
            self.baseline_sentences.add(budget.sentences or sentences)
        summaries = dict(models)
        for name, scorer in BASELINES.items():
            selection = replace(scorer.selection, sentences=sentences, images=usual.images)
            summaries[name] = select(document, scorer.rule(document), selection, budget, name)

        chosen = {name: [s.text for s in summary.sentences] for name, summary in summaries.items()}
        chosen["oracle"] = text.oracle_sentences(document, budget)
        self.text.add(
            {n: text.text_measures(article.reference, s, lang) for n, s in chosen.items()}
        )

        count = usual.images if budget.images is None else budget.images
        if not count or not any(document.caption_words):
            return
        picked = pictures.picture_measures(document, models, count)
        links: dict[str, Measures] = {}
        for name in dict.fromkeys([*models, "lead"]):
            links |= pictures.link_measures(name, summaries[name], lang)
        self.pictures.add(picked)
        self.links.add(links)
        if len(article.images) >= MANY_PICTURES:
            self.many_pictures.add(picked)
            self.many_links.add(links)
