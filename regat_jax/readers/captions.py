"""Which text on a page is whose caption, and which part of it is a credit."""

import re
from dataclasses import dataclass, field

import regex

from regat_jax.readers import layout
from regat_jax.readers.layout import Block, Element

_MAX_UNMARKED_CHARACTERS = 400
_REACH = 6  # blocks between a picture and its caption: counters, buttons, a credit

_LABEL = (
    r"(?:(?:photo|image|picture|foto|bild)[ -]?)?(?:credits?|cr[ée]ditos?|crédits?|courtesy|source)"
    r"|(?:file )?photo(?:graph|graphy|grapher|-illustration| illustration)?s?|pic(?:ture)?s?"
    r"|images?|illustrations?|graphic|composite|copyright|fot[oó]s?|fotografía|bild|quelle"
    r"|imagen|imagem|fuente|фото|写真|사진|图片来源|(?:फ़?ोटो|फ़ोटो|तस्वीर|चित्र|इमेज)"
    r"(?: (?:साभार|क्रेडिट|सौजन्य|स्रोत|सोर्स))?|साभार|सौजन्य|स्रोत"
)
_AGENCY = (
    r"AP|AFP|ANI|PTI|IANS|EPA|EFE|PA|AAP|dpa|Reuters|REUTERS|Getty(?: Images)?|Bloomberg|Alamy"
    r"|Associated Press|Shutterstock|iStock|Unsplash|Xinhua|Anadolu|पीटीआई|एएनआई|रॉयटर्स"
)
_LEAD_IN = rf"(?:(?i:{_LABEL})\s*(?:[:：]|[-–—]\s|(?i:by|courtesy|via)\b)|©|(?i:courtesy of)\b)"
_NAME = r"\p{Lu}[\w.'’&-]*+(?:,? (?:\p{Lu}[\w.'’&-]*+|via|for|de|van|der|al|&)){0,6}+"
_BYLINE = rf"{_NAME}(?: ?/ ?{_NAME}){{1,4}}"
_BY_AGENCY = rf"(?:{_NAME} ?[/,] ?){{0,3}}(?:The )?(?:{_AGENCY})(?: Photo| File)?"
_CREDIT_AT_END = regex.compile(
    rf"[(\[]\s*({_LEAD_IN}.*|[^()]*\b(?:{_AGENCY})\b[^()]*/[^()]*|{_BYLINE}|{_BY_AGENCY}"
    rf"|[^()]*(?:/|\bvia )[^()]*\b(?:{_AGENCY})\b[^()]*)\s*[)\]]\.?$"
    rf"|(?:(?<=[.!?।)”\"|–—-])\s*|\s(?=[\p{{Lu}}\p{{Lo}}©]))({_LEAD_IN}.*)$"
    rf"|(?<=\w\w[.!?।])\s+({_BYLINE}|{_BY_AGENCY})$"
)
_ONLY_CREDIT = regex.compile(rf"[(\[]?\s*({_LEAD_IN}.*|{_BYLINE}|{_BY_AGENCY})\s*[)\]]?")
_CREDIT_LABEL = regex.compile(rf"^(?:\s*(?i:{_LABEL})\s*(?:[:：]|[-–—]\s|(?i:by)\b))+")
# Counters and the labels of gallery buttons.
_FURNITURE = re.compile(
    r"\W*+(((image|photo|picture|slide) )?\d+ ?(of|/) ?\d+|image|photo|advertisement|ad|close"
    r"|(hide|show|toggle|image|media) caption|enlarge|expand"
    r"|(view|open|enlarge|expand) (this )?(photo|image|picture|gallery|full ?screen)( in \w+)?"
    r"|(read|show) (more|less))?\W*+",
    re.I,
)
_BYLINE_OR_TIME = re.compile(r"^(By|Updated|Published|Posted)\b|(?<!\d)\d\d?:\d\d|^[\W\d]*$")
_COUNTER = re.compile(r"^(\d+ of \d+\W+|(image )?caption[:,] )", re.I)
_CREDIT_PART = re.compile(layout.CREDIT_NAME.pattern + r"|author|creator|byline|source|owner")


