"""JSON through the C half of the standard library's `json`, whose import alone takes as long as starting Python."""

from __future__ import annotations

import _json

TYPE_CHECKING = False  # Importing typing is as slow. The other modules here avoid it in the same way.
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> Any:
    text = text.strip(" \t\r\n")
    try:
        value, end = _json.make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except (StopIteration, SystemError, ValueError):
        pass
    import json  # Only the whole module can say what is wrong.

    return json.loads(text)


def load(source: str | int) -> Any:
    """The value in a file, given by path or descriptor. A descriptor stays open, so that no pipe takes its number."""
    with open(source, encoding="utf-8", errors="replace", closefd=isinstance(source, str)) as file:
        return loads(file.read().removeprefix("\ufeff"))


def dumps(value: object) -> str:
    """One line with no spaces, as Claude Code writes it: some hooks search their input with grep."""
    encode = _json.make_encoder(None, str, _json.encode_basestring, None, ":", ",", False, False, True)
    return "".join(encode(value, 0))


def line(value: object) -> bytes:
    # Half of a surrogate pair cannot be UTF-8, and Python's escape for it is also JSON's.
    return f"{dumps(value)}\n".encode(errors="backslashreplace")
