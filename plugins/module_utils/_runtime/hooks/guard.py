"""Enforces the deny and ask rules that agy cannot express. It never approves anything."""

from __future__ import annotations

import os
import sys

from ..rules import calls, fastjson, permissions, shell_files
from ..rules.matching import Matcher, has_path
from ..rules.paths import PathRules, Places
from ..rules.session import Session, below
from ..rules.shell_files import CHANGE, READ, WRITE
from ..rules.syntax import TooDeepError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.permissions import Rule

# The accesses that each list's Read and Edit rules are about. What may not be read may not be overwritten either.
_GOVERNED: dict[str, dict[str, tuple[str, ...]]] = {
    "deny": {"Read": (READ, WRITE), "Edit": (WRITE, CHANGE)},
    "ask": {"Read": (READ,), "Edit": (WRITE, CHANGE)},
}
_ANSWERS = {"deny": ("deny", "Blocked by the deny rule"), "ask": ("force_ask", "Needs approval under the ask rule")}


def main(config_path: str) -> None:
    answer = decide(fastjson.load(config_path), fastjson.load(0))
    if answer:
        sys.stdout.buffer.write(fastjson.line(answer))


def decide(config: dict[str, Any], payload: dict[str, Any]) -> dict[str, str] | None:
    """agy's answer for a tool call, or None to leave it to agy's own permissions."""
    session = Session(payload)
    asking = None
    for key, source in config.get("sources", {}).items():
        try:
            answer = _answer(source, session, payload["toolCall"])
        except TooDeepError:
            answer = {"decision": "force_ask", "reason": "The command is nested too deeply to check against the rules."}
        except Exception as error:  # One damaged entry must not switch off the others.
            print(f"agy-migrate: the guard skipped {key}: {type(error).__name__}: {error}", file=sys.stderr)
            continue
        if answer and answer["decision"] == "deny":
            return answer
        asking = asking or answer
    return asking


def _answer(source: dict[str, Any], session: Session, tool_call: dict[str, Any]) -> dict[str, str] | None:
    places = _places(source, session)
    if places is None:
        return None
    matchers = [Matcher(call) for call in calls.translate(tool_call, session.cwd, source.get("servers") or {})]
    files = [file for matcher in matchers for file in _files(matcher, places.home)]
    for kind, (decision, wording) in _ANSWERS.items():
        listed = [
            rule for text in source.get(kind) or () if isinstance(text, str) and (rule := permissions.parse(text))
        ]
        by_call = (rule for rule in listed if not has_path(rule) and any(matcher.matches(rule) for matcher in matchers))
        rule = next(by_call, None) or _covering(listed, _GOVERNED[kind], files, places)
        if rule:
            return {"decision": decision, "reason": f"{wording} {rule.text} in {source['origin']}."}
    return None


def _places(source: dict[str, Any], session: Session) -> Places | None:
    """Where the source's paths start, or None if it belongs to a project that the session is not in."""
    anchor, project = source["anchor"], source.get("project")
    if not project:
        return Places(source["home"], [anchor], session.folders)
    roots = session.roots_of(project)
    if not roots:
        return None
    inner = below(anchor, project)
    # In Claude Code, a project's `/x` starts where the session did, which may be a subfolder or a worktree.
    anchors = [] if inner is None else [*roots, *(os.path.join(root, inner) for root in roots.values())]
    return Places(source["home"], list(dict.fromkeys([anchor, *anchors])), [*roots, *roots.values()])


def _files(matcher: Matcher, home: str) -> list[tuple[str, str]]:
    call = matcher.call
    if matcher.script:
        return shell_files.accessed(matcher.script, call.folder, home)
    return [(READ if permissions.PATH_ACCESS[call.tool] == "Read" else WRITE, call.path)] if call.path else []


def _covering(
    listed: list[Rule], governed: dict[str, tuple[str, ...]], files: list[tuple[str, str]], places: Places
) -> Rule | None:
    for family, accesses in governed.items():
        paths = [path for access, path in files if access in accesses]
        family_rules = [rule for rule in listed if has_path(rule) and permissions.PATH_ACCESS[rule.tool] == family]
        if paths and family_rules:
            rule = next(filter(None, map(PathRules(family_rules, places).covering, paths)), None)
            if rule:
                return rule
    return None
