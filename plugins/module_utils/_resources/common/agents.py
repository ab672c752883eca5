"""Agents, with the tool names of the host's agy."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from ..._agy.tools import Toolset, toolset
from ..._agy.versions import EITHER_NAMES, NEW_NAMES, OLD_NAMES, features
from ..._convert.agent import convert, name_agents
from ..._convert.skill import name_skills
from ..._model.artifacts import File
from ..._model.findings import Reason
from ..._model.setup import Agent, Project
from .agy_version import agy_version
from .context import Context
from .destination import Destination
from .server_names import plugin_folders
from .skill_names import generated_folder, needs_repair, skill_names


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
        own_name = context.once(plugin_folders)[plugin.project, plugin.id]
        folder = f"{Destination(context, plugin.project).folder}/plugins/{own_name}"
        for skill, name in zip(plugin.skills, name_skills(plugin.skills, ())[0]):
            found[skill.name] = found[f"{plugin.name}:{skill.name}"] = f"{folder}/skills/{name}"
    for each in (it for it in reversed(context.setup.skill_folders) if it.project in (None, project)):
        destination = Destination(context, each.project)
        for skill in each.skills:
            name = context.once(skill_names)[each.project, skill.path]
            is_shared = bool(each.project and each.shares_agys_folder)
            path = (
                generated_folder(context, destination, name, is_shared=is_shared)
                if needs_repair(skill, name)
                else skill.path
            )
            found[skill.name] = found[os.path.basename(skill.path)] = path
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
