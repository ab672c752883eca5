"""Agents get a model and a tool list that agy accepts, and never a tool that they lacked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._agy import markdown as agy
from .._agy.names import distinct_slugs, unreserved
from .._agy.tools import Toolset
from .._model.findings import ADAPTED, IGNORED_FIELDS, RENAMED, Reason, with_differences
from .._model.setup import Agent
from .._runtime.rules.names import listed_in
from .variables import fill

TOOLS_LOST = Reason("tools_left_out", ADAPTED, "It goes without {tools}: agy has nothing that grants just that.")
# Claude Code's own bookkeeping, which an agent does not miss.
_OF_NO_USE = ("TodoWrite", "TodoRead", "Task", "Agent", "BashOutput", "KillBash", "KillShell", "ExitPlanMode")
_SAME_AS = {"MultiEdit": "Edit"}


def name_agents(agents: Sequence[Agent]) -> list[str]:
    return distinct_slugs([unreserved(agent.name) for agent in agents], "agent")


def convert(agent: Agent, name: str, available: Toolset, variables: Mapping[str, str]) -> tuple[bytes, Reason]:
    tools, lost = _tools(agent, available)
    fields: dict[str, Any] = {
        "name": name,
        "description": agent.description,
        # agy skips an agent whose model it does not know, and Claude's models have no equals there.
        "model": "inherit",
        "tools": tools,
        "mainAgent": False,
        "subagent": True,
    }
    limits_mcp = any(tool.startswith(("mcp__", "*")) for tool in agent.disallowed_tools) or any(
        "mcp__" in matcher or not listed_in(matcher) for matcher in agent.checked_by_hooks
    )
    if agent.tools is not None or limits_mcp:
        fields["inheritMcp"] = False
    differences = [
        *([TOOLS_LOST.saying(tools=", ".join(lost))] if lost else []),
        *([RENAMED.saying(name=name)] if name != agent.name else []),
        *([IGNORED_FIELDS.saying(fields=", ".join(agent.ignored_fields))] if agent.ignored_fields else []),
    ]
    return agy.generated(fields, agy.trimmed(fill(agent.prompt, variables))), with_differences(differences)


def _tools(agent: Agent, available: Toolset) -> tuple[list[str], list[str]]:
    """agy's tools for the agent, and those of its own that it loses. A limit on a tool costs the whole tool."""
    barred = {_SAME_AS.get(name, name) for name in (tool.partition("(")[0] for tool in agent.disallowed_tools)}
    barred_names = {name for tool in barred - {"Grep"} for name in available.get(tool, ())}
    granted, lost = [], []
    for tool in available if agent.tools is None else agent.tools:
        plain = _SAME_AS.get(tool, tool).removesuffix("(*)")
        if plain in barred or "*" in barred or tool.partition("(")[0] in _OF_NO_USE:
            continue
        if plain in available and any(_matches(matcher, plain) for matcher in agent.checked_by_hooks):
            lost.append(f"{plain} checked by its hook")
        elif plain in available:
            granted += [name for name in available[plain] if name not in barred_names]
        else:
            lost.append(tool.partition("(")[0] + ("(…)" if "(" in tool else ""))
    if available["Bash"][0] in granted:
        lost = [tool for tool in lost if tool not in ("Glob", "LS", "Bash(…)")]
    return list(dict.fromkeys(granted)), list(dict.fromkeys(lost))


def _matches(matcher: str, tool: str) -> bool:
    """A regular expression is taken to match: that costs a tool, where a wrong guess would cost its check."""
    listed = listed_in(matcher)
    return not listed or tool in (_SAME_AS.get(name, name) for name in listed)
