"""Tables that read well both in a terminal and rendered."""

import re
from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column holds names, and the others figures."""
    lines = [[_escape(name), *figures] for name, *figures in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = (
        [name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])] for name, *figures in lines
    )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def _escape(name: str) -> str:
    """A model's name is a path that the user chose. Inside a word, `_` is no markup."""
    printable = "".join(char if char.isprintable() else " " for char in name)
    return re.sub(r"[\\|<>*`\[\]&~]|(?<![^\W_])_", r"\\\g<0>", printable)
