"""How one JSON object or array is laid out in its text, and how to change its entries in keeping with that."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

SPACE = " \t\r\n"
COMMENT = r"//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"

_SPACES = re.compile(f"[{SPACE}]*")
_DECODER = json.JSONDecoder()


class Style(NamedTuple):
    """How to write a value at one place in a file."""

    newline: str
    indent: str = ""
    step: str = "  "
    colon: str = ": "
    after_comma: str = " "
    one_line: bool = False

    def dump(self, value: Any) -> str:
        indent, comma = (None, "," + self.after_comma) if self.one_line else (self.step, ",")
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent, separators=(comma, self.colon))
        # Only lone surrogates cannot be encoded, and Python's escape for them is also JSON's.
        return text.replace("\n", self.newline + self.indent).encode("utf-8", "backslashreplace").decode()


class Entry(NamedTuple):
    """A member of a container. A gap is a run of white space and comments."""

    key: str  # empty in an array
    label: str  # the text from the key up to the value
    value_start: int
    value: str
    gap_before_comma: str
    comma: str
    gap_after: str


class Container:
    """The object or array that opens at `start`. `strict` is `text` with comments and trailing commas blanked."""

    def __init__(self, text: str, strict: str, start: int, outer: Style) -> None:
        self._text, self._start, self._outer = text, start, outer
        self._is_object = text[start] == "{"
        self._end = _skip(strict, start + 1)
        self._first_gap = text[start + 1 : self._end]
        self.entries: list[Entry] = []
        while strict[self._end] not in "]}":
            self._read_entry(strict)
        self.style = self._learn_style()

    def rewrite(self, replace: Mapping[int, Any], drop: Collection[int], append: Sequence[tuple[str, Any]]) -> str:
        """The whole text, with this container changed."""
        trailing_comma = self.entries[-1].comma if self.entries else ""
        pieces: list[str] = []
        last_comma = None
        gap = [self._first_gap]
        for index, entry in enumerate(self.entries):
            if index in drop:
                _close_up(gap, entry.gap_before_comma + entry.gap_after, index == len(self.entries) - 1)
                continue
            value = self._replacement(entry, replace[index]) if index in replace else entry.value
            pieces += [*gap, entry.label, value, entry.gap_before_comma, ","]
            last_comma, gap = len(pieces) - 1, [entry.gap_after]
        tail = "".join(gap)
        if drop and not pieces and not append and not tail.strip(SPACE):
            tail = ""
        if append:
            comments, tail = self._split_tail(tail)
            pieces.append(comments)
            for key, value in append:
                label = self.style.dump(key) + self.style.colon if self._is_object else ""
                pieces += [self._lead(first=last_comma is None), label, self.style.dump(value), ","]
                last_comma = len(pieces) - 1
        if last_comma is not None:
            pieces[last_comma] = trailing_comma
        return "".join([self._text[: self._start + 1], *pieces, tail, self._text[self._end :]])

    def _read_entry(self, strict: str) -> None:
        start = value_start = self._end
        key = ""
        if self._is_object:
            key, key_end = _DECODER.raw_decode(strict, start)
            value_start = _skip(strict, strict.index(":", key_end) + 1)
        end = _DECODER.raw_decode(strict, value_start)[1]
        self._end = _skip(strict, end)
        if strict[self._end] == ",":
            self._end = _skip(strict, self._end + 1)
        label, value, rest = self._text[start:value_start], self._text[value_start:end], self._text[end : self._end]
        comma = next((found.start() for found in re.finditer(f"{COMMENT}|,", rest) if found[0] == ","), None)
        gaps = ("", "", rest) if comma is None else (rest[:comma], ",", rest[comma + 1 :])
        self.entries.append(Entry(key, label, value_start, value, *gaps))

    def _learn_style(self) -> Style:
        style = self._outer
        gaps = [self._first_gap, *(entry.gap_before_comma + entry.gap_after for entry in self.entries)]
        if self.entries and self._is_object:
            colon = self.entries[-1].label.rpartition('"')[2]
            if colon in (":", ": ", " : "):
                style = style._replace(colon=colon, after_comma="" if colon == ":" else " ")
        if not any(map(_has_line_end, gaps)) and (self.entries or style.one_line):
            if len(self.entries) > 1:
                style = style._replace(after_comma=" " if gaps[-2] else "")
            return style._replace(one_line=True)
        indent = style.indent + style.step
        for gap in reversed(gaps[:-1]):
            if gap.rstrip(" \t").endswith(("\r", "\n")):
                indent = gap[len(gap.rstrip(" \t")) :]
                break
        step = indent[len(style.indent) :] if indent.startswith(style.indent) else style.step
        return style._replace(indent=indent, step=step, one_line=False)

    def _replacement(self, entry: Entry, value: Any) -> str:
        old = entry.value
        was_one_line = old[0] in "[{" and old[1:-1].strip(SPACE) and not _has_line_end(old)
        return (self.style._replace(one_line=True) if was_one_line else self.style).dump(value)

    def _lead(self, first: bool) -> str:
        if self.style.one_line:
            return "" if first else self.style.after_comma
        return self.style.newline + self.style.indent

    def _split_tail(self, tail: str) -> tuple[str, str]:
        """Cut the last gap where new entries go: after its comments, at the end of that line if it has one."""
        content = tail.rstrip(SPACE)
        closing = tail[len(content) :]
        if _has_line_end(closing):
            closing = closing.lstrip(" \t")
            return tail[: -len(closing)], closing
        if not self.entries and not self.style.one_line:
            closing = self.style.newline + self._outer.indent
        return content, closing


def _close_up(gap: list[str], following: str, is_last: bool) -> None:
    """Extend `gap` over a dropped entry, taking out the line or the spaces that the entry had to itself."""
    rest = following.lstrip(" \t")
    if rest.startswith(("\r", "\n")):
        gap[-1:] = [_without_lead(gap[-1]), rest]
    elif rest:
        gap.append(rest)
    elif is_last:
        before = "".join(gap)
        shorter = _without_lead(before)
        # The closing bracket must not move up into a line comment.
        swallowed = any(found.end() > len(shorter) for found in re.finditer(COMMENT, shorter + "]"))
        gap[:] = [before if swallowed else shorter + following]


def _without_lead(gap: str) -> str:
    return gap.rstrip(" \t").removesuffix("\n").removesuffix("\r")


def _has_line_end(text: str) -> bool:
    return "\n" in text or "\r" in text


def _skip(strict: str, offset: int) -> int:
    spaces = _SPACES.match(strict, offset)
    return spaces.end() if spaces else offset
