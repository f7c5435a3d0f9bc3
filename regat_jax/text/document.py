"""An article split into sentences and tokens: the one input of every scorer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from regat_jax.article import MAX_SENTENCES, Article
from regat_jax.errors import RegatError
from regat_jax.text.languages import Language, detect_language, language, language_code
from regat_jax.text.paragraphs import Span, is_finished, split_paragraphs
from regat_jax.text.sentences import split_sentences
from regat_jax.text.words import normalize, tokenize

_MAX_HEADLINE_WORDS = 25


@dataclass(slots=True)
class Sentence:
    """`text` is the article's own characters from `start` to `end`, and `plain` is normalized.

    `index` is the result's: for split input it counts blank items too, which are left out here.
    """

    index: int
    paragraph: int
    start: int
    end: int
    text: str
    plain: str
    tokens: list[str]


@dataclass(frozen=True)
class Document:
    article: Article
    lang: str
    sentences: list[Sentence]
    headline: str | None = None  # a title line at the top of `text`, which is no sentence

    @property
    def language(self) -> Language:
        return language(self.lang)

    @cached_property
    def words(self) -> list[list[str]]:
        """Each sentence's stems. Every length in this package counts these."""
        stems = self.language.stems
        return [stems(sentence.tokens) for sentence in self.sentences]

    @cached_property
    def caption_tokens(self) -> list[list[str]]:
        return [tokenize(normalize(image.caption or "")) for image in self.article.images]

    @cached_property
    def caption_words(self) -> list[list[str]]:
        return [self.language.stems(tokens) for tokens in self.caption_tokens]

    @cached_property
    def title_words(self) -> list[str]:
        return self.stems(self.article.title or "")

    @cached_property
    def reference_words(self) -> list[str]:
        return self.stems(" ".join(self.article.reference))

    def stems(self, text: str) -> list[str]:
        return self.language.stems(tokenize(normalize(text)))


def parse(article: Article, lang: str | None = None) -> Document:
    """Splits an article. `lang` overrides the article's own, which overrides detection."""
    headline = None
    if article.sentences:
        pieces = _given_sentences(article)
    else:
        text = article.text or ""
        paragraphs = split_paragraphs(text)
        if _has_headline(text, paragraphs, article.title):
            headline = " ".join(text[slice(*paragraphs.pop(0))].lstrip("# ").split())
        pieces = _found_sentences(text, paragraphs)
    sentences = list(islice(pieces, MAX_SENTENCES + 1))
    if len(sentences) > MAX_SENTENCES:
        raise RegatError(f"the article has more sentences than the limit of {MAX_SENTENCES:,}")
    if not sentences:
        raise RegatError("the article is empty: it holds no words")
    code = language_code(lang or article.lang or "") or detect_language(
        list(chain.from_iterable(sentence.tokens for sentence in sentences))
    )
    return Document(article, code, sentences, headline)


def _given_sentences(article: Article) -> Iterator[Sentence]:
    for index, text in enumerate(article.sentences or ()):
        span = len(text) - len(text.lstrip()), len(text.rstrip())
        if sentence := _sentence(index, index, text, span):
            yield sentence


def _found_sentences(text: str, paragraphs: list[Span]) -> Iterator[Sentence]:
    index, cased = 0, not text.islower()
    for number, paragraph in enumerate(paragraphs):
        for span in split_sentences(text, paragraph, cased):
            if sentence := _sentence(index, number, text, span):
                yield sentence
                index += 1


def _sentence(index: int, paragraph: int, source: str, span: Span) -> Sentence | None:
    text = source[span[0] : span[1]]
    plain = normalize(text)
    if not any(map(str.isalnum, plain)):
        return None
    return Sentence(index, paragraph, *span, text, plain, tokenize(plain))


def _has_headline(text: str, paragraphs: list[Span], title: str | None) -> bool:
    """Whether the text opens with its title, or with a short line with no stop above prose."""
    if len(paragraphs) < 2:
        return False
    first = text[slice(*paragraphs[0])]
    if title:
        return normalize(first) == normalize(title)
    return (
        not is_finished(first)
        and len(first.split()) <= _MAX_HEADLINE_WORDS
        and len(list(split_sentences(text, paragraphs[0]))) == 1
        and any(is_finished(text[start:end]) for start, end in paragraphs[1:4])
    )
