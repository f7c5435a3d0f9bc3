"""A page's tree as one list, in reading order, of text blocks and pictures."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice, takewhile
from typing import Any, Literal

from lxml import etree

Element = Any  # lxml.html.HtmlElement, which its stubs leave untyped

PICTURE_TAGS = ("img", "amp-img", "amp-anim", "picture")
HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
INLINE_TAGS = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "em", "font", "i", "ins"),
    *("kbd", "mark", "nobr", "q", "s", "small", "span", "strong", "sub", "sup", "time", "u", "wbr"),
}
CAPTION_NAME = re.compile(
    r"(?<!no-)(?<!has-)caption|cutline|legende|bildunterschrift|didascalia|pie-?(de-?)?foto"
    r"|(image|img|photo|picture|media|figure)[-_]*(desc|cap\b|text\b|title)"
)
CREDIT_NAME = re.compile(r"credit|copyright|attribution|photographer")
_LOOKS = {
    "a": "link",
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("em", "i", "small", "center"), "light"),
}
_MAX_CAPTION_CHARACTERS = 1500


@dataclass(eq=False)
class Block:
    """A picture, a caption that the markup names as one, or a run of other text."""

    kind: Literal["picture", "caption", "text"]
    element: Element  # for text, the nearest element around it that is not inline
    joint: int  # the depth of the deepest element that holds this block and the one before
    text: str = ""
    linked: float = 0.0  # the share of the text that is in links
    looks: frozenset[str] = frozenset()  # what all of it is: a link, light or bold
    style: str = ""  # blocks with one style look alike: generated class names serve as well as any


def names(element: Element) -> str:
    """What the markup calls an element."""
    get = element.get
    return f"{get('class', '')} {get('itemprop', '')} {get('data-testid', '')}".lower()


def flatten(root: Element) -> list[Block]:
    """One pass, in time linear in the page."""
    holders = _holders(root)
    blocks: list[Block] = []
    owners = [(root, "")]
    claimed: set[Element] = set()
    run: list[tuple[str, frozenset[str]]] = []
    looks = [frozenset[str]()]
    depth = joint = run_joint = 0
    names_caption = cache(lambda name: CAPTION_NAME.search(name) or CREDIT_NAME.search(name))

    def add_text(text: str | None) -> None:
        nonlocal joint, run_joint
        if text and (run or not text.isspace()):
            if not run:
                run_joint = joint
            run.append((text, looks[-1]))
            if not text.isspace():
                joint = depth

    def end_run() -> None:
        if text := " ".join("".join([part for part, _ in run]).split()):
            linked = sum([len(part.strip()) for part, look in run if "link" in look]) / len(text)
            shared = frozenset.intersection(*[look for part, look in run if not part.isspace()])
            owner, classes = owners[-1]
            style = f"{owner.tag} {classes}"
            blocks.append(Block("text", owner, run_joint, text, linked, shared, style))
        run.clear()

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "end":
            depth -= 1
            looks.pop()
        else:
            depth += 1
            has_look = tag in _LOOKS and (tag != "a" or "href" in element.attrib)
            looks.append(looks[-1] | {_LOOKS[tag]} if has_look else looks[-1])
        if tag not in INLINE_TAGS:
            if run:
                end_run()
            if event == "end":
                owners.pop()
            else:
                inherited = f"in {owners[-1][1].removeprefix('in ')}"
                owners.append((element, element.get("class", "").strip() or inherited))
        if event == "end":
            if depth < joint:
                joint = depth
            add_text(element.tail)
        elif element not in claimed and _is_picture(element, holders):
            blocks.append(Block("picture", element, joint))
            claimed.update(islice(element.iterdescendants("img"), 1))
            joint = depth
        elif element not in holders and _is_caption(element, names_caption):
            end_run()
            blocks.append(Block("caption", element, joint))
            joint = depth
            walk.skip_subtree()
        else:
            add_text(element.text)
    end_run()
    return blocks


def body_styles(blocks: list[Block]) -> set[str]:
    """The styles that hold much of the running text. Text straight after a picture has no vote."""
    sizes: Counter[str] = Counter()
    for before, block in zip([None, *blocks], blocks, strict=False):
        after_picture = before is not None and before.kind == "picture"
        if len(block.text) > 40 and block.linked < 0.5 and not after_picture:
            sizes[block.style] += len(block.text)
    most = max(sizes.values(), default=0)
    return {style for style, size in sizes.items() if size > most / 3}


def _holders(root: Element) -> set[Element]:
    """The elements that have a picture inside them. An icon in a caption doesn't count."""
    holders: set[Element] = set()
    for picture in root.iter(*PICTURE_TAGS):
        holders.update(
            takewhile(lambda e: e not in holders and e.tag != "figcaption", picture.iterancestors())
        )
    return holders


def _is_picture(element: Element, holders: set[Element]) -> bool:
    """A captioned `figure` with nothing in it is a picture that a script would have loaded."""
    if element.tag != "figure":
        return element.tag in PICTURE_TAGS
    return (
        element not in holders
        and element.find("figcaption") is not None
        and next(element.iterdescendants("blockquote", "table", "pre", "ul", "q"), None) is None
    )


def _is_caption(element: Element, names_caption: Callable[[str], object]) -> bool:
    if element.tag == "figcaption":
        return True
    if not names_caption(names(element)) or element.tag in ("body", "caption"):
        return False
    sizes = accumulate(len(text.strip()) for text in element.itertext())
    return all(size < _MAX_CAPTION_CHARACTERS for size in sizes)
