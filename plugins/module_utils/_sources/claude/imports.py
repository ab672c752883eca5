"""The files that an instruction file takes in with `@path`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ..._formats import markdown

MAX_HOPS = 4

_MENTION = re.compile(r"(?<![^\s\[*_])@((?:\\ |[^\s\]])+)")
_CLOSING_MARKS = ".,;:!?)*_"
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf", ".zip", ".bin")


def imported_files(text: str, folder: str, home: str) -> Iterator[str]:
    """A mention in code or in a comment is only text, and so is one that names no file."""
    if "@" not in text:
        return
    for is_code, piece in markdown.segments(markdown.without_comments(text, inline_too=True)):
        for mention in () if is_code else dict.fromkeys(_MENTION.findall(piece)):
            name = mention.partition("#")[0].replace("\\ ", " ")
            name = home + name[1:] if name.startswith("~/") else name
            spellings = (os.path.normpath(os.path.join(folder, it)) for it in (name, name.rstrip(_CLOSING_MARKS)))
            path = next(filter(os.path.isfile, spellings), None)
            if path and not path.lower().endswith(_NOT_TEXT):
                yield path
