"""Read frontmatter the way Claude Code does, and write frontmatter that every reader agrees on."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from .yaml_reader import Reader
from .yaml_scalars import AWKWARD_CHARACTER, YamlError, is_surely_text

# Google's loader drops a skill in which one of these has another type.
_FIELD_TYPES = {"metadata": dict, "disable-model-invocation": bool}
_PLAIN_FIELD = re.compile(r"^([A-Za-z][A-Za-z_-]{0,99}): ([A-Za-z][ -\"$-9;-~]*)(?<! )$", re.MULTILINE)
_SHORT_ESCAPES = {"\n": r"\n", "\t": r"\t", '"': r"\"", "\\": r"\\"}


class Document(NamedTuple):
    """A Markdown file. `state` is one of:

    - none: it has no frontmatter.
    - strict: Claude Code and agy read the same values.
    - loose: Claude Code reads it, but agy may not.
    - broken: Claude Code cannot read it either, and sees no fields.
    """

    fields: dict[str, Any]
    body: str
    state: Literal["none", "strict", "loose", "broken"]


def parse(text: str) -> Document:
    """Split a file into fields and body. Numbers keep their source text."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    opening = re.match(r"---[ \t]*\n", text)
    # Three dashes end the frontmatter wherever they are, even in the middle of a value.
    header, closing, rest = text[opening.end() :].partition("---") if opening else ("", "", "")
    if not closing:
        return Document({}, text, "none")
    body = rest.lstrip(" \t").removeprefix("\n")
    tidy = header.replace("\r", "\n").removesuffix("\n").removesuffix("\n...") + "\n"
    try:
        fields, portable = _read_fields(tidy)
    except YamlError:
        return Document({}, body, "broken")
    clean_fences = text.startswith("---\n") and header in ("", tidy) and rest[:1] in ("", "\n")
    right_types = all(isinstance(fields[key], kind) for key, kind in _FIELD_TYPES.items() if key in fields)
    return Document(fields, body, "strict" if portable and clean_fences and right_types else "loose")


def render(fields: Mapping[str, str | bool | Sequence[str]], body: str) -> str:
    """The text of a file. A lone surrogate in a field becomes U+FFFD: Google's loader accepts no spelling of one."""
    lines = ["---"]
    for key, value in fields.items():
        if isinstance(value, bool):
            lines.append(f"{_scalar(key)}: {str(value).lower()}")
        elif isinstance(value, str):
            lines.append(f"{_scalar(key)}: {_quote(value) if key == 'description' else _scalar(value)}")
        else:
            lines.append(f"{_scalar(key)}:{'' if value else ' []'}")
            lines += [f"  - {_scalar(item)}" for item in value]
    return "\n".join([*lines, "---", body])


def _read_fields(header: str) -> tuple[dict[str, Any], bool]:
    if plain := _plain_fields(header):
        return plain, True
    reader = Reader(header)
    try:
        fields, portable = reader.read(), reader.portable
    except YamlError:
        fields, portable = Reader("\n".join(map(_repair, header.split("\n")))).read(), False
    if fields is None:
        return {}, portable and not re.search(r"(?m)^ *[^ #\n]", header)
    if not isinstance(fields, dict):
        raise YamlError("not a mapping")
    return fields, portable


def _plain_fields(header: str) -> dict[str, Any]:
    """Most headers are lines of `key: words`, which need no parser. Empty for any other."""
    pairs = _PLAIN_FIELD.findall(header)
    is_plain = len(fields := dict(pairs)) == header.count("\n") and all(map(is_surely_text, chain(*pairs)))
    return fields if is_plain else {}


def _repair(line: str) -> str:
    """Claude Code's second attempt: tabs become spaces, and a top-level value with YAML syntax in it becomes text."""
    field = re.match(r"([A-Za-z_-]+):[ \t]+(.*)", line)
    if not field:
        content = line.lstrip("\t")
        return "  " * (len(line) - len(content)) + content
    key, value = field.groups()
    if not re.search(r"[\[\]{}*&#!|>%@`]|: ", value) or re.search(r"[\u2028\u2029]", value) or _is_delimited(value):
        return line
    return key + ': "' + value.replace("\\", r"\\").replace('"', r"\"") + '"'


def _is_delimited(value: str) -> bool:
    """Whether the value passes for one quoted string or one list in brackets."""
    if value[0] in "\"'" and value[-1] == value[0]:
        return True
    try:
        return value[0] in "\"'[" and isinstance(Reader(value + "\n").read(), (str, list))
    except YamlError:
        return False


def _scalar(text: str) -> str:
    is_slug = re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", text) and "---" not in text
    return text if is_slug and is_surely_text(text) else _quote(text)


def _quote(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        code = ord(match[0])
        return _SHORT_ESCAPES.get(match[0]) or (f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}")

    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return '"' + re.sub(rf'{AWKWARD_CHARACTER}|[\n"\\]|-(?=--)', escape, whole) + '"'
