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
        refusals = {it.origin: destination.refusal(destination.has("subagents", it.origin)) for it in agents}
        yield from (Finding(_subject(it), refusal) for it in agents if (refusal := refusals[it.origin]))
        allowed = [agent for agent in agents if not refusals[agent.origin]]
        for agent, file, reason in agent_files(context, allowed, f"{destination.folder}/agents", {}):
            # agy also takes an agent as a folder of that name.
            yield destination.converted(
                Finding(_subject(agent), reason, file.path, agent.prompt),
                agent.tool,
                [file],
                file.path.removesuffix(".md"),
            )


def _subject(agent: Agent) -> Subject:
    return Subject("subagents", "agent", agent.name, agent.origin)