@dataclass
class Figure:
    """A picture and its words. `index` is its place among the page's blocks."""

    index: int
    element: Element
    caption: str = ""
    credit: str = ""
    marked: bool = False
    unmarked: list[Block] = field(default_factory=list)  # text that the body must not repeat

    def add(self, caption: str, credit: str) -> None:
        self.caption = self.caption or caption
        self.credit = self.credit or credit


def find_figures(blocks: list[Block], blurb: str) -> list[Figure]:
    """Every picture of the page, with the caption that a reader would take for its own.

    `blurb` is the page's description, which often stands under the first picture.
    """
    styles = layout.body_styles(blocks)
    figures = {i: Figure(i, b.element) for i, b in enumerate(blocks) if b.kind == "picture"}
    for index, block in enumerate(blocks):
        if block.kind == "caption":
            nearest = [_nearest_picture(blocks, index, step, styles) for step in (-1, 1)]
            _, owner = max(nearest, key=lambda found: found[0])
            if owner is not None:
                caption, credit = _read_marked(block.element)
                figures[owner].add(caption, credit)
                figures[owner].marked |= bool(caption)
    for figure in figures.values():
        if not figure.caption:
            _read_unmarked(figure, blocks, styles, blurb)
    return list(figures.values())


def split_credit(text: str) -> tuple[str, str]:
    """`Dawn at the dam. (Photo: A. Rao)` gives `Dawn at the dam.` and `A. Rao`."""
    text = _COUNTER.sub("", " ".join(text.split()))
    if _is_only_credit(text):
        return "", _tidy_credit(text)
    match = _CREDIT_AT_END.search(text, pos=max(0, len(text) - 160))
    if match and not _is_prose(match[0]):
        return text[: match.start()].rstrip(" |–—-"), _tidy_credit(match[match.lastindex or 0])
    return ("" if _FURNITURE.fullmatch(text) else text), ""


def is_control(block: Block) -> bool:
    """A counter, or the label of a button or of an advert."""
    return block.kind == "text" and bool(_FURNITURE.fullmatch(block.text))


def _is_only_credit(text: str) -> bool:
    return len(text) < 160 and bool(_ONLY_CREDIT.fullmatch(text)) and not _is_prose(text)


def _is_prose(text: str) -> bool:
    """A credit is mostly names. "Picture: the mayor opens the gates..." is a caption."""
    return sum(word[0].isalpha() and not word[0].isupper() for word in text.split()) > 7


def _tidy_credit(text: str) -> str:
    text = " ".join(text.split())
    if text.startswith(("(", "[")):
        text = text[1:].rstrip(".").removesuffix(")").removesuffix("]")
    return _CREDIT_LABEL.sub("", text).strip(" /|")


def _nearest_picture(
    blocks: list[Block], start: int, step: int, styles: set[str]
) -> tuple[int, int | None]:
    """The first picture in one direction, and the depth of the element that holds both."""
    depth = 1 << 30
    for index in range(start + step, start + step * _REACH, step):
        if not 0 <= index < len(blocks):
            break
        block = blocks[index]
        depth = min(depth, blocks[max(index, index - step)].joint)
        if block.kind == "picture":
            # A caption above its picture must share a wrapper with it, apart from what precedes.
            return (depth, index) if step < 0 or depth > blocks[start].joint else (-1, None)
        if block.kind == "text" and block.style in styles:
            break
    return -1, None


