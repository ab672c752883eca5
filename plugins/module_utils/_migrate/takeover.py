"""Adopts the work of the agy-migrate script, by turning its manifest into ledger records.

From there on it is an earlier run like any other: what is still wanted is brought up to date, and the rest is removed.
The manifest has no hashes. It is written last, so a file that is newer has been edited.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .._agy.paths import WORKSPACE_FOLDER, Paths
from .._base.errors import MigrationError
from .._base.files import MAX_TEXT_BYTES, ancestry, is_within, list_folder, read_bytes, read_object
from .._base.git import find_root
from .._base.secrets import may_hold_secret
from .._formats.values import as_list, as_map, as_strings
from .._model.artifacts import ENTRY, MARKER, NODE, PRIVATE_MODE, Claim, Key, digest_value, member
from .._model.findings import ADAPTED, Finding, Reason, Subject
from .._model.history import UNWRITTEN, Record
from .._model.options import INCLUDE_ORPHAN_MEMORY, INCLUDE_REPOS, UNTIL_ROLLBACK, Options
from .._reconcile.decide import KEPT
from .._reconcile.ledger import Ledger
from .._reconcile.nodes import Inspector
from .._reconcile.steps import Plan
from .._sources.claude.locations import folder_of, state_file_of
from .._sources.setup import Setup

REPAIRED = Reason("repaired", ADAPTED, "agy-migrate wrote it, and it is {action} now.", is_harmless=True)

# Matches nothing on disk, so the reconciler keeps and reports the thing as it does any edit, until it is deleted.
_EDITED = UNWRITTEN
_PLUGIN_COPY_SECONDS = 60
_ITS_RESOURCES = ("permissions", "skills", "mcp", "plugins", "memory", "claudemd", "trust")
_LISTS = {"entries": "skills", "trustedWorkspaces": "trust", "permissions.allow": "permissions", "imports": "plugins"}


class Takeover:
    """Adds to the ledger. The manifest is adopted too, and goes with the first run that is applied."""

    def __init__(self, options: Options, setup: Setup, ledger: Ledger, resources: list[str]) -> None:
        self._options = options
        self._setup = setup
        self._paths = Paths(options.home)
        self._ledger = ledger
        self._folder, self._state_file = folder_of(options), state_file_of(options)
        self._path = self._paths.old_manifest
        self._manifest = read_object(self._path) or {}
        self._written_at_ns = os.stat(self._path).st_mtime_ns
        self._inspector = Inspector(0)
        # What each adopted key is called in a finding.
        self._labels: dict[Key, str] = {}
        self._edited_plugins: list[str] = []

        backups = [it.path for it in list_folder(self._paths.backups) if it.is_dir(follow_symlinks=False)]
        self._first_backup = next(iter(backups), None)
        for path in self._listed("files"):
            self._adopt_file(path)
        for path in self._listed("symlinks"):
            self._adopt_link(path)
        for path in self._listed("trees"):
            self._adopt_plugin(path)
        for path, pointers in as_map(self._manifest.get("json_keys")).items():
            for pointer, names in as_map(pointers).items():
                self._adopt_parts(self._located(path), pointer, as_strings(names))
        for path in backups:
            self._adopt_node(
                path, *(Claim(name, self._path, "", (UNTIL_ROLLBACK,), "claude") for name in _ITS_RESOURCES)
            )
        self._adopt_node(self._path, *(Claim(name, self._path, tool="claude") for name in resources))
        self._adopt_folders()

    def _located(self, path: str) -> str:
        """Its paths go through any link to the home; ours do not."""
        given, home = self._options.home_as_given, self._paths.home
        path = os.path.normpath(path)
        return home + path[len(given) :] if is_within(path, given) else path

    def _listed(self, key: str) -> list[str]:
        return [self._located(path) for path in as_strings(self._manifest.get(key)) if path.startswith("/")]

    def _is_newer(self, path: str) -> bool:
        return os.lstat(path).st_mtime_ns > self._written_at_ns

    def _record(self, key: Key, digest: str, *claims: Claim, label: str = "") -> None:
        if claims and key not in self._ledger.records:
            self._ledger.records[key] = Record(frozenset([digest]), frozenset(claims))
            if label:
                self._labels[key] = label

    def _adopt_node(self, path: str, *claims: Claim, is_edited: bool = False, label: str = "") -> None:
        if digest := self._inspector.actual(path, None)[0]:
            self._record(Key(NODE, path), _EDITED if is_edited else digest, *claims, label=label)

    def _claim(self, resource: str, repository: str = "", opt_in: str = "") -> Claim:
        """What came from the Claude folder stays while that folder is missing."""
        opt_ins = (INCLUDE_REPOS,) if repository else (opt_in,) if opt_in else ()
        origin = self._state_file if resource in ("mcp", "trust") else self._folder
        return Claim(resource, origin, repository, opt_ins, "claude")

    def _adopt_file(self, path: str) -> None:
        paths, name = self._paths, os.path.basename(path)
        repository, is_in_repository, _ = path.rpartition(f"/{WORKSPACE_FOLDER}/rules/")
        if not os.path.isfile(path) or not (is_in_repository or is_within(path, paths.gemini)):
            return
        if path == f"{paths.config}/skills.json":
            self._adopt_parts(path, "entries", [f"{self._folder}/skills"], is_created=True)
        elif os.path.dirname(path) == paths.projects:
            # People have its id in their scripts.
            self._adopt_node(path, self._claim("memory", opt_in=UNTIL_ROLLBACK), is_edited=self._is_newer(path))
        else:
            is_unmarked = name.endswith(".md") and MARKER.encode() not in (read_bytes(path, MAX_TEXT_BYTES) or b"")
            opt_in = INCLUDE_ORPHAN_MEMORY if name.startswith("orphan-") else ""
            claim = self._claim("permissions" if path == paths.proposal else "memory", repository, opt_in)
            self._adopt_node(path, claim, is_edited=is_unmarked or self._is_newer(path), label=name)

    def _adopt_link(self, path: str) -> None:
        if os.path.basename(path) == "AGENTS.md" and os.path.islink(path):
            folder = os.path.dirname(path)
            root = find_root(folder)
            claim = self._claim("claudemd", root if root and not is_within(self._paths.home, root) else folder)
            self._adopt_node(path, claim, is_edited=os.readlink(path) != "CLAUDE.md", label=path)

    def _adopt_plugin(self, folder: str) -> None:
        """Later runs of the script left a plugin alone, so it is also compared with the time that it was copied."""
        if os.path.dirname(folder) != f"{self._paths.config}/plugins" or os.path.islink(folder):
            return
        tree = list(os.walk(folder))
        files = {f"{top}/{name}": os.lstat(f"{top}/{name}") for top, _, names in tree for name in names}
        copied_at_ns = min((status.st_ctime_ns for status in files.values()), default=0)
        deadline = min(self._written_at_ns, copied_at_ns + _PLUGIN_COPY_SECONDS * 10**9)
        if any(status.st_mtime_ns > deadline and not path.endswith(".pyc") for path, status in files.items()):
            self._edited_plugins.append(folder)
            return
        self._ledger.folders.update(top for top, _, _ in tree)
        for path in files:
            self._adopt_node(path, self._claim("plugins"), label=os.path.basename(folder))

    def _adopt_parts(self, path: str, pointer: str, names: list[str], *, is_created: bool = False) -> None:
        if not is_within(path, self._paths.gemini):
            return
        steps = tuple(filter(None, pointer.split(".")))
        container: Any = read_object(path)
        for step in steps:
            container = as_map(container).get(step)
        if pointer in _LISTS:
            for value in as_list(container):
                name = value.get("path", value.get("name")) if isinstance(value, dict) else value
                if name in names:
                    is_edited = pointer == "entries" and value != {"path": name}
                    claim = self._claim(_LISTS[pointer])._replace(
                        project=name if pointer == "trustedWorkspaces" else ""
                    )
                    shown = "a rule" if may_hold_secret(name.replace("(", " ").replace(")", "").split()) else name
                    key = member(path, steps, value).key
                    self._record(key, _EDITED if is_edited else digest_value(value), claim, label=shown)
        else:
            for name, value in ((name, value) for name, value in as_map(container).items() if name in names):
                is_server = pointer == "mcpServers"
                is_edited = is_server and self._is_edited_server(path, name, as_map(value))
                claim = self._claim("mcp") if is_server else self._claim("memory", opt_in=UNTIL_ROLLBACK)
                self._record(
                    Key(ENTRY, path, steps, name), _EDITED if is_edited else digest_value(value), claim, label=name
                )
        self._ledger.originals.setdefault(path, None if is_created or self._was_created(path) else PRIVATE_MODE)

    def _was_created(self, path: str) -> bool:
        is_backed_up = is_within(path, self._paths.config) or path == self._paths.settings
        if self._first_backup and is_backed_up and len(as_list(self._manifest.get("runs"))) < 20:
            return not os.path.lexists(self._first_backup + path[len(self._paths.gemini) :])
        return path in self._listed("created_json")

    def _is_edited_server(self, path: str, name: str, entry: dict[str, Any]) -> bool:
        """Nothing tells a stale token from the user's, so any difference counts once the file may have been edited.

        A later run of the script renewed the manifest, and left the servers that were there.
        """
        if not self._is_newer(path) and len(as_list(self._manifest.get("runs"))) < 2:
            return False
        if entry.keys() - {"command", "args", "env", "serverUrl"}:
            return True
        sources = []
        with suppress(MigrationError):
            sources = [server for server in self._setup.servers if server.name == name]
        found = entry.get("serverUrl", ""), entry.get("command", ""), entry.get("args", []), entry.get("env", {})
        return bool(sources) and found not in [(it.url, it.command, list(it.args), dict(it.env)) for it in sources]

    def _adopt_folders(self) -> None:
        """It lists the folders that it made sure of, and not their parents. All are removed only when empty."""
        adopted = {folder for key in self._ledger.records for folder in ancestry(os.path.dirname(key.path))}
        for folder in {*self._listed("dirs"), self._paths.backups} & adopted:
            self._ledger.folders.add(folder)
            parent = os.path.dirname(folder)
            if os.path.basename(folder) == "rules" and parent != self._paths.config:
                self._ledger.folders.add(parent)

    def findings(self, plan: Plan, resources: list[str]) -> Iterator[Finding]:
        """One for each repair, so that the dry run shows them."""
        changed = {change.path for change in plan.changes}
        for key, label in self._labels.items():
            old, new = plan.before.records[key], plan.after.records.get(key)
            claim = min(old.claims)
            if claim.resource not in resources or _EDITED in old.digests:
                continue
            is_plugin_file = claim.resource == "plugins" and key.kind == NODE
            target = f"{self._paths.config}/plugins/{label}" if is_plugin_file else key.path
            subject = Subject(claim.resource, "repair", label, self._path)
            if key.path in changed and (new is None or new.digests != old.digests):
                is_there = target in plan.after.folders if is_plugin_file else new is not None
                yield Finding(subject, REPAIRED.saying(action="rewritten" if is_there else "removed"), target)
        for folder in self._edited_plugins if "plugins" in resources else ():
            subject = Subject("plugins", "leftover", os.path.basename(folder), self._path)
            yield Finding(subject, KEPT.saying(place=folder), folder)
