"""Reads TOML with a library: the controller's if it sent one, else the host's. Python 3.9 has none of its own."""

from __future__ import annotations

import base64
import importlib
import json
import re
import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..._base.errors import MissingLibraryError, UnreadableError
from ..._base.files import read_text

_PACKAGE = "_agy_migrate_toml"
_NEWER_SYNTAX = 'a = "\\e"'


class _Importer:
    """Imports one flat package from memory, so that a dry run writes nothing."""

    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = {f"{_PACKAGE}.{name}".removesuffix(".__init__"): text for name, text in sources.items()}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=name == _PACKAGE) if name in self._sources else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._sources[module.__name__], module.__name__, "exec", dont_inherit=True), vars(module))


def _unpacked(packed: str) -> ModuleType:
    importer = _Importer(json.loads(zlib.decompress(base64.b64decode(packed))))
    sys.meta_path.insert(0, importer)
    try:
        return importlib.import_module(_PACKAGE)
    finally:
        sys.meta_path.remove(importer)


@cache
def _library(packed: str | None) -> ModuleType:
    if packed:
        # The controller's tomllib may be written for a newer Python than this one.
        with suppress(ImportError, SyntaxError):
            return _unpacked(packed)
    for name in ("tomli", "tomllib"):
        with suppress(ImportError):
            return importlib.import_module(name)
    raise MissingLibraryError("tomli", "to read Codex's settings. Installing it on the controller is enough")


def read_table(path: str, packed_library: str | None) -> dict[str, Any] | None:
    text = read_text(path)
    if text is None:
        return None
    loads: Callable[[str], dict[str, Any]] = _library(packed_library).loads
    try:
        return loads(text)
    except (ValueError, RecursionError) as error:
        # The library's own words may quote the file.
        found = re.search(r"\(at (line \d+), column \d+\)$", str(error))
        problem = f"{found[1] if found else 'it'} is not valid TOML"
    try:
        loads(_NEWER_SYNTAX)
    except ValueError:
        problem += " 1.0 (if Codex reads it, it is TOML 1.1: install tomli 2.4 or newer on the controller)"
    raise UnreadableError(path, problem)
