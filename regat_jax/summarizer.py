"""The ready object: articles in, summaries out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TypedDict, Unpack

from regat_jax.article import Article, Failure, Summary
from regat_jax.captioning.describing import Describer
from regat_jax.errors import RegatError
from regat_jax.loading import BY_LANGUAGE, ScorerOptions, default_model, load_scorer
from regat_jax.scoring import Scorer, Scores
from regat_jax.selection import Budget, select
from regat_jax.text.document import Document, parse

# Articles are read ahead in groups of at most this size, so memory does not grow with the input.
_GROUP_ARTICLES = 96
_GROUP_TOKENS = 100_000


class Options(TypedDict, total=False):
    """At most one of `sentences`, `words` and `ratio`. `lang` overrides each article's own."""

    sentences: int | None
    words: int | None
    ratio: float | None
    images: int | None
    lang: str | None


@dataclass(frozen=True)
class Analysis:
    """A summary, with every sentence and score that it was chosen from."""

    summary: Summary
    document: Document
    scores: Scores


class Summarizer:
    """Summarizes with one scorer, or with the shipped one for each article's language.

    >>> article = Article(text="The dam opened on Monday. It took nine years to build.")
    >>> Summarizer.load("lead").summarize(article, sentences=1).text
    'The dam opened on Monday.'
    """

    def __init__(
        self,
        scorer: Scorer | None = None,
        *,
        blocking: bool | None = None,
        options: ScorerOptions | None = None,
        family: str | None = None,
    ) -> None:
        self._scorer = scorer
        self._family = family
        self._blocking = blocking
        self._options = options or ScorerOptions()
        self._defaults: dict[str, Scorer] = {}
        self._describer = Describer() if self._options.describe_images else None

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        blocking: bool | None = None,
        explain: bool = False,
        describe_images: bool = False,
    ) -> "Summarizer":
        """`model` is a name or an exported folder. `blocking` overrides its trigram blocking."""
        options = ScorerOptions(explain, describe_images)
        if model is None or (isinstance(model, str) and model in BY_LANGUAGE):
            return cls(blocking=blocking, options=options, family=model)
        return cls(load_scorer(model, options), blocking=blocking, options=options)

    def summarize(self, article: Article | str, **options: Unpack[Options]) -> Summary:
        """Raises `RegatError` for an article that can't be read."""
        return self.start(article, **options)().summary

    def start(self, article: Article | str, **options: Unpack[Options]) -> Callable[[], Analysis]:
        """Starts the scorer on one article. The function that it returns waits for the result."""
        lang, budget = _split(options)
        document = parse_or_fail(article, 0, lang)
        if isinstance(document, Failure):
            raise RegatError(document.error)
        return partial(next, self.analyse_group([document], budget))  # type: ignore[arg-type]

    def summarize_many(
        self, articles: Iterable[Article | str | Failure], **options: Unpack[Options]
    ) -> Iterator[Summary | Failure]:
        """One result for each article, in order, as a stream. A bad one gives a `Failure`."""
        results = self.analyse_many(articles, **options)
        return (result if isinstance(result, Failure) else result.summary for result in results)

    def analyse_many(
        self, articles: Iterable[Article | str | Failure], **options: Unpack[Options]
    ) -> Iterator[Analysis | Failure]:
        if isinstance(articles, str | Article):
            raise RegatError("pass a list of articles, or call summarize() for one")
        lang, budget = _split(options)
        documents = (
            parse_or_fail(article, position, lang) for position, article in enumerate(articles)
        )
        started = (self.analyse_group(group, budget) for group in in_groups(documents))
        # A group is finished only when the next has been read and started, to overlap the two.
        return chain.from_iterable(earlier for earlier, _ in pairwise(chain(started, [iter(())])))

    def scorer_for(self, lang: str) -> Scorer:
        if self._scorer is not None:
            return self._scorer
        name = default_model(lang, self._family)
        if name not in self._defaults:
            self._defaults[name] = load_scorer(name, self._options)
        return self._defaults[name]

    def warm_up(self) -> None:
        """Loads the models and compiles every shape that single articles of usual length need."""
        for lang in ("en", "hi"):
            scorer = self.scorer_for(lang)
            getattr(scorer, "warm_up", lambda: None)()

    def analyse_group(
        self, group: list[Document | Failure], budget: Budget
    ) -> Iterator[Analysis | Failure]:
        """Starts the scorers now, and selects as the results are read."""
        if describer := self._describer:
            group = [describer.describe(i) if isinstance(i, Document) else i for i in group]
        shares: dict[int, list[Document]] = {}
        for item in group:
            if isinstance(item, Document):
                shares.setdefault(id(self.scorer_for(item.lang)), []).append(item)
        scored = {
            key: iter(self.scorer_for(share[0].lang).score(share)) for key, share in shares.items()
        }

        def analyse(document: Document) -> Analysis:
            scorer = self.scorer_for(document.lang)
            scores, selection = next(scored[id(scorer)]), scorer.selection
            if self._blocking is not None:
                selection = replace(selection, blocking=self._blocking)
            return Analysis(
                select(document, scores, selection, budget, scorer.name), document, scores
            )

        return (item if isinstance(item, Failure) else analyse(item) for item in group)


def _split(options: Options) -> tuple[str | None, Budget]:
    lang = options.pop("lang", None)
    return lang, Budget(**options)  # type: ignore[misc]


def parse_or_fail(
    given: Article | str | Failure, position: int, lang: str | None
) -> Document | Failure:
    if isinstance(given, Failure):
        return given
    name: str | int = position
    try:
        if isinstance(given, str):
            given = Article(text=given)
        article = given if isinstance(given, Article) else Article.from_dict(given)
        name = position if article.id is None else article.id
        return parse(article if article.id is not None else replace(article, id=name), lang)
    except RegatError as error:
        return Failure(name, str(error))


def in_groups(items: Iterator[Document | Failure]) -> Iterator[list[Document | Failure]]:
    while True:
        group, tokens = [], 0
        for item in islice(items, _GROUP_ARTICLES):
            group.append(item)
            if isinstance(item, Document):
                tokens += sum(len(sentence.tokens) for sentence in item.sentences)
            if tokens > _GROUP_TOKENS:
                break
        if not group:
            return
        yield group
