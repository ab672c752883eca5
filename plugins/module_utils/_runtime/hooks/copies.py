"""A detached home has copies of what was in the source tool's folder, and a rule on an original holds for its copy."""

from __future__ import annotations

import os

from ..rules.calls import Call
from ..rules.session import below, folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DETACHED = ".gemini/.agy-migrate/detached"


class Copies:
    def __init__(self, home: str, entries: list[dict[str, Any]]) -> None:
        """An entry has `source_folders` for a tool whose folder is not the usual one."""
        self._home = home
        root = f"{home}/{DETACHED}"
        tools = os.listdir(root) if os.path.isdir(root) else []
        unusual = {pair for it in entries for pair in it.get("source_folders", {}).items()} if tools else set()
        # Each tool, with a folder that it had.
        self._folders = [(tool, f"{home}/.{tool}") for tool in tools] + sorted(unusual)

    def originals(self, path: str) -> list[str]:
        """agy reaches skills through links, so where the path leads counts."""
        real = folded(os.path.realpath(path.replace("\0", ""))) if self._folders else ""
        found = [
            (folder, below(real, folded(os.path.realpath(f"{self._home}/{DETACHED}/{tool}"))))
            for tool, folder in self._folders
        ]
        return [f"{folder}/{inner}".rstrip("/") for folder, inner in found if inner is not None]

    def commands_on_originals(self, call: Call) -> list[Call]:
        line = call.input.get("command", "") if call.tool == "Bash" else ""
        return [
            Call("Bash", {"command": line.replace(f"{DETACHED}/{tool}", inner)})
            for tool, folder in self._folders
            if f"{DETACHED}/{tool}" in line and (inner := below(folder, self._home))
        ]
