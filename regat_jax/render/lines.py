"""JSON Lines."""

import re
from typing import Any

import msgspec

# JSON may hold these unescaped, but terminals obey them and `str.splitlines` breaks at them.
_UNSAFE = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")


def json_line(value: Any) -> bytes:
    """A summary, a failure or a plain object as one line of UTF-8. NaN becomes null."""
    line = msgspec.json.encode(value)
    return _UNSAFE.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), line) + b"\n"
