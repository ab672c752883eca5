"""Copies a plugin's own files, so that it outlives its folder in Claude Code's cache."""

from __future__ import annotations

import os
import stat

from ..._agy.paths import WORKSPACE_FOLDER
from ..._base.errors import UnreadableError
from ..._base.files import MAX_FOLDER_DEPTH, MIB, describe, is_within, list_folder, too_many
from ..._base.secrets import is_credential_file
from ..._base.text import some
from ..._model.artifacts import Copy, Link, Node
from ..._model.findings import ADAPTED, Reason
from ..._model.setup import Plugin

MAX_BYTES = 1024 * MIB

LINKED = Reason(
    "linked_to_source",
    ADAPTED,
    "It still uses {names} from the source folder: those are linked, not copied.",
    is_harmless=True,
)
LEFT_OUT = Reason(
    "files_left_out", ADAPTED, "It goes without {names}: a link out of the plugin, or not a regular file."
)

_BOOKKEEPING = (".git", ".in_use", ".orphaned_at", "__pycache__", ".DS_Store")
_DEPENDENCIES = ("node_modules", ".venv", "venv")


class PluginFiles:
    """Raises UnreadableError for a plugin that cannot be read whole, or is past a limit."""

    def __init__(self, plugin: Plugin, target: str) -> None:
        self._plugin = plugin
        self._target = target
        self._output = f"{plugin.project.path}/{WORKSPACE_FOLDER}" if plugin.project else target
        self._active_skills = {skill.path for skill in plugin.skills}
        self._entries = self._links = self._bytes = 0
        self._linked: list[str] = []
        self._left_out: list[str] = []
        self.nodes: list[Node] = []
        # The names that were taken from each folder, by its path below the plugin.
        self.names: dict[str, list[str]] = {}
        self._take_folder("", plugin.root, ())

    @property
    def differences(self) -> list[Reason]:
        lists = ((LINKED, self._linked), (LEFT_OUT, self._left_out))
        return [reason.saying(names=some(names, 5)) for reason, names in lists if names]

    def _take_folder(self, below: str, real: str, above: tuple[str, ...]) -> None:
        if len(above) >= MAX_FOLDER_DEPTH:
            raise UnreadableError(real, f"it is nested deeper than the limit of {MAX_FOLDER_DEPTH} folders")
        self.names[below] = []
        for entry in list_folder(real):
            self._count(entries=1)
            count = len(self.nodes)
            if entry.name not in _BOOKKEEPING:
                self._take(f"{below}/{entry.name}", entry, (*above, real))
            if len(self.nodes) > count:
                self.names[below].append(entry.name)

    def _take(self, below: str, entry: os.DirEntry[str], above: tuple[str, ...]) -> None:
        real = entry.path
        if entry.is_symlink():
            real = os.path.realpath(real)
            if real in above or not self._may_follow(real):
                self._left_out.append(below[1:])
                return
        try:
            status = entry.stat()
        except OSError as error:
            raise UnreadableError(real, describe(error)) from error
        if entry.name in _DEPENDENCIES or is_credential_file(real[len(self._plugin.boundary) :]):
            self._linked.append(below[1:])
            self.nodes.append(Link(self._target + below, real))
        elif stat.S_ISDIR(status.st_mode):
            self._count(links=entry.is_symlink())
            if not self._is_a_neighbours_skill(below, real):
                self._take_folder(below, real, above)
        elif stat.S_ISREG(status.st_mode):
            self._count(size=status.st_size)
            self.nodes.append(Copy(self._target + below, real))
        else:
            self._left_out.append(below[1:])

    def _may_follow(self, real: str) -> bool:
        """A link may lead to what plugins share: not to a folder around this one, our own output or credentials."""
        root, boundary = self._plugin.root, self._plugin.boundary
        if not (is_within(real, boundary) and os.path.exists(real)) or is_within(root, real):
            return False
        steps = real[len(boundary) :]
        is_foreign = is_within(real, self._output) or is_credential_file(steps)
        return "/.git/" not in f"{steps}/" and (is_within(real, root) or not is_foreign)

    def _is_a_neighbours_skill(self, below: str, real: str) -> bool:
        """Plugins that share a folder each have some of its skills."""
        is_inactive = os.path.dirname(below) == "/skills" and self._plugin.root + below not in self._active_skills
        return is_inactive and os.path.exists(f"{real}/SKILL.md")

    def _count(self, entries: int = 0, links: int = 0, size: int = 0) -> None:
        self._entries += entries
        self._links += links
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise UnreadableError(self._plugin.root, f"it is past the limit of {MAX_BYTES // MIB} MiB")
        if excess := too_many(self._entries, self._links):
            raise UnreadableError(self._plugin.root, excess)
