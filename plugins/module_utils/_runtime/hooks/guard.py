"""Enforces the deny and ask rules, and the limits on files outside the workspace."""

from __future__ import annotations

import os

from ..rules import calls, names, permissions, shell_files
from ..rules.matching import Matcher, has_path
from ..rules.paths import PathRules, Places
from ..rules.session import below
from ..rules.shell_files import CHANGE, READ
from ..rules.syntax import TooDeepError
from ..rules.workspace import Workspace
from . import checkouts
from .copies import DETACHED, Copies
from .verdicts import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.permissions import Rule
    from ..rules.session import Session

    # The call as rules see it, the files that it accesses, and the originals of those that are copies.
    Reading = tuple[list[Matcher], list[tuple[str, str]], list[tuple[str, str]]]

# What a file tool does. The shell's accesses are READ and CHANGE.
OPEN, WRITE = "open", "write"
# The accesses that each kind's Read and Edit rules are about.
_GOVERNED: dict[str, dict[str, tuple[str, ...]]] = {
    "deny": {"Read": (OPEN, WRITE, READ), "Edit": (WRITE, CHANGE)},
    "ask": {"Read": (OPEN,), "Edit": (WRITE,)},
    "protect": {"Edit": (WRITE, CHANGE)},
}
_ANSWERS = {
    "deny": ("block", "Blocked by the deny rule {rule} in {origin}."),
    "ask": ("ask", "Needs approval under the ask rule {rule} in {origin}."),
    "protect": ("ask", "This changes the permission rules in {origin}."),
}
# For a limit on reading or on writing: what becomes of each access outside the workspace.
_CONFINED = {"Read": {OPEN: "block", READ: "ask"}, "Edit": {WRITE: "block"}}


class RuleList:
    """The entries of the config's `rules` that are of one kind and from one file."""

    def __init__(self, entries: list[dict[str, Any]], places: Places) -> None:
        self.first = entries[0]
        self.kind = self.first["kind"]
        self.places = places
        self.servers = {name: original for it in entries for name, original in (it.get("servers") or {}).items()}
        # Only a list with an exemption numbers its rules.
        texts = [entry["rule"] for entry in sorted(entries, key=lambda entry: entry.get("position", 0))]
        self.rules = [rule for text in texts if isinstance(text, str) and (rule := permissions.parse(text))]


