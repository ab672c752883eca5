"""Read JSON with comments and trailing commas, and edit it without disturbing the rest of the text."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from .json_layout import COMMENT, SPACE, Container, Style

MAX_DEPTH = 200

_BOM = "\ufeff"
_NOTHING: Mapping[Any, Any] = MappingProxyType({})
# The closing quote is optional so that an unclosed string is passed over once, not once for each quote in it.
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_TOKEN = rf'{_STRING}|{COMMENT}|[\[\]{{}}:,]|[^ \t\r\n\[\]{{}}:,"/]+'


class JsonSyntaxError(ValueError):
    """The text is not JSON, or has the wrong shape for an edit. The message never quotes it: it may hold secrets."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line = line
        self.problem = problem


def loads(text: str) -> Any:
    """The value of the text. Blank or comment-only text is an empty object, and of two equal keys the last wins."""
    return _read(text)[0]


def beyond_plain_json(text: str) -> str | None:
    """For text that `loads` reads: why a strict reader would not."""
    try:
        json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        return f"line {error.lineno} has a comment or a trailing comma"
    return None


def edit(text: str, pointer: tuple[str, ...], *, put: Mapping[str, Any] = _NOTHING, drop: Collection[str] = ()) -> str:
    """Remove the keys in `drop` from the object at `pointer`, then set those in `put`.

    Containers on the way that are missing or null are created if there is something to put.
    """
    found = _locate(text, pointer, dict(put))
    if isinstance(found, str):
        return found
    unwanted = set(drop)
    dropped = {index for index, entry in enumerate(found.entries) if entry.key in unwanted}
    kept = {entry.key: index for index, entry in enumerate(found.entries) if index not in dropped}
    replaced = {kept[key]: value for key, value in put.items() if key in kept}
    return found.rewrite(replaced, dropped, [(key, value) for key, value in put.items() if key not in kept])


def edit_list(
    text: str,
    pointer: tuple[str, ...],
    *,
    replace: Mapping[int, Any] = _NOTHING,
    drop: Collection[int] = (),
    append: Sequence[Any] = (),
) -> str:
    """Like `edit`, for an array. Indexes refer to the array before the edit."""
    found = _locate(text, pointer, list(append))
    length = 0 if isinstance(found, str) else len(found.entries)
    if not all(0 <= index < length for index in (*replace, *drop)):
        raise IndexError(f"the array has {length} members")
    return found if isinstance(found, str) else found.rewrite(replace, set(drop), [("", value) for value in append])


def same_tokens(a: str, b: str) -> bool:
    """Whether two texts differ only in white space, BOM and trailing commas. Blank text equals `{}`."""
    return _tokens(a) == _tokens(b)


def _tokens(text: str) -> list[str]:
    text = text.removeprefix(_BOM)
    strict = _as_strict(text)
    ignored = ("{", "}") if re.fullmatch(r"\s*\{\s*\}\s*", strict) else ()
    return [
        re.sub(r"\s+", " ", token[0]).rstrip() if token[0].startswith("/") else token[0]
        for token in re.finditer(f"{_TOKEN}|/", text)
        if token[0] not in ignored and not (token[0] == "," and strict[token.start()] == " ")
    ]


def _locate(text: str, pointer: tuple[str, ...], initial: dict[str, Any] | list[Any]) -> Container | str:
    """The container at `pointer` or, where there is none, the finished text with `initial` in its place."""

    def nested(depth: int) -> Any:
        return initial if depth == len(pointer) else {pointer[depth]: nested(depth + 1)}

    strict = _read(text)[1]
    line_end = re.search(r"\r\n?|\n", text)
    style = Style(newline=line_end[0] if line_end else "\n")
    start = len(strict) - len(strict.lstrip(SPACE))
    if start == len(strict):
        if not initial:
            return text
        separator = "" if text in ("", _BOM) or text.endswith(("\r", "\n")) else style.newline
        return _locate(text + separator + "{}" + style.newline, pointer, initial)

    depth = 0
    while not strict.startswith("null", start):
        wants_array = depth == len(pointer) and isinstance(initial, list)
        if strict[start] != ("[" if wants_array else "{"):
            raise _error(text, start, "expecting an array" if wants_array else "expecting an object")
        container = Container(text, strict, start, style)
        if depth == len(pointer):
            return container
        entry = next((entry for entry in reversed(container.entries) if entry.key == pointer[depth]), None)
        if entry is None:
            return container.rewrite({}, (), [(pointer[depth], nested(depth + 1))]) if initial else text
        start, style, depth = entry.value_start, container.style, depth + 1
    return text[:start] + style.dump(nested(depth)) + text[start + len("null") :] if initial else text


def _read(text: str) -> tuple[Any, str]:
    """The value, and the text as strict JSON with every token at its original offset."""
    strict = " " + text[1:] if text.startswith(_BOM) else text
    try:
        return _decode(strict), strict
    except JsonSyntaxError:
        strict = _as_strict(strict)
    return (_decode(strict) if strict.strip(SPACE) else {}), strict


def _as_strict(text: str) -> str:
    """Overwrite comments and trailing commas with spaces."""

    def blank(match: re.Match[str]) -> str:
        found = match[0]
        unclosed = found.startswith("/*") and not found.endswith("*/", 2)
        return found if unclosed or not match[1] else "\n".join(" " * len(line) for line in found.split("\n"))

    text = re.sub(f"{_STRING}|({COMMENT})", blank, text)
    return re.sub(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])", blank, text)


def _decode(strict: str) -> Any:
    try:
        value = json.loads(strict, parse_constant=_finite, parse_float=_finite)
    except json.JSONDecodeError as error:
        problem = re.sub(r"( starting)? at$", "", error.msg[0].lower() + error.msg[1:])
        if strict.startswith("/*", error.pos):
            problem = "unterminated comment"
        raise _error(strict, error.pos, problem) from None
    except (RecursionError, ValueError):
        raise _find_excess(strict) from None
    level = [value] if isinstance(value, (dict, list)) else []
    for _depth in range(MAX_DEPTH):
        members = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        level = [member for group in members for member in group if type(member) is dict or type(member) is list]
        if not level:
            return value
    raise _find_excess(strict)


def _finite(number: str) -> float:
    value = float(number)
    if not math.isfinite(value):
        raise ValueError("not a finite number")
    return value


def _find_excess(strict: str) -> JsonSyntaxError:
    """Locate the faults for which the standard decoder gives no position."""
    depth = 0
    for token in re.finditer(_TOKEN, strict):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth > MAX_DEPTH:
            return _error(strict, token.start(), f"nested more than {MAX_DEPTH} levels deep")
        number = re.match(r"NaN|-?Infinity|-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?", token[0])
        if number and not math.isfinite(float(number[0])):
            return _error(strict, token.start(), "not a finite number")
    return JsonSyntaxError(1, "nested too deeply")


def _error(text: str, offset: int, problem: str) -> JsonSyntaxError:
    return JsonSyntaxError(text.count("\n", 0, offset) + 1, problem)