def _read_marked(element: Element) -> tuple[str, str]:
    parts: dict[bool, list[str]] = {False: [], True: []}

    def visit(node: Element, is_credit: bool) -> None:
        name = layout.names(node)
        if _CREDIT_PART.search(name) or node.tag == "cite":
            is_credit = not _names_both(name)
        elif layout.CAPTION_NAME.search(name):
            is_credit = False
        if not len(node) and node.tag != "br" and name.strip() and _is_label(node.text):
            return
        gap = "" if node.tag in layout.INLINE_TAGS - {"span", "small"} else "\n"
        parts[is_credit] += [gap, (node.text or "").replace("\n", " ")]
        for child in node:
            visit(child, is_credit)
            parts[is_credit].append((child.tail or "").replace("\n", " "))
        parts[is_credit].append(gap)

    visit(element, False)
    lines = [line for line in "".join(parts[False]).split("\n") if line.strip()]
    credit = _tidy_credit("".join(parts[True]))
    if len(lines) > 1 and _is_only_credit(lines[-1].strip()):
        credit = credit or _tidy_credit(lines[-1])
        lines.pop()
    caption, written_credit = split_credit(_join(lines))
    if not caption and _is_prose(credit):  # a whole caption in an element named "credit"
        return split_credit(credit)
    return caption, credit or written_credit


def _join(lines: list[str]) -> str:
    """Spans are often laid out as lines, with no space in the markup. Repeats are for phones."""
    text = " ".join(dict.fromkeys(" ".join(line.split()) for line in lines))
    return re.sub(r" (?=[,.;:!?)।](\s|$))|(?<=\() ", "", text)


def _is_label(text: str | None) -> bool:
    return bool(text and any(map(str.isalpha, text)) and _FURNITURE.fullmatch(text))


def _names_both(name: str) -> bool:
    return re.search(r"caption[-_]*and[-_]*credit", name) is not None


def _read_unmarked(figure: Figure, blocks: list[Block], styles: set[str], blurb: str) -> None:
    """Short text straight after a picture is its caption if it is set unlike the body."""
    following: list[tuple[Block, int]] = []  # each with the depth that joins it to the picture
    depth = 1 << 30
    for block in blocks[figure.index + 1 : figure.index + 2 * _REACH]:
        depth = min(depth, block.joint)
        if block.kind != "caption" and not is_control(block):
            following.append((block, depth))
    if not following or not _could_be_caption(first := following[0][0]) or first.text == blurb:
        return
    depth = following[0][1]
    companions = [block for block, joint in following[1:] if joint >= depth]
    wrapped = depth > blocks[figure.index].joint and len(companions) < 3
    wrapped = wrapped and all(0 < len(block.text) < 80 for block in companions)
    caption, credit = split_credit(first.text)
    alt = " ".join(" ".join(figure.element.xpath("descendant-or-self::*/@alt")[:1]).split())
    if wrapped:
        # Some pages wrap each picture with the paragraph that it illustrates.
        accepted = first.style not in styles
    else:
        # A first paragraph often has a class of its own, and a chart has many labels.
        crowded = len(companions) > 1 and all(
            b.text and b.style not in styles for b in companions[:2]
        )
        before = blocks[max(0, figure.index - _REACH) : figure.index]
        in_body = first.element.get("class") and any(block.style in styles for block in before)
        longest = 200 if first.element.tag not in ("p", "blockquote") else 120 if in_body else 0
        accepted = first.style not in styles and len(first.text) < longest and not crowded
    repeats_alt = alt.startswith(first.text.rstrip(".।")) and first.style not in styles
    if not (accepted or repeats_alt or "light" in first.looks or credit or alt == first.text):
        return
    if first.style in styles and credit and len(caption) > 150:
        return
    figure.add(caption, credit)
    figure.unmarked.append(first)
    for second in companions[:1]:
        words, credit = split_credit(second.text)
        if _could_be_caption(second) and (wrapped or not words):
            figure.add(words, credit or words if figure.caption else "")
            figure.unmarked.append(second)


def _could_be_caption(block: Block) -> bool:
    return (
        block.kind == "text"
        and len(block.text) < _MAX_UNMARKED_CHARACTERS
        and block.linked < 0.7
        and block.element.tag not in (*layout.HEADING_TAGS[:4], "li")
        and block.element.find(".//time") is None
        and not (len(block.text) < 80 and _BYLINE_OR_TIME.search(block.text))
    )
