"""Agents get a model and a tool list that agy accepts, and never a tool that they lacked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._agy import markdown as agy
from .._agy.names import distinct_slugs, unreserved
from .._agy.tools import ON_REQUEST, Toolset
from .._model.findings import ADAPTED, IGNORED_FIELDS, RENAMED, Reason, with_differences
from .._model.setup import Agent
from .._runtime.rules.names import listed_in
from .variables import fill

TOOLS_LOST = Reason("tools_left_out", ADAPTED, "It goes without {tools}: agy has nothing that grants just that.")
SKILLS_LOST = Reason(
    "agent_skills_missing", ADAPTED, "It goes without the skills {names}, which were not found. Fix its skills field."
)
_SAME_AS = {
    "MultiEdit": "Edit",
    "Task": "Agent",
    **dict.fromkeys(("TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"), "TodoWrite"),
}
# The shell does all that these do.
_PART_OF_THE_SHELL = ("Grep", "Glob", "LS", "Bash(…)", "BashOutput", "KillBash", "KillShell", "TaskOutput", "TaskStop")


def name_agents(agents: Sequence[Agent]) -> list[str]:
    return distinct_slugs([unreserved(agent.name) for agent in agents], "agent")


def convert(
    agent: Agent, name: str, available: Toolset, variables: Mapping[str, str], skills: Mapping[str, str]
) -> tuple[bytes, Reason]:
    """`skills` has the folder of each of its skills that exists."""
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
    prompt = agy.trimmed(fill(agent.prompt, variables))
    if skills:
        fields["skills"] = list(skills.values())
        # Claude Code puts their whole text in the prompt. Nothing shows that agy does.
        files = ", ".join(f"`{folder}/SKILL.md`" for folder in skills.values())
        prompt = f"Before you start, read these skills: {files}.\n\n{prompt}"
    missing = [skill for skill in agent.skills if skill not in skills]
    differences = [
        *([TOOLS_LOST.saying(tools=", ".join(lost))] if lost else []),
        *([SKILLS_LOST.saying(names=", ".join(missing))] if missing else []),
        *([RENAMED.saying(name=name)] if name != agent.name else []),
        *([IGNORED_FIELDS.saying(fields=", ".join(agent.ignored_fields))] if agent.ignored_fields else []),
    ]
    return agy.generated(fields, prompt), with_differences(differences)


def _tools(agent: Agent, available: Toolset) -> tuple[list[str], list[str]]:
    """agy's tools for the agent, and those of its own that it loses. A limit on a tool costs the whole tool."""
    barred = {_SAME_AS.get(name, name) for name in (tool.partition("(")[0] for tool in agent.disallowed_tools)}
    barred_names = {name for tool in barred for name in available.get(tool, ())}
    granted, lost = [], []
    for tool in [it for it in available if it not in ON_REQUEST] if agent.tools is None else agent.tools:
        plain = _SAME_AS.get(tool, tool).removesuffix("(*)")
        if plain in barred or "*" in barred:
            continue
        if plain in available and any(_matches(matcher, plain) for matcher in agent.checked_by_hooks):
            lost.append(f"{plain} checked by its hook")
        elif plain in available:
            granted += [name for name in available[plain] if name not in barred_names]
        else:
            lost.append(tool.partition("(")[0] + ("(…)" if "(" in tool else ""))
    if "Grep" in lost and "Read" not in barred and not any(_matches(it, "Read") for it in agent.checked_by_hooks):
        # It showed what is in files, so reading them is no new access. The shell would be.
        granted += available["Read"]
    if available["Bash"][0] in granted:
        lost = [tool for tool in lost if tool not in _PART_OF_THE_SHELL]
    return list(dict.fromkeys(granted)), list(dict.fromkeys(lost))


def _matches(matcher: str, tool: str) -> bool:
    """A regular expression is taken to match: that costs a tool, where a wrong guess would cost its check."""
    listed = listed_in(matcher)
    return not listed or tool in (_SAME_AS.get(name, name) for name in listed)
