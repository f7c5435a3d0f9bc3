"""Where a page's picture comes from: a web address, which is never fetched, or a saved file."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

# Takes a reference as the page writes it, and gives the picture's `path` if there is a file.
Locator = Callable[[str], str | None]

_PICTURE_FILE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|....ftypavi[fs]", re.S)
_LAZY_ATTRIBUTE = re.compile(r"data-(.*-)?(src|original|lazy|url|image|img)(-(\w+))?")
# By the HTML standard an address may hold commas, and ends at a space.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|\s+([\d.]*)([wx]?)[^,]*)?")
_PLACEHOLDER = re.compile(
    r"(placeholder|blank|spacer|transparent|lazy|loading|loader|pixel|1x1)[^/]{0,20}$", re.I
)


def references(picture: Any) -> list[str]:
    """The addresses in a picture's element, the largest and likeliest first."""
    ranked: list[tuple[float, str]] = []
    for element in islice(picture.iter("*"), 50):
        for key, value in element.items():
            if value.lstrip().startswith("data:"):
                continue
            if key.endswith("srcset"):
                for address, size, unit in _CANDIDATE.findall(value):
                    scale = float(size) if re.fullmatch(r"\d+(\.\d+)?", size) else 1.0
                    width = scale * (1 if unit == "w" else 600)
                    # With no size, it is usually a crop for phones.
                    ranked.append((2 + width if unit or element.tag != "source" else -0.5, address))
            elif key == "src" or (_LAZY_ATTRIBUTE.fullmatch(key) and re.search(r"/|\.\w", value)):
                ranked.append((0 if key == "src" else 1, value.strip()))
            elif key == "itemid" or (key == "content" and element.get("itemprop") == "url"):
                ranked.append((-1, value.strip()))
        if element.tag == "img":  # an unclosed `picture` runs on
            break
    ranked.sort(key=lambda pair: (bool(_PLACEHOLDER.search(pair[1][-60:])), -pair[0]))
    return [address for _, address in ranked if address and address[0] not in "{["]


def web_address(reference: str | None, base: str = "") -> str | None:
    """An absolute http(s) address, or nothing."""
    address = (reference or "").strip()
    try:
        if not urlsplit(address).scheme:
            address = urljoin(base or "https:", address)
        parts = urlsplit(address)
    except ValueError:
        return None
    return address if reference and parts.scheme in ("http", "https") and parts.netloc else None


def local_names(reference: str) -> list[str]:
    """The relative paths that a reference may mean. Some savers leave `%` and `?` unescaped."""
    if re.match(r"[a-z][a-z0-9+.-]*:|[/\\]", reference, re.I):
        return []
    return [unquote(re.split(r"[?#]", reference)[0]).replace("\\", "/"), reference]


def file_under(folder: Path, name: str) -> Path | None:
    """The regular file of that name, unless `..` or a symbolic link leads out of the folder."""
    try:
        file = (folder / name).resolve()
        return file if file.is_relative_to(folder.resolve()) and file.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def locate_in(folder: Path, reference: str) -> str | None:
    """Browsers save pictures under any name, so the first bytes tell what a file is."""
    for name in local_names(reference):
        if file := file_under(folder, name):
            try:
                with file.open("rb") as stream:
                    if _PICTURE_FILE.match(stream.read(12)):
                        return file.relative_to(folder.resolve()).as_posix()
            except OSError:
                continue
    return None
