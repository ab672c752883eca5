"""Files that others own and that we keep parts in: agy's JSON files and git's exclude list."""

from __future__ import annotations

import os
import stat
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from .._base.errors import UnreadableError
from .._base.files import MAX_JSON_BYTES, decode, is_open_to_others, parse_object, read_bytes
from .._formats import jsonc
from .._model.artifacts import ENTRY, Key, member_name
from .nodes import stamp_of, status_of

MISSING: Any = object()


class Document(ABC):
    """One reading of such a file, and the edits planned for it."""

    def __init__(self, path: str) -> None:
        # Writing to where a link leads keeps a dotfile manager's link in place.
        self.real_path = os.path.realpath(path) if os.path.islink(path) else path
        self.path = path
        status = status_of(self.real_path)
        self.content = read_bytes(self.real_path, MAX_JSON_BYTES)
        self.mode = stat.S_IMODE(status.st_mode) if status else None
        self.stamp = stamp_of(status) if status else None
        self.puts: dict[Key, Any] = {}
        self.drops: list[Key] = []
        self.holds_secret = False

    @property
    def needs_tightening(self) -> bool:
        return self.holds_secret and is_open_to_others(self.real_path, self.mode or 0, 0o077)

    @property
    def is_blank(self) -> bool:
        return not (self.content or b"").strip()

    @abstractmethod
    def get(self, key: Key) -> Any:
        """The value of a part, or MISSING."""

    @abstractmethod
    def edited(self, original: bytes | None) -> bytes:
        """The content after the planned edits, given the content before our first change."""

    @abstractmethod
    def is_as_good_as(self, content: bytes, original: bytes) -> bool:
        """Whether putting the original back in place of this content would lose nothing."""


class JsonDocument(Document):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._text = decode(path, self.content or b"", "utf-8")
        self._root = parse_object(path, self._text)
        self._positions: dict[tuple[str, ...], dict[str, int]] = {}

    def get(self, key: Key) -> Any:
        if key.kind == ENTRY:
            return self._container(key.pointer, dict).get(key.name, MISSING)
        position = self._members(key.pointer).get(key.name)
        return MISSING if position is None else self._container(key.pointer, list)[position]

    def _container(self, pointer: tuple[str, ...], kind: type) -> Any:
        value: Any = self._root
        for depth, name in enumerate(pointer, 1):
            value = value.get(name)
            if value is None:
                return kind()
            expected = kind if depth == len(pointer) else dict
            if not isinstance(value, expected):
                shape = "an object" if expected is dict else "a list"
                raise UnreadableError(self.path, f"{'.'.join(pointer[:depth])} is not {shape}")
        return value

    def _members(self, pointer: tuple[str, ...]) -> dict[str, int]:
        if pointer not in self._positions:
            values = self._container(pointer, list)
            self._positions[pointer] = {member_name(value): index for index, value in enumerate(values)}
        return self._positions[pointer]

    def edited(self, original: bytes | None) -> bytes:
        by_container: dict[tuple[str, tuple[str, ...]], list[Key]] = defaultdict(list)
        for key in [*self.puts, *self.drops]:
            by_container[key.kind, key.pointer].append(key)
        text = self._text
        for (kind, pointer), keys in by_container.items():
            put = {key.name: self.puts[key] for key in keys if key in self.puts}
            drop = {key.name for key in keys} - put.keys()
            if kind == ENTRY:
                text = jsonc.edit(text, pointer, put=put, drop=drop)
            else:
                text = self._edit_members(text, pointer, put, drop)
        if self.drops:
            text = self._prune(text, {key.pointer for key in self.drops}, original)
        # agy skips most files that start with a byte order mark, and would skip what we add with them.
        return (text.removeprefix("\ufeff") if self.puts else text).encode()

    def _edit_members(self, text: str, pointer: tuple[str, ...], put: dict[str, Any], drop: Collection[str]) -> str:
        positions = self._members(pointer)
        return jsonc.edit_list(
            text,
            pointer,
            replace={positions[name]: value for name, value in put.items() if name in positions},
            drop={positions[name] for name in drop},
            append=[value for name, value in put.items() if name not in positions],
        )

    def _prune(self, text: str, pointers: set[tuple[str, ...]], original: bytes | None) -> str:
        """Take out the containers that only existed to hold our parts."""
        before = parse_object(self.path, decode(self.path, original or b""))
        containers = {pointer[:depth] for pointer in pointers for depth in range(1, len(pointer) + 1)}
        for pointer in sorted(containers, key=len, reverse=True):
            earlier = _lookup(before, pointer)
            if _lookup(jsonc.loads(text), pointer) or earlier not in (MISSING, None):
                continue
            if earlier is None:
                pruned = jsonc.edit(text, pointer[:-1], put={pointer[-1]: None})
            else:
                pruned = jsonc.edit(text, pointer[:-1], drop={pointer[-1]})
            # The user may have left a comment in it.
            if all(pruned.count(opener) == text.count(opener) for opener in ("//", "/*")):
                text = pruned
        return text

    def is_as_good_as(self, content: bytes, original: bytes) -> bool:
        return jsonc.same_tokens(content.decode(), decode(self.path, original, "utf-8"))


def _lookup(value: Any, pointer: tuple[str, ...]) -> Any:
    for name in pointer:
        value = value.get(name, MISSING) if isinstance(value, dict) else MISSING
    return value


class LineDocument(Document):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._lines = (self.content or b"").splitlines(keepends=True)
        self._positions = {os.fsdecode(line.rstrip(b"\r\n")): index for index, line in enumerate(self._lines)}

    def get(self, key: Key) -> Any:
        return key.name if key.name in self._positions else MISSING

    def edited(self, original: bytes | None) -> bytes:
        dropped = {self._positions[key.name] for key in self.drops}
        return self._extended(b"".join(line for index, line in enumerate(self._lines) if index not in dropped))

    def with_new_lines(self) -> bytes:
        """The content half way: new lines are in, and old ones not yet out."""
        return self._extended(self.content or b"")

    def _extended(self, content: bytes) -> bytes:
        if self.puts and content and not content.endswith(b"\n"):
            content += b"\n"
        return content + b"".join(os.fsencode(key.name) + b"\n" for key in self.puts)

    def is_as_good_as(self, content: bytes, original: bytes) -> bool:
        return content.splitlines() == original.splitlines()
