"""Cut Markdown into parts of a limited size, at the places where a reader minds least."""

from __future__ import annotations

from bisect import bisect_right

from .markdown import blocks


def split_text(text: str, limit: int) -> list[str]:
    """Parts of at most `limit` UTF-8 bytes that add up to the text. Only empty text gives an empty part."""
    data = text.encode("utf-8", "surrogatepass")
    if len(data) <= limit:
        return [text]
    choices = _line_cuts(text)
    parts = []
    start = 0
    while start < len(data):
        end = len(data) if len(data) - start <= limit else _best_cut(data, choices, start, start + limit)
        if end <= start:
            raise ValueError(f"a limit of {limit} bytes is too small for one character")
        parts.append(data[start:end].decode("utf-8", "surrogatepass"))
        start = end
    return parts


def _line_cuts(text: str) -> tuple[list[int], ...]:
    """The offsets of line starts, best kind first: paragraphs, lines, then both again inside fenced code."""
    cuts: tuple[list[int], ...] = ([], [], [], [])
    offset = 0
    after_blank = False
    for is_code, block in blocks(text):
        for number, line in enumerate(block.encode("utf-8", "surrogatepass").splitlines(keepends=True)):
            content = line.strip()
            cuts[2 * (is_code and number > 0) + (not (after_blank and content))].append(offset)
            after_blank = not content
            offset += len(line)
    return cuts


def _best_cut(data: bytes, choices: tuple[list[int], ...], start: int, end: int) -> int:
    first_word = end - len(data[start:end].lstrip())  # a cut before it would leave a blank part
    for offsets in choices:
        count = bisect_right(offsets, end)
        if count and offsets[count - 1] > first_word:
            return offsets[count - 1]
    space = max(data.rfind(b" ", start, end), data.rfind(b"\t", start, end))
    if space > first_word:
        return space + 1
    while end > start and data[end] & 0xC0 == 0x80:  # a continuation byte
        end -= 1
    return end
