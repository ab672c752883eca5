"""Approves the calls that Claude Code's allow rules would, and no others."""

from __future__ import annotations

from ..rules import calls, matching, names, paths, shell_approval, wildcards
from ..rules.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call
    from ..rules.permissions import Rule
    from ..rules.session import Session
    from .guard import RuleList


def approves(lists: list[RuleList], session: Session, tool_call: dict[str, Any], by_hook: bool) -> bool:
    allowing = [it for it in lists if it.kind == "allow" and _holds_here(it.first, session)]
    if not (allowing or by_hook):
        return False
    servers = {name: original for listed in allowing for name, original in listed.servers.items()}
    translated = calls.translate(tool_call, session.cwd, servers)
    workspace = Workspace(session.workspace)
    if any(call.tool in names.WRITING_TOOLS and workspace.is_protected(call.path) for call in translated):
        return False
    if by_hook:
        # An approval of one subagent says nothing about the others in the call.
        call, *others = translated
        line = call.input.get("command", "") if call.tool == "Bash" else ""
        return not (others or shell_approval.changes_protected(line, call.folder, session.home, workspace))
    return all(_is_allowed(call, allowing, session, workspace) for call in translated)


def _holds_here(entry: dict[str, Any], session: Session) -> bool:
    """A project's rules are for sessions that are wholly in it, and most of them only for those at its top."""
    if not entry.get("project"):
        return True
    is_within = len(session.roots_of(entry["project"])) == len(session.folders)
    return is_within and (bool(entry.get("in_subfolders")) or session.starts_at(entry["project"]))


def _is_allowed(call: Call, lists: list[RuleList], session: Session, workspace: Workspace) -> bool:
    rules = [(rule, listed) for listed in lists for rule in listed.rules]

    def may_edit(path: str) -> bool:
        edits = ((rule, listed) for rule, listed in rules if rule.tool == "Edit" and rule.specifier)
        return any(paths.allows(rule, path, _places(listed, session)) for rule, listed in edits)

    if call.tool == "Bash":
        specifiers = [rule.specifier for rule, _listed in rules if rule.tool == "Bash"]
        line, home = call.input.get("command", ""), lists[0].places.home
        return bool(specifiers) and shell_approval.approves(specifiers, line, call.folder, home, workspace, may_edit)
    if not call.path:
        return any(_names(rule, call) for rule, _listed in rules)
    return any(_covers(rule, call, _places(listed, session)) for rule, listed in rules)


def _places(listed: RuleList, session: Session) -> paths.Places:
    anchor = session.start if listed.first.get("project") else listed.first["anchor"]
    return paths.Places(listed.places.home, [anchor], [session.start])


def _covers(rule: Rule, call: Call, places: paths.Places) -> bool:
    if rule.specifier is None:
        return rule.tool == call.current_tool
    # What may be edited may be read.
    governs = rule.tool == "Edit" or (rule.tool == "Read" and call.tool in names.READING_TOOLS)
    return governs and paths.allows(rule, call.path, places)


def _names(rule: Rule, call: Call) -> bool:
    if call.mcp:
        # agy's name for a call may be read in several ways, and each has to be allowed.
        return rule.specifier is None and all(_names_tool(rule.tool, *reading) for reading in call.mcp)
    if rule.tool != call.tool or rule.specifier is None:
        return rule.tool == call.tool
    if call.tool == "WebFetch" and rule.specifier.startswith("domain:"):
        url = call.input.get("url", "")
        host = matching.host_of(url)
        is_plain = names.is_plain(host, also=".") and url.startswith((f"https://{host}", f"http://{host}"))
        return is_plain and "\\" not in url and matching.domain_matches(rule.specifier.removeprefix("domain:"), host)
    return bool(rule.specifier == call.input.get({"WebSearch": "query", "Agent": "subagent_type"}.get(call.tool, "")))


def _names_tool(name: str, server: str, tool: str) -> bool:
    """A star may stand in the tool's name only."""
    prefix = f"mcp__{server}__"
    return name == f"mcp__{server}" or (name.startswith(prefix) and wildcards.matches(name[len(prefix) :], tool))
