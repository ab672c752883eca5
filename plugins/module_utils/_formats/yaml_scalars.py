"""What the text of a YAML scalar means."""

from __future__ import annotations

import re

# What a YAML 1.1 parser refuses, or takes for a line end or indentation.
AWKWARD_CHARACTER = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"

_CONSTANTS = {
    spelling: value
    for word, value in (("true", True), ("false", False), ("null", None), ("~", None))
    for spelling in (word, word.title(), word.upper())
}
_ESCAPES = dict(zip('0abtnvfre "/\\\tN_LP', '\0\a\b\t\n\v\f\r\x1b "/\\\t\x85\xa0\u2028\u2029'))
_BREAKS = r"(?<![ \t])[ \t]*\n[ \t\n]*"
_ESCAPE = r"\\(?:\n[ \t\n]*|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_OTHER_TYPE = re.compile(
    r"(?i)y|n|yes|no|on|off|true|false|null|~|=|<<|[-+]?\.(?:inf|nan)|[-+]?0[xob][0-9a-f_]+"
    r"|[-+]?[0-9.][0-9_.:]*(?:e[-+]?[0-9]+)?|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[t ][-+0-9:. z]*)?"
)


class YamlError(ValueError):
    """The text is not YAML that Claude Code reads."""


def is_surely_text(plain: str) -> bool:
    """Whether every version of YAML takes this unquoted scalar for a string."""
    return not _OTHER_TYPE.fullmatch(plain)


def resolve(plain: str) -> str | bool | None:
    """The value of an unquoted scalar. Numbers stay text, so that version 1.10 does not become 1.1."""
    return _CONSTANTS.get(plain, plain)


def fold(text: str) -> str:
    """Join the lines of an unquoted or single-quoted scalar."""
    return re.sub(_BREAKS, _folded, text)


def unquote(quoted: str) -> str:
    if quoted[0] == "'":
        return fold(quoted[1:-1]).replace("''", "'")
    text = re.sub(rf"{_ESCAPE}|[ \t]*\n[ \t\n]*|[ \t]+", _unescaped, quoted[1:-1])
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise YamlError("half of a surrogate pair") from None


def block_text(lines: list[str], header: str) -> str:
    """The value of a `|` or `>` scalar, from its lines without their indentation."""
    pieces: list[str] = []
    previous = ""
    blanks = 0
    for line in lines:
        if not line:
            blanks += 1
            continue
        if previous and header[0] == ">" and previous[0] not in " \t" and line[0] not in " \t":
            pieces += ["\n" * blanks or " ", line]
        else:
            pieces += ["\n" * (blanks + bool(previous)), line]
        previous, blanks = line, 0
    if "-" not in header:
        pieces.append("\n" * (bool(previous) + (blanks if "+" in header else 0)))
    return "".join(pieces)


def _folded(breaks: re.Match[str]) -> str:
    return "\n" * (breaks[0].count("\n") - 1) or " "


def _unescaped(match: re.Match[str]) -> str:
    found = match[0]
    if found[0] != "\\":
        return _folded(match) if "\n" in found else found
    if found[1] == "\n":
        return "\n" * (found.count("\n") - 1)
    try:
        return chr(int(found[2:], 16)) if found[2:] else _ESCAPES[found[1]]
    except (KeyError, ValueError, OverflowError):
        raise YamlError("unknown escape") from None
