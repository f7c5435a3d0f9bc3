"""The `@marker` text files of CNN/DailyMail, and of the corpora that extend it."""

from pathlib import Path

from data_prep.conversion import Drop, read_lines

_MARKERS = ("@title", "@body", "@summary", "@highlight")


def read_story(file: Path) -> tuple[str | None, list[str], list[str]]:
    """The title, the paragraphs and the highlights. Text before any marker is the body."""
    if not file.is_file():
        raise Drop("with no story file")
    sections: list[tuple[str, list[str]]] = [("@body", [])]
    for line in read_lines(file):
        if line in _MARKERS:
            sections.append((line, []))
        else:
            sections[-1][1].append(line)

    def blocks(*markers: str) -> list[list[str]]:
        return [lines for marker, lines in sections if marker in markers and lines]

    title = " ".join(line for lines in blocks("@title") for line in lines)
    paragraphs = [line for lines in blocks("@body") for line in lines]
    return title or None, paragraphs, [" ".join(b) for b in blocks("@summary", "@highlight")]
