"""A reader for the YAML that people write in frontmatter. It leaves out directives and complex block keys."""

from __future__ import annotations

import re
from typing import Any

from .yaml_scalars import AWKWARD_CHARACTER, YamlError, block_text, fold, is_surely_text, resolve, unquote

MAX_DEPTH = 64
MAX_ALIASED_CHARACTERS = 100_000

_LONGEST_PORTABLE_KEY = 1000
_TEXT_FIELDS = ("name", "description")


def _plain_line(stops: str) -> str:
    """A pattern for an unquoted scalar's share of one line."""
    safe = rf"[^ \t\n{stops}]"
    return rf"(?:[^ \t\n:{stops}]+|:(?={safe})|[ \t]+(?=[^ \t\n:#{stops}]|:{safe}))+"


_PLAIN = {False: re.compile(_plain_line("")), True: re.compile(_plain_line(r",\[\]{}"))}
_INDICATOR = re.compile(r"""[\[\]{}#&*!|>'"%@`]|[-?][ \t\n]""")
_QUOTED = re.compile(r""""[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^']*(?:''[^']*)*'""")
_GAP = re.compile(r"(?:[ \t\n]+|(?<![^ \t\n])#[^\n]*)*")
_LINE_END = re.compile(r"(?:[ \t]+(?:#[^\n]*)?)?(?=\n)")
_NEXT_LINE = re.compile(r"[ \t]*\n[ \t\n]*(?=[^ \t\n#])")
_COLON = re.compile(r"[ \t]*:(?=[ \t\n])")
_DASH = re.compile(r"-(?=[ \t\n])")
_PROPERTY = re.compile(r"[&*][^ \t\n,\[\]{}]+|![^ \t\n,\[\]{}]*(?=[ \t\n])")
_BLOCK_HEADER = re.compile(r"[|>](?:[-+][1-9]?|[1-9][-+]?)?")


