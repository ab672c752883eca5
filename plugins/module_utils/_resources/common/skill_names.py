"""Skills and commands both become skills, so they are named and placed together, whichever of them a run moves."""

from __future__ import annotations

import os
from dataclasses import replace

from ..._convert.skill import name_skills, works_as_it_is
from ..._model.artifacts import Item, member
from ..._model.findings import ADAPTED, Reason
from ..._model.setup import Command, Project, Skill
from .context import Context
from .destination import Destination, by_project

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


def needs_repair(skill: Skill, name: str) -> bool:
    return name != os.path.basename(skill.path) or not works_as_it_is(skill.document, name)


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
