"""Skills and commands both become skills, so they are named and placed together, whichever of them a run moves."""

from __future__ import annotations

import os
from dataclasses import replace

from ..._convert.skill import name_skills, works_as_it_is
from ..._model.artifacts import Item, member
from ..._model.findings import ADAPTED, Reason
from ..._model.setup import Command, Plugin, Project, Skill, SkillFolder
from .context import Context
from .destination import Destination, by_project
from .server_names import plugin_folders

SHOWN_EVERYWHERE = Reason(
    "shown_everywhere", ADAPTED, "It is off in {projects}. agy has no such switch, so it is offered there too."
)

_USUAL = "skills"
_APART = "migrated-skills"


def lost_switches(item: Skill | Command) -> list[Reason]:
    return [SHOWN_EVERYWHERE.saying(projects=", ".join(item.off_in))] if item.off_in else []


def skill_names(context: Context) -> dict[tuple[Project | None, str], str]:
    """The name of each skill outside plugins, by its project and folder."""
    names = {}
    for project, folders in by_project(context.setup.skill_folders).items():
        skills = [skill for folder in folders for skill in folder.skills]
        names.update({(project, skill.path): name for skill, name in zip(skills, name_skills(skills, ())[0])})
    return names


def repaired_folder(context: Context, folder: SkillFolder, skill: Skill) -> str | None:
    """Where the repaired copy of a skill goes. None for one that agy loads where it is."""
    name = context.once(skill_names)[folder.project, skill.path]
    if name == os.path.basename(skill.path) and works_as_it_is(skill.document, name):
        return None
    is_shared = bool(folder.project and folder.shares_agys_folder)
    return generated_folder(context, Destination(context, folder.project), name, is_shared=is_shared)


def plugin_folder(context: Context, plugin: Plugin) -> str:
    name = context.once(plugin_folders)[plugin.project, plugin.id]
    return f"{Destination(context, plugin.project).folder}/plugins/{name}"


def plugin_skills(context: Context, plugin: Plugin) -> list[tuple[Skill, str]]:
    """Each with the folder that it goes to."""
    names = name_skills(plugin.skills, ())[0]
    return [(skill, f"{plugin_folder(context, plugin)}/{_USUAL}/{name}") for skill, name in zip(plugin.skills, names)]


def generated_folder(context: Context, destination: Destination, name: str, *, is_shared: bool = False) -> str:
    """Where a skill of our making goes. Never into a folder that the source tool reads: it would have it twice."""
    is_apart = is_shared or context.once(_is_the_sources, f"{destination.folder}/{_USUAL}")
    return f"{destination.folder}/{_APART if is_apart else _USUAL}/{name}"


def _is_the_sources(context: Context, folder: str) -> bool:
    return context.setup.real_path(folder) in context.once(_read_only)


def _read_only(context: Context) -> set[str]:
    return set(context.setup.read_only_paths)


def listed(destination: Destination, item: Item) -> Item:
    """The item of a generated skill, with the manifest entry that agy needs if it is not in the usual folder."""
    if not os.path.dirname(item.folder).endswith(_APART):
        return item
    path = destination.reference(item.folder, destination.project.path if destination.project else "")
    return replace(
        item, artifacts=[*item.artifacts, member(f"{destination.folder}/skills.json", ("entries",), {"path": path})]
    )