class Reader:
    """Reads one text, which must end with a line end.

    `portable` turns false at anything that a stricter parser may refuse or read differently.
    An `indent` is the column of the enclosing block collection: what belongs to it lies further right.
    """

    def __init__(self, text: str) -> None:
        self.portable = not re.search(AWKWARD_CHARACTER, text)
        self._text = text
        self._at = 0
        self._depth = self._deepest = self._aliased = 0
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._last_plain: str | None = None

    def read(self) -> Any:
        value = self._block_node(-1, after_key=False)
        self._take(_GAP)
        if self._at < len(self._text) or "\0" in self._text:
            raise YamlError("unexpected text")
        return value

    def _take(self, pattern: re.Pattern[str]) -> str | None:
        match = pattern.match(self._text, self._at)
        if match is None:
            return None
        self._at = match.end()
        return match[0]

    def _peek(self) -> str:
        return self._text[self._at : self._at + 1]

    def _line_so_far(self) -> str:
        return self._text[self._text.rfind("\n", 0, self._at) + 1 : self._at]

    def _next_column(self) -> int:
        """Move to the next token in a block, and give its column; -1 at the end."""
        self._take(_GAP)
        lead = self._line_so_far()
        if "\t" in lead and lead.isspace():
            raise YamlError("tab in indentation")
        return len(lead) if self._peek() else -1

    def _descend(self, levels: int) -> None:
        self._depth += levels
        self._deepest = max(self._deepest, self._depth)
        if self._depth > MAX_DEPTH:
            raise YamlError("nested too deeply")

    def _block_node(self, indent: int, after_key: bool) -> Any:
        column = self._next_column()
        dash = _DASH.match(self._text, self._at)
        if column <= indent and not (dash and after_key and column == indent):
            return None
        may_open_block = not after_key or not self._line_so_far().strip(" ")
        start = self._at
        self._descend(1)
        if self._peek() in "&!":
            value = self._with_property(indent, after_key=after_key)
        elif may_open_block and dash:
            value = self._block_sequence(column)
        elif may_open_block and self._block_key() is not None:
            self._at = start
            value = self._block_mapping(column)
        else:
            self._at = start
            header = self._take(_BLOCK_HEADER)
            value = None if header else self._flow_node(indent, in_flow=False)
            if self._take(_LINE_END) is None:
                raise YamlError("text after a value")
            if header:
                value = self._block_scalar(indent, header)
        self._descend(-1)
        return value

    def _block_sequence(self, column: int) -> list[Any]:
        items = []
        while self._next_column() == column and self._take(_DASH):
            items.append(self._block_node(column, after_key=False))
        return items

    def _block_mapping(self, column: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while self._next_column() == column:
            key = self._block_key()
            if key is None:
                raise YamlError("expected a key")
            self._last_plain = None
            self._store(mapping, key, self._block_node(column, after_key=True))
        return mapping

    def _block_key(self) -> str | None:
        """Take a key and its colon. Without one, the position is left anywhere."""
        start = self._at
        quoted = self._take(_QUOTED)
        source = quoted or ("" if _INDICATOR.match(self._text, start) else self._take(_PLAIN[False]) or "")
        if "\n" in source or not self._take(_COLON):
            return None
        self.portable &= self._at - start < _LONGEST_PORTABLE_KEY and is_surely_text(source)
        self.portable &= source[:1] not in ("", ",")
        return self._unquote(quoted) if quoted else source

    def _store(self, mapping: dict[str, Any], key: str, value: Any) -> None:
        if key in mapping:
            self.portable = False
        if key in _TEXT_FIELDS and self._depth == 1:
            self.portable &= isinstance(value, str) and (self._last_plain is None or is_surely_text(self._last_plain))
        if key == "<<" and isinstance(value, dict):
            self.portable = False
            mapping.update({name: item for name, item in value.items() if name not in mapping})
        else:
            mapping[key] = value

    def _block_scalar(self, indent: int, header: str) -> str:
        digit = header.strip("|>+-")
        margin = max(indent, 0) + int(digit) if digit else None
        lines: list[str] = []
        while self._at + 1 < len(self._text):
            end = self._text.index("\n", self._at + 1)
            line = self._text[self._at + 1 : end]
            if line.strip(" "):
                spaces = _indentation(line)
                if margin is None and spaces > indent:
                    margin = spaces
                    if any(len(blank) > margin for blank in lines):
                        raise YamlError("a blank line is indented more than the text below it")
                if margin is None or spaces < margin:
                    break
            lines.append(line)
            self._at = end
        return block_text(["" if margin is None else line[margin:] for line in lines], header)

    def _with_property(self, indent: int, after_key: bool | None) -> Any:
        """Read an anchor or a tag and the node after it. `after_key` is None inside a flow collection."""
        self.portable = False
        name = self._take(_PROPERTY)
        if name is None:
            raise YamlError("bad anchor or tag")
        start = self._at + self._aliased
        if after_key is None:
            self._skip_in_flow(indent)
            value = self._flow_node(indent, in_flow=True)
        else:
            value = self._block_node(indent, after_key)
        if name[0] == "&":
            self._anchors[name[1:]] = (value, self._at + self._aliased - start, self._deepest - self._depth)
        return value

    def _alias(self) -> Any:
        name = self._take(_PROPERTY)
        if name is None or name[1:] not in self._anchors:
            raise YamlError("unknown alias")
        value, size, height = self._anchors[name[1:]]
        # Whoever walks the result pays for every copy, so each counts towards the limits.
        self._aliased += size
        if self._aliased > MAX_ALIASED_CHARACTERS:
            raise YamlError("aliases expand too far")
        self._descend(height)
        self._descend(-height)
        return value

    def _flow_node(self, indent: int, in_flow: bool) -> Any:
        first = self._peek()
        self._last_plain = None
        if first == "*":
            return self._alias()
        if first in ("[", "{", "&", "!"):
            self._descend(in_flow)
            value = self._flow_collection(indent) if first in "[{" else self._with_property(indent, after_key=None)
            self._descend(-in_flow)
            return value
        quoted = self._take(_QUOTED)
        if quoted is None:
            return self._plain(indent, in_flow)
        if any(line.strip(" ") and _indentation(line) <= indent for line in quoted.split("\n")[1:]):
            raise YamlError("a quoted value continues too far left")
        return self._unquote(quoted)

    def _unquote(self, quoted: str) -> str:
        if quoted[0] == '"' and any(re.findall(r"\\(?:(/|(?:u|U0000)[dD][89a-fA-F])|.)", quoted)):
            self.portable = False
        return unquote(quoted)

    def _plain(self, indent: int, in_flow: bool) -> str | bool | None:
        start = self._at
        if _INDICATOR.match(self._text, start) or not self._take(_PLAIN[in_flow]):
            raise YamlError("expected a value")
        end = self._at
        while self._take(_NEXT_LINE) and _indentation(self._line_so_far()) > indent and self._take(_PLAIN[in_flow]):
            end = self._at
        self._at = end
        plain = self._last_plain = fold(self._text[start:end])
        if in_flow and plain == "-":
            raise YamlError("expected a value")
        if plain[0] == "," or plain in ("=", "<<") or (in_flow and ("?" in plain or plain[0] == ":")):
            self.portable = False
        return resolve(plain)

    def _skip_in_flow(self, indent: int) -> None:
        on_new_line = "\n" in (self._take(_GAP) or "")
        if on_new_line and self._peek() not in "]}" and _indentation(self._line_so_far()) <= indent:
            raise YamlError("a flow collection continues too far left")

    def _flow_collection(self, indent: int) -> list[Any] | dict[str, Any]:
        closer = "]" if self._peek() == "[" else "}"
        items: list[Any] = []
        mapping: dict[str, Any] = {}
        while self._peek() != closer:
            self._at += 1  # the opening bracket or a comma
            self._skip_in_flow(indent)
            if self._peek() == closer:
                break
            start = self._at
            value = self._flow_node(indent, in_flow=True)
            end = self._at
            self._skip_in_flow(indent)
            if closer == "}":
                self._flow_pair(mapping, value, self._text[start:end], start, indent)
            elif self._peek() == ":":
                items.append({})
                self._flow_pair(items[-1], value, self._text[start:end], start, indent)
            else:
                items.append(value)
            if self._peek() not in (",", closer):
                raise YamlError("expected a comma")
        self._at += 1
        return items if closer == "]" else mapping

    def _flow_pair(self, mapping: dict[str, Any], key: Any, source: str, start: int, indent: int) -> None:
        """Read what follows a key. A key that is no string is known by its `source` text."""
        head = self._text[start : self._at]
        self.portable &= isinstance(key, str) and is_surely_text(source)
        self.portable &= "\n" not in head and len(head) < _LONGEST_PORTABLE_KEY
        value = None
        if self._peek() == ":":
            self._at += 1
            self._skip_in_flow(indent)
            if self._peek() not in (",", "]", "}"):
                value = self._flow_node(indent, in_flow=True)
                self._skip_in_flow(indent)
        self.portable &= value is not None
        self._store(mapping, key if isinstance(key, str) else source, value)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
