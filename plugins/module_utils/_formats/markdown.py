"""Just enough Markdown to tell prose from code."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})(.*)$\n?", re.MULTILINE)
_CODE_SPAN = re.compile(r"(``[^\n]{1,1000}?``|`[^`\n]+`)")


def blocks(text: str) -> Iterator[tuple[bool, str]]:
    """Cut the text into stretches, each with whether it is a fenced code block."""
    start, fence = 0, ""
    for line in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        marks, info = line.groups()
        if not fence and not (marks[0] == "`" and "`" in info):
            yield False, text[start : line.start()]
            start, fence = line.start(), marks
        elif fence and marks.startswith(fence) and not info.strip():
            yield True, text[start : line.end()]
            start, fence = line.end(), ""
    yield bool(fence), text[start:]


def segments(text: str) -> Iterator[tuple[bool, str]]:
    """As `blocks`, with code spans counted as code too."""
    for is_code, block in blocks(text):
        for position, piece in enumerate([block] if is_code else _CODE_SPAN.split(block)):
            yield is_code or position % 2 == 1, piece


def rewrite_prose(text: str, rewrite: Callable[[str], str], *, holding: str) -> str:
    """Rewrite the prose in each line that holds this text. No code span leaves its line."""

    def in_line(line: str) -> str:
        return "".join(piece if is_code else rewrite(piece) for is_code, piece in segments(line))

    return "".join(
        block if is_code else "\n".join([in_line(line) if holding in line else line for line in block.split("\n")])
        for is_code, block in blocks(text)
    )


def without_comments(text: str, *, inline_too: bool = False) -> str:
    """Drop the HTML comments that start a line, outside code blocks."""
    if "<!--" not in text:
        return text
    opening = re.compile("<!--" if inline_too else r"^ {0,3}<!--", re.MULTILINE)
    return "".join(block if is_code else _cut_comments(block, opening) for is_code, block in blocks(text))


def _cut_comments(text: str, opening: re.Pattern[str]) -> str:
    kept, position = [], 0
    while (found := opening.search(text, position)) and (end := text.find("-->", found.end())) >= 0:
        kept.append(text[position : found.start()])
        position = end + len("-->")
    return "".join(kept) + text[position:]


def first_line(text: str) -> str:
    """The first line that says something, without its heading marks."""
    found = re.search(r"[^\s#*>=_-].*", without_comments(text))
    return found[0].strip() if found else ""
