"""The work of preparation that is spread over cores. Nothing here imports JAX."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from regat_jax.article import Article
from regat_jax.config import DataConfig
from regat_jax.errors import RegatError
from regat_jax.features import FeatureStore
from regat_jax.graph.build import GraphSettings, Pixels, build_graph
from regat_jax.graph.labels import add_labels
from regat_jax.graph.storage import encode_graph
from regat_jax.graph.types import Size, size_of
from regat_jax.graph.vocabulary import FOLDS, Vocabulary
from regat_jax.readers.corpus import Record
from regat_jax.text.document import Document
from regat_jax.training.corpus import DataFolder, read_document

_CHUNK = 32


class Chunk(NamedTuple):
    folder: int
    split: str
    fold: int
    records: list[Record]


def chunks(folders: Sequence[DataFolder], splits: Sequence[str]) -> Iterator[Chunk]:
    """Training articles come first, so that their folds don't depend on the other splits."""
    numbers = count()
    for split in splits:
        for index, folder in enumerate(folders):
            records = folder.records(split)
            while some := list(islice(records, _CHUNK)):
                yield Chunk(index, split, next(numbers) % FOLDS, some)


@dataclass
class WordCounts:
    """For each form, the training articles that have it, and those whose reference has it too."""

    fold: int
    split: str
    records: int
    articles: Counter[str] = field(default_factory=Counter)
    references: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)


def count_words(chunk: Chunk) -> WordCounts:
    """Also checks every record, of any split."""
    counts = WordCounts(chunk.fold, chunk.split, len(chunk.records))
    for record in chunk.records:
        try:
            document = read_document(record)
        except RegatError as error:
            counts.errors.append(str(error))
            continue
        if chunk.split == "train":
            passages = chain((s.tokens for s in document.sentences), document.caption_tokens)
            forms = set(map(str.lower, set(chain.from_iterable(passages))))
            stem, reference = document.language.stem, set(document.reference_words)
            counts.articles.update(forms)
            counts.references.update([form for form in forms if stem(form) in reference])
    return counts


def stored_pixels(store: FeatureStore | None, article: Article) -> Pixels:
    if store is None:
        return ()
    return [store.get(image.path) if image.path else None for image in article.images]


class Example(NamedTuple):
    record: bytes
    size: Size
    notes: dict[str, int]  # what was cut or missing


@dataclass(frozen=True)
class ExampleBuilder:
    config: DataConfig
    settings: GraphSettings
    vocabulary: Vocabulary
    stores: Sequence[FeatureStore | None]
    teasers: Sequence[bool]

    def __call__(self, chunk: Chunk) -> list[Example]:
        return [self._example(record, chunk) for record in chunk.records]

    def _example(self, record: Record, chunk: Chunk) -> Example:
        config, store = self.config, self.stores[chunk.folder]
        whole = read_document(record)
        document = self._cut(self._hide(whole, record))
        pixels = stored_pixels(store, document.article)
        graph, layout = build_graph(document, self.vocabulary, self.settings, pixels, chunk.fold)
        add_labels(graph, layout, document, config.oracle_sentences, config.oracle_images)
        if self.teasers[chunk.folder]:
            graph.articles.reference_length[:] = 0
        notes = {
            "articles cut to max_sentences": len(whole.sentences) > config.max_sentences,
            "articles cut to max_images": len(whole.article.images) > config.max_images,
            "sentences and captions cut to max_tokens": sum(
                len(tokens) > config.max_tokens
                for tokens in chain((s.tokens for s in whole.sentences), whole.caption_tokens)
            ),
            "articles that share no word with their summary": not graph.sentences.label.any(),
            "pictures": len(graph.images.length),
            "pictures with no caption": int((graph.images.length == 0).sum()),
            "pictures with no features": int((~graph.images.has_pixels).sum()),
        }
        return Example(encode_graph(graph), size_of(graph), notes)

    def _hide(self, document: Document, record: Record) -> Document:
        """So that the model does not take a title or pictures as the mark of one corpus."""
        config, article = self.config, document.article
        if not (config.hide_titles or config.hide_images):
            return document
        title, images = np.random.default_rng(zlib.crc32(record.text.encode())).random(2)
        if title < config.hide_titles:
            article = replace(article, title=None)
        if images < config.hide_images:
            article = replace(article, images=())
        return replace(document, article=article)

    def _cut(self, document: Document) -> Document:
        config, article = self.config, document.article
        sentences = [
            s
            if len(s.tokens) <= config.max_tokens
            else replace(s, tokens=s.tokens[: config.max_tokens])
            for s in document.sentences[: config.max_sentences]
        ]
        if len(article.images) > config.max_images:
            article = replace(article, images=article.images[: config.max_images])
        cut = replace(document, article=article, sentences=sentences)
        for tokens in cut.caption_tokens:
            del tokens[config.max_tokens :]
        return cut
