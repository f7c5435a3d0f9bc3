"""A saved page to an article: trafilatura finds the body, and the pictures are placed in it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import lxml.html
import webencodings
from lxml import etree

from regat_jax.article import MAX_CHARACTERS, MAX_IMAGES, MAX_SENTENCES, Article, Image, check_limit
from regat_jax.errors import RegatError
from regat_jax.readers import layout, sources
from regat_jax.readers.body import Story, extract_title, find_paragraphs
from regat_jax.readers.captions import Figure, find_figures, is_control, split_credit
from regat_jax.readers.layout import Block, Element
from regat_jax.readers.streams import ENCODING_ADVICE

MAX_ELEMENTS = 100_000

_CHARSET = re.compile(
    rb"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)"
    rb"|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*[\"']?\s*([\w:.-]+)",
    re.I | re.S,
)
_WITHOUT_CONTROLS = bytes(
    32 if byte < 32 and byte not in b"\t\n\r" else byte for byte in range(256)
)
_UNREAD_TAGS = (
    *("style", "svg", "template", "button", "select", "textarea"),
    *("iframe", "video", "audio", "amp-video", "amp-ad", "canvas", "object"),
)
_FOR_SCREEN_READERS = re.compile(r"visually-?hidden|sr-only|screen-?reader|off-?screen")
_PICTURE_LINK = re.compile(r"^(#|javascript:|$)|\.(jpe?g|png|webp|gif|avif)\b|#", re.I)
_MIN_PIXELS = {"width": 120, "height": 60}
_NO_TEXT = "the page holds no article text"


def read_page(
    data: bytes,
    *,
    folder: Path | None = None,
    encoding: str | None = None,
    id: str | int | None = None,
    locate: sources.Locator | None = None,
) -> Article:
    """Fetches nothing. A picture gets a `path` only if `folder` holds it or `locate` knows it."""
    html, used = webencodings.decode(data, encoding or _declared_charset(data))
    if locate is None and folder is not None:
        locate = partial(sources.locate_in, folder)
    try:
        title, paragraphs, images = _extract(_parse(html), locate or (lambda _: None))
    except RecursionError as error:
        raise RegatError("the page's elements are nested too deep") from error
    text = "\n".join(paragraphs)
    words = " ".join([title or "", text, *(image.caption or "" for image in images)])
    # A bad byte in a script or a menu does no harm.
    replaced = html.count("\ufffd") > data.count("\ufffd".encode())
    if "\0" in html[:100] or (replaced and "\ufffd" in words):
        raise RegatError(f"the page is not valid {used.name}: {ENCODING_ADVICE}")
    return Article(text=text, id=id, title=title, images=images, folder=folder)


def _declared_charset(data: bytes) -> str:
    for match in _CHARSET.finditer(data):
        if match[1] and (declared := webencodings.lookup(match[1].decode())):
            # As in browsers: a declaration that could be read as ASCII is not UTF-16.
            return "utf-8" if declared.name.startswith("utf-16") else str(declared.name)
    return "utf-8"


def _parse(html: str) -> Element:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # lxml.html would choose each element's class in Python, for forms that are never used here.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(lxml.html.HtmlElement))
    data = html.replace("\ufffe", " ").replace("\uffff", " ").encode().translate(_WITHOUT_CONTROLS)
    try:
        tree: Element = lxml.html.document_fromstring(data, parser)
    except etree.ParserError as error:
        raise RegatError(_NO_TEXT) from error
    if any(entry.level_name == "FATAL" for entry in parser.error_log):  # the rest was dropped
        raise RegatError("the page's elements are nested too deep")
    check_limit(int(tree.xpath("count(//*)")), MAX_ELEMENTS, "HTML elements")
    check_limit(int(tree.xpath("count(//img)")), 10 * MAX_IMAGES, "pictures and icons")
    return tree


def _extract(tree: Element, locate: sources.Locator) -> tuple[str | None, list[str], list[Image]]:
    structured = tree.xpath("//script[@type='application/ld+json']")
    _remove_unread(tree)
    body = tree.find("body")
    blocks = layout.flatten(tree if body is None else body)
    check_limit(sum(len(block.text) for block in blocks), MAX_CHARACTERS, "characters")
    check_limit(sum(len(block.text) > 40 for block in blocks), 2 * MAX_SENTENCES, "paragraphs")
    figures = find_figures(blocks, _meta(tree, "og:description") or _meta(tree, "description"))
    title, headline = _find_title(tree, blocks)

    for block in blocks:
        if block.kind == "caption":
            block.element.clear(keep_tail=True)
    tree.extend(structured)  # trafilatura falls back on its articleBody
    captions = {block.text for figure in figures for block in figure.unmarked}
    captions.update(block.text for block in blocks if is_control(block))
    paragraphs, story = find_paragraphs(tree, blocks, captions | {title or ""}, headline)
    if not paragraphs:
        raise RegatError(_NO_TEXT)

    places = [paragraph.place for paragraph in paragraphs]
    if headline is not None:
        story.include(blocks[headline].element)
    base = _base_address(tree)
    images = _distinct(
        _to_image(figure, bisect_left(places, figure.index), base, locate)
        for figure in _story_figures(figures, blocks, places, headline)
        if not _is_decoration(figure, story)
    )
    return title, [p.text for p in paragraphs], images or _cover(tree, base, locate)


def _remove_unread(tree: Element) -> None:
    for button in tree.xpath("//button[.//img]"):  # a picture that opens larger
        button.tag = "div"
    for figure in tree.xpath("//figure[.//video or .//iframe or .//audio or .//amp-video]"):
        if figure.find(".//figure") is None:
            figure.clear(keep_tail=True)
    for spare in tree.xpath("//noscript[count(.//img) = 1]"):
        if (lazy := spare.getprevious()) is not None and lazy.tag == "img":
            lazy.set("data-noscript-src", spare.find(".//img").get("src", ""))
            lazy.set("data-noscript-srcset", spare.find(".//img").get("srcset", ""))
            spare.clear(keep_tail=True)
    for kicker in tree.xpath("//h1/span"):  # set on a line of its own, with no space after it
        if kicker.text_content().endswith(":"):
            kicker.tail = f" {kicker.tail or ''}"
    etree.strip_elements(tree, "script", *_UNREAD_TAGS, with_tail=False)
    # Menus are a fifth of a page's elements. One that was never closed may hold the story.
    for menu in list(tree.iter("nav")):
        if next(menu.iter("h1", "p", "figure"), None) is None:
            menu.clear(keep_tail=True)
    classes = set(tree.xpath("//@class", smart_strings=False))
    if unseen := {name for name in classes if _FOR_SCREEN_READERS.search(name.lower())}:
        for element in [e for e in tree.iterfind("body//*") if e.get("class") in unseen]:
            if not element.xpath(".//img or .//p or self::h1"):
                element.clear(keep_tail=True)


def _meta(tree: Element, name: str) -> str:
    values = tree.xpath("//meta[@property=$name or @name=$name]/@content", name=name)
    return " ".join(values[0].split()) if values else ""


def _find_title(tree: Element, blocks: list[Block]) -> tuple[str | None, int | None]:
    """The headline, and its place among the blocks. Sites also use `h1` for their own name."""
    declared = _meta(tree, "og:title")
    known = set(f"{declared} {tree.findtext('.//title') or ''}".lower().split())
    headings: dict[Element, tuple[int, str]] = {}
    for index, block in enumerate(blocks):
        element = block.element if block.element.tag == "h1" else block.element.getparent()
        if block.text and element is not None and element.tag == "h1":
            first, text = headings.get(element, (index, ""))
            headings[element] = first, f"{text} {block.text}".strip()
    if headings:
        shared, index, text = max(
            (len(known.intersection(text.lower().split())), -index, text)
            for index, text in headings.values()
        )
        if text != _meta(tree, "og:site_name") and (not declared or shared > 2 or len(text) > 25):
            return text, -index
    title = declared or extract_title(tree)
    return title, next((i for i, block in enumerate(blocks) if block.text == title), None)


def _story_figures(
    figures: list[Figure], blocks: list[Block], places: list[int], headline: int | None
) -> Iterator[Figure]:
    """Those from just above the headline to just below the last paragraph."""
    first, last = next((place for place in places if place >= 0), 0), places[-1]
    if last < 0:
        return
    if headline is not None and headline <= last:
        first = headline
    # Of the deepest element that holds the story, headline included.
    depth = min((block.joint for block in blocks[first + 1 : last + 1]), default=0)
    start, end = first, last
    while start > max(0, first - 8) and blocks[start].joint >= depth - 1:
        start -= 1
    while end + 1 < len(blocks) and blocks[end + 1].joint >= depth:
        end += 1
        if blocks[end].element.tag in layout.HEADING_TAGS or blocks[end].linked > 0.8:
            break
    for figure in figures:
        beside_last = figure.index == last + 1 and blocks[last + 1].joint >= blocks[last].joint
        if start <= figure.index <= (end if figure.caption or beside_last else last):
            yield figure


def _is_decoration(figure: Figure, story: Story) -> bool:
    """An icon, an advert, a writer's portrait, a video's poster or a teaser for another page."""
    image = next(figure.element.iter("img", "amp-img"), figure.element)
    for side, least in _MIN_PIXELS.items():
        # A lazy picture may give the size of its placeholder, or only its proportions.
        size = re.fullmatch(r"(\d{1,5})(px)?", image.get(side, ""))
        if size and int(size[1]) < least and not figure.marked:
            return True
    for element in story.wrappers(figure.element):
        if story.is_box(element) or (element.tag == "aside" and not figure.marked):
            return True
        leads_away = element.tag == "a" and not _PICTURE_LINK.search(element.get("href", ""))
        if leads_away and (not figure.marked or element.find(".//figcaption") is not None):
            return True
    return False


def _base_address(tree: Element) -> str:
    declared = tree.xpath("//link[@rel='canonical']/@href")
    page = sources.web_address(declared[0] if declared else _meta(tree, "og:url")) or ""
    return sources.web_address("".join(tree.xpath("(//base/@href)[1]")), page) or page


def _resolve(
    references: list[str], base: str, locate: sources.Locator
) -> tuple[str | None, str | None]:
    """The file and the address. A reference to a saved file is no address on the site."""
    path = url = None
    for reference in references:
        if found := locate(reference):
            path = path or found
        elif "_files/" not in reference or not sources.local_names(reference):
            url = url or sources.web_address(reference, base)
    return path, url


def _to_image(figure: Figure, position: int, base: str, locate: sources.Locator) -> Image:
    path, url = _resolve(sources.references(figure.element), base, locate)
    return Image(path, url, figure.caption or None, figure.credit or None, position)


def _distinct(images: Iterable[Image]) -> list[Image]:
    """Galleries, `noscript` and layouts for phones repeat a picture: keep one, with its caption."""
    kept: list[Image] = []
    seen: dict[object, int] = {}
    for image in images:
        source = image.path or image.url or ""
        if not image.caption and (not source or re.search(r"\.svg\b", source)):
            continue
        # Sizes of one picture differ in their folder or query, but so do some distinct pictures.
        name = (source.split("?")[0].rpartition("/")[2], image.position)
        twin = seen.get(source, seen.get(name))
        if twin is not None and (source in seen or _same_words(kept[twin], image)):
            if not kept[twin].caption and image.caption:
                kept[twin] = image
        else:
            if source:
                seen[source] = seen[name] = len(kept)
            kept.append(image)
            check_limit(len(kept), MAX_IMAGES, "or more images")
    return kept


def _same_words(one: Image, other: Image) -> bool:
    return not one.caption or not other.caption or one.caption == other.caption


def _cover(tree: Element, base: str, locate: sources.Locator) -> list[Image]:
    references = [_meta(tree, name) for name in ("og:image", "twitter:image")]
    path, url = _resolve([reference for reference in references if reference], base, locate)
    caption, credit = split_credit(_meta(tree, "og:image:alt"))
    return [Image(path, url, caption or None, credit or None, 0)] if path or url else []
