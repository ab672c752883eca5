"""Agents, with the tool names of the host's agy."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from ..._agy.tools import Toolset, toolset
from ..._agy.versions import EITHER_NAMES, NEW_NAMES, OLD_NAMES, features
from ..._convert.agent import convert, name_agents
from ..._model.artifacts import File
from ..._model.findings import Reason
from ..._model.setup import Agent, Project
from .agy_version import agy_version
from .context import Context
from .skill_names import plugin_skills, repaired_folder


def agent_files(
    context: Context, agents: Sequence[Agent], folder: str, variables: Mapping[str, str]
) -> Iterator[tuple[Agent, File, Reason]]:
    """Where the version is in doubt, an agent that is there keeps the names that it has."""
    for agent, name in zip(agents, name_agents(agents)):
        known = context.once(_skill_folders, agent.project) if agent.skills else {}
        skills = {skill: known[skill] for skill in agent.skills if skill in known}
        converted = (convert(agent, name, tools, variables, skills) for tools in context.once(_possible_toolsets))
        choices = [(agent, File(f"{folder}/{name}.md", content), reason) for content, reason in converted]
        yield next((choice for choice in choices if context.history.wrote_exactly(choice[1])), choices[0])


def _skill_folders(context: Context, project: Project | None) -> dict[str, str]:
    """Where agy finds each skill that an agent there can name. A repository's own are relative to it."""
    found = {}
    for plugin in (it for it in context.setup.plugins if it.project in (None, project)):
        for skill, folder in plugin_skills(context, plugin):
            found[skill.name] = found[f"{plugin.name}:{skill.name}"] = folder
    for each in (it for it in reversed(context.setup.skill_folders) if it.project in (None, project)):
        for skill in each.skills:
            found[skill.name] = found[os.path.basename(skill.path)] = (
                repaired_folder(context, each, skill) or skill.path
            )
    inside = f"{project.path}/" if project else ""
    return {name: path.removeprefix(inside) for name, path in found.items()}


def _possible_toolsets(context: Context) -> list[Toolset]:
    """The best guess first: for an agy that does not answer, what works on all; for one yet to come, the newest."""
    version, is_installed = context.once(agy_version)
    if version:
        return [toolset(features(version).tool_names)]
    return list(
        map(toolset, dict.fromkeys((EITHER_NAMES if is_installed else NEW_NAMES, NEW_NAMES, EITHER_NAMES, OLD_NAMES)))
    )
