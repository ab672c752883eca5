"""Agents become agy's subagents."""

from __future__ import annotations

from .._model.findings import Finding, Subject
from .._model.setup import Agent
from .common.agents import agent_files
from .common.context import Context, Translation
from .common.destination import Destination, by_project


def translate(context: Context) -> Translation:
    for project, agents in by_project(context.setup.agents).items():
        destination = Destination(context, project)
        if destination.refusal:
            yield from (destination.refused(_subject(agent)) for agent in agents)
            continue
        for agent, file, reason in agent_files(context, agents, f"{destination.folder}/agents", {}):
            # agy also takes an agent as a folder of that name.
            yield destination.converted(
                Finding(_subject(agent), reason, file.path), agent.tool, [file], file.path.removesuffix(".md")
            )


def _subject(agent: Agent) -> Subject:
    return Subject("subagents", "agent", agent.name, agent.origin)
