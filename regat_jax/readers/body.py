"""The paragraphs that trafilatura finds, checked against where and how the page sets them."""

import re
import warnings
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from regat_jax.readers import layout
from regat_jax.readers.layout import Block, Element

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # of its downloader, which is never used
    import trafilatura
    from trafilatura.metadata import extract_title
    from trafilatura.settings import Document

__all__ = ["Story", "extract_title", "find_paragraphs", "trafilatura"]

_BESIDE_THE_STORY = re.compile(
    r"related|recommend|recirc|promo|teaser|newsletter|sponsor|advert|outbrain|taboola|sidebar"
    r"|avatar|author|byline|logo|comments?\b|trending|popular|read-?(more|next|also)|also-?read"
    r"|(fact|info)-?box|video|(?<![a-z])(ads?|icon|emoji)(?![a-z])"
)
_SIGN_UP_CHARACTERS = 300  # more text than this around an e-mail field is the story's own
_SENTENCE_END = re.compile(r"[.!?।॥|。！？؟۔…][\"'”’»)\]]*$")
_LABELLED_LINK = re.compile(r"[^:：]{3,30}[:：]")  # "Read more: ...", in any language


class Paragraph(NamedTuple):
    place: int  # among the page's blocks. One that wasn't found has the place of the one before.
    text: str
    block: Block | None


class Story:
    """Tells the elements of the story from the boxes that stand in it or beside it."""

    def __init__(self, tree: Element, paragraphs: list[Paragraph]) -> None:
        self._weights: Counter[Element] = Counter()
        for _, text, block in paragraphs:
            if block:
                for element in (block.element, *block.element.iterancestors()):
                    self._weights[element] += len(text)
        self._total = self._weights[tree]
        self._sign_ups = set(tree.xpath("//input[@type='email']/ancestor::*[position() < 6]"))
        self._frames: set[Element] = set()

    def include(self, element: Element) -> None:
        self._frames.update(element.iterancestors())

    def wrappers(self, element: Element) -> Iterator[Element]:
        """The element and its ancestors, up to the first that holds much of the story."""
        for wrapper in (element, *element.iterancestors()):
            if wrapper in self._frames or self._weights[wrapper] > 0.5 * self._total:
                return
            yield wrapper

    def is_box(self, element: Element) -> bool:
        return (
            element.tag in ("nav", "footer")
            or (element in self._sign_ups and self._weights[element] < _SIGN_UP_CHARACTERS)
            or _BESIDE_THE_STORY.search(layout.names(element)) is not None
        )


def find_paragraphs(
    tree: Element, blocks: list[Block], unwanted: set[str], headline: int | None
) -> tuple[list[Paragraph], Story]:
    """Running text only: no subheadings, bare links, side boxes or `unwanted` lines."""
    found = list(_place(_trafilatura_lines(tree), blocks))
    sizes: Counter[str] = Counter()
    for _, text, block in found:
        if block:
            sizes[block.style] += len(text)
    story = Story(tree, found)
    styles = {style for style, size in sizes.items() if size > 0.25 * sizes.total()}
    main = [p for p in found if p.block and p.block.style in styles]
    found = sorted([*found, *_overlooked(found, main, blocks, story)], key=lambda p: p.place)
    kept: dict[str, Paragraph] = {}
    for paragraph in found:
        place, text, block = paragraph
        if text in unwanted or (block and (block.text in unwanted or _is_signpost(block))):
            continue
        if block and main and block.style not in styles:
            if any(map(story.is_box, story.wrappers(block.element))):
                continue
            if not main[0].place < place < main[-1].place and _is_fringe(block):
                continue
            if place < (headline or 0) <= main[0].place:
                continue
        kept.setdefault(text if len(text) > 60 else f"{len(kept)}", paragraph)
    return list(kept.values()) or [p for p in found if p.text not in unwanted], story


def _trafilatura_lines(tree: Element) -> list[str]:
    document = trafilatura.bare_extraction(tree, fast=True, include_comments=False)
    if not isinstance(document, Document):
        return []
    lines = (" ".join(line.split()) for line in (document.text or "").split("\n"))
    return [line for line in lines if line]


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text[:120]))[:40]


def _place(lines: list[str], blocks: list[Block]) -> Iterator[Paragraph]:
    indices = defaultdict(list)
    for index, block in enumerate(blocks):
        if block.text:
            indices[_key(block.text)].append(index)
    place = -1
    for line in lines:
        found = indices.get(_key(line), [])
        later = bisect_left(found, place + 1)
        if later < len(found) or (found and len(line) > 40):
            index = found[min(later, len(found) - 1)]
            block = blocks[index]
            if len(line) > 25 or index < place + 10:  # short lines recur in menus
                place = index
            bullet = "" if block.text.startswith("- ") else "- "
            yield Paragraph(place, line.removeprefix(bullet), block)
        else:
            yield Paragraph(place, line, None)


def _overlooked(
    found: list[Paragraph], main: list[Paragraph], blocks: list[Block], story: Story
) -> Iterator[Paragraph]:
    """trafilatura reads one container, but adverts cut many stories into several like ones."""
    if not main:
        return
    styles = {p.block.style for p in main if p.block}
    seen = {p.block for p in found}
    text = " ".join(p.text for p in found)
    articles = {next(p.block.element.iterancestors("article"), None) for p in main if p.block}
    for step in (-1, 1):
        index, gap = main[0].place, 0
        while 0 <= (index := index + step) < len(blocks) and gap < 25:
            block = blocks[index]
            gap = 0 if block in seen else gap + 1
            if block.element.tag == "h1":  # the story's start, or the next story's
                break
            if block in seen or block.style not in styles or block.element.tag != "p":
                continue
            if len(block.text) < 40 or not _SENTENCE_END.search(block.text):
                continue
            wrappers = list(story.wrappers(block.element))
            if any(story.is_box(e) or e.tag in ("aside", "figure", "form") for e in wrappers):
                continue
            article = next(block.element.iterancestors("article"), None)
            if article in articles and block.text[:60] not in text:
                gap = 0
                yield Paragraph(index, block.text, block)


def _is_signpost(block: Block) -> bool:
    """A subheading or a link to elsewhere. Neither is a sentence of the story."""
    if block.element.tag in layout.HEADING_TAGS:
        return len(block.text) < 100 or not _SENTENCE_END.search(block.text)
    if "bold" in block.looks and len(block.text) < 100:
        return not block.text.endswith((".", "।", "”", '"'))
    if block.linked > 0.8 and not block.text.endswith((".", "।")):
        return True
    return block.linked > 0.55 and _LABELLED_LINK.match(block.text) is not None


def _is_fringe(block: Block) -> bool:
    """Before and after the body stand bylines, dates, tags and notices, but also standfirsts."""
    longest = 30 if block.element.tag in ("li", "td", "blockquote") else 100
    return len(block.text) < longest and not _SENTENCE_END.search(block.text)