class Guard:
    def __init__(self, config: dict[str, Any], session: Session, payload: dict[str, Any]) -> None:
        self._session = session
        self._doubts: list[Verdict] = []
        # agy reads skills and writes its plans with the same tools as any other file.
        self._writable = list(filter(None, [payload.get("artifactDirectoryPath")]))
        self._readable = [
            *self._writable,
            f"{session.home}/.gemini/config",
            f"{session.home}/{DETACHED}",
            os.devnull,
        ]
        entries = list(config.get("rules", {}).values())
        for shared in config.get("checkouts", {}).values():
            for path, folder in checkouts.files(session):
                try:
                    entries += checkouts.rules_in(path, folder, shared)
                except checkouts.UnreadableError:
                    self._doubts.append(Verdict("ask", f"The permission rules in {path} cannot be read. Fix the file."))
        self._copies = Copies(session.home, entries)
        grouped: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
        for entry in entries:
            grouped.setdefault(
                tuple(map(entry.get, ("kind", "origin", "project", "anchor", "in_subfolders"))), []
            ).append(entry)
        self.rules = [RuleList(listed, places) for listed in grouped.values() if (places := self._places(listed[0]))]

    def judge(self, tool_call: dict[str, Any]) -> list[Verdict]:
        verdicts = list(self._doubts)
        # Only an MCP call reads differently from one list to the next, and a command is slow to read.
        readings: dict[Any, Reading] = {}
        for listed in (it for it in self.rules if it.kind != "allow"):
            key = id(listed) if "mcp" in tool_call["name"] else None
            try:
                if key not in readings:
                    readings[key] = self._reading(tool_call, listed)
            except TooDeepError:
                return [*verdicts, Verdict("ask", "The command is nested too deeply to check against the rules.")]
            matchers, files, originals = readings[key]
            if listed.kind == "confine":
                verdicts += self._outside(listed, files)
            elif rule := _matching(listed, matchers) or _covering(listed, [*files, *originals]):
                decision, wording = _ANSWERS[listed.kind]
                verdicts.append(Verdict(decision, wording.format(rule=rule.text, origin=listed.first["origin"])))
        return verdicts

    def _reading(self, tool_call: dict[str, Any], listed: RuleList) -> Reading:
        translated = calls.translate(tool_call, self._session.cwd, listed.servers)
        matchers = list(map(Matcher, translated))
        files = [file for it in matchers for file in _files(it, listed.places.home)]
        matchers += [Matcher(it) for call in translated for it in self._copies.commands_on_originals(call)]
        return matchers, files, [(access, it) for access, path in files for it in self._copies.originals(path)]

    def _places(self, entry: dict[str, Any]) -> Places | None:
        """Where the entry's paths start, or None if it belongs to a project that the session is not in."""
        session, anchor, project = self._session, entry["anchor"], entry.get("project")
        if not project:
            return Places(entry["home"], [anchor], session.folders)
        roots = session.roots_of(project)
        if not roots:
            return None
        inner = below(anchor, project)
        # In Claude Code, a project's `/x` starts where the session did, which may be a subfolder or a worktree.
        anchors = [] if inner is None else [*roots, *(os.path.join(root, inner) for root in roots.values())]
        return Places(entry["home"], list(dict.fromkeys([anchor, *anchors])), [*roots, *roots.values()])

    def _outside(self, listed: RuleList, files: list[tuple[str, str]]) -> list[Verdict]:
        session = self._session
        extra = [it for it in listed.first.get("folders", ()) if not it["project"] or session.roots_of(it["project"])]
        inside = Workspace([*session.workspace, *(os.path.join(session.start, it["folder"]) for it in extra)])
        reason = f"is outside the working folders, and {listed.first['origin']} forbids that."
        return [
            Verdict(_CONFINED[rule.tool][access], f"{os.path.normpath(path)} {reason}")
            for rule in listed.rules
            for access, path in files
            if access in _CONFINED[rule.tool] and not (inside.holds(path) or self._is_for_agy(access, path, listed))
        ]

    def _is_for_agy(self, access: str, path: str, listed: RuleList) -> bool:
        folders = self._writable if access == WRITE else [*self._readable, *listed.first.get("readable", ())]
        return any(below(os.path.normpath(path), folder) is not None for folder in folders)


def _files(matcher: Matcher, home: str) -> list[tuple[str, str]]:
    call = matcher.call
    if matcher.script:
        return shell_files.accessed(matcher.script, call.folder, home)
    return [(WRITE if call.tool in names.WRITING_TOOLS else OPEN, call.path)] if call.path else []


def _matching(listed: RuleList, matchers: list[Matcher]) -> Rule | None:
    # What may not be read may not be overwritten either.
    overwrites = listed.kind == "deny" and any(it.call.tool in names.WRITING_TOOLS for it in matchers)
    for rule in listed.rules:
        if not has_path(rule) and ((overwrites and rule.tool == "Read") or any(it.matches(rule) for it in matchers)):
            return rule
    return None


def _covering(listed: RuleList, files: list[tuple[str, str]]) -> Rule | None:
    for family, accesses in _GOVERNED[listed.kind].items():
        paths = [path for access, path in files if access in accesses]
        family_rules = [
            rule for rule in listed.rules if has_path(rule) and permissions.PATH_ACCESS[rule.tool] == family
        ]
        if paths and family_rules:
            rule = next(filter(None, map(PathRules(family_rules, listed.places).covering, paths)), None)
            if rule:
                return rule
    return None
