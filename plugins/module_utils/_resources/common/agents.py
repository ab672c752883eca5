"""Agents, with the tool names of the host's agy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..._agy.tools import Toolset, toolset
from ..._agy.versions import EITHER_NAMES, NEW_NAMES, OLD_NAMES, features
from ..._convert.agent import convert, name_agents
from ..._model.artifacts import File
from ..._model.findings import Reason
from ..._model.setup import Agent
from .agy_version import agy_version
from .context import Context


def agent_files(
    context: Context, agents: Sequence[Agent], folder: str, variables: Mapping[str, str]
) -> Iterator[tuple[Agent, File, Reason]]:
    """Where the version is in doubt, an agent that is there keeps the names that it has."""
    for agent, name in zip(agents, name_agents(agents)):
        converted = (convert(agent, name, tools, variables) for tools in context.once(_possible_toolsets))
        choices = [(agent, File(f"{folder}/{name}.md", content), reason) for content, reason in converted]
        yield next((choice for choice in choices if context.history.wrote_exactly(choice[1])), choices[0])


def _possible_toolsets(context: Context) -> list[Toolset]:
    """The best guess first: for an agy that does not answer, what works on all; for one yet to come, the newest."""
    version, is_installed = context.once(agy_version)
    if version:
        return [toolset(features(version).tool_names)]
    return list(
        map(toolset, dict.fromkeys((EITHER_NAMES if is_installed else NEW_NAMES, NEW_NAMES, EITHER_NAMES, OLD_NAMES)))
    )
