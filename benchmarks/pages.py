"""Body and caption accuracy, and time, on saved pages, beside trafilatura alone.

    python -m benchmarks.pages DATA/pages

Publishers are sorted by name. The rules were written on the first, third, fifth... of them.
"""

import argparse
import gzip
import json
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import regex

from benchmarks.peers import trafilatura_alone
from regat_jax.readers.page import read_page

Extractor = Callable[[bytes], tuple[str, list[str]]]
CAPTION_MATCH = 0.7


def token_f1(found: str, expected: str) -> float:
    ours, theirs = (Counter(regex.findall(r"\w+", text.lower())) for text in (found, expected))
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def match_captions(found: list[str], expected: list[str]) -> tuple[list[str], list[str]]:
    """Pairs captions one to one. Returns the wrong ones and the missed ones."""
    wrong, missed = [], list(expected)
    for caption in found:
        best = max(missed, key=lambda other: token_f1(caption, other), default="")
        if token_f1(caption, best) >= CAPTION_MATCH:
            missed.remove(best)
        else:
            wrong.append(caption)
    return wrong, missed


def regat(data: bytes) -> tuple[str, list[str]]:
    article = read_page(data)
    return article.text or "", [image.caption for image in article.images if image.caption]


def load_groups(folder: Path) -> dict[str, list[dict[str, Any]]]:
    with gzip.open(folder / "en/expected.jsonl.gz") as lines:
        english = [json.loads(line) for line in lines]
    for page in english:
        page["data"] = gzip.decompress((folder / "en" / page["page"]).read_bytes())
        page["publisher"] = re.sub(r"(_\d.*|-\d+)$", "", page["id"]).lower()
    development = sorted({page["publisher"] for page in english})[::2]
    hindi = []
    for file in sorted((folder / "hi").glob("*.expected.json")):
        parse = json.loads(file.read_bytes())["V1"]
        name = file.name.removesuffix(".expected.json")
        paragraphs = [text for part in parse["body"]["sections"] for text in part["paragraphs"]]
        data = gzip.decompress(file.with_name(f"{name}.html.gz").read_bytes())
        hindi.append({**parse, "id": name, "text": "\n".join(paragraphs), "data": data})
    return {
        "development": [page for page in english if page["publisher"] in development],
        "held out": [page for page in english if page["publisher"] not in development],
        "all English": english,
        "Hindi": hindi,
    }


def expected_captions(page: dict[str, Any]) -> list[str]:
    return [image["caption"] for image in page.get("images", []) if image.get("caption")]


def measure(extract: Extractor, page: dict[str, Any]) -> dict[str, float]:
    start = time.perf_counter()
    text, captions = extract(page["data"])
    seconds = time.perf_counter() - start
    wrong, missed = match_captions(captions, expected_captions(page))
    return {
        "f1": token_f1(text, page["text"]),
        "right": len(captions) - len(wrong),
        "wrong": len(wrong),
        "missed": len(missed),
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    groups = load_groups(parser.parse_args().folder)
    pages = groups["all English"] + groups["Hindi"]
    extractors = {"regat": regat, "trafilatura": trafilatura_alone}
    for extract in extractors.values():
        extract(pages[0]["data"])  # first calls load tables
    results = {(n, p["id"]): measure(e, p) for p in pages for n, e in extractors.items()}
    print("| Extractor | Pages | Body F1 | Caption recall | Caption precision | ms a page |")
    print("|---|---|---|---|---|---|")
    for name in extractors:
        for group, members in groups.items():
            rows = [results[name, page["id"]] for page in members]
            right, wrong, missed = (sum(r[k] for r in rows) for k in ("right", "wrong", "missed"))
            f1, seconds = (statistics.mean(row[key] for row in rows) for key in ("f1", "seconds"))
            recall, precision = right / max(1, right + missed), right / max(1, right + wrong)
            figures = f"{f1:.3f} | {recall:.3f} | {precision:.3f} | {1000 * seconds:.0f}"
            print(f"| {name} | {group} ({len(rows)}) | {figures} |")


if __name__ == "__main__":
    main()
