"""Skills and commands both become skills, so they are named together, whichever of them a run moves."""

from __future__ import annotations

import os
from collections.abc import Sequence

from .._agy.names import distinct_slugs
from .._sources.model import Command, Project, Skill
from .context import Context
from .place import by_project


def name_skills(skills: Sequence[Skill], commands: Sequence[Command]) -> tuple[list[str], list[str]]:
    """The names of one scope's skills and of its commands. A skill in a folder of its own name comes first."""
    order = sorted(range(len(skills)), key=lambda index: skills[index].name != os.path.basename(skills[index].path))
    named = dict(zip(order, distinct_slugs([skills[index].name for index in order], "skill")))
    command_names = distinct_slugs([command.name for command in commands], "command", named.values())
    return [named[index] for index in range(len(skills))], command_names


def skill_names(context: Context) -> dict[tuple[Project | None, str], str]:
    """The name of each skill outside plugins, by its project and folder."""
    names = {}
    for project, folders in by_project(context.setup.skill_folders).items():
        skills = [skill for folder in folders for skill in folder.skills]
        names.update({(project, skill.path): name for skill, name in zip(skills, name_skills(skills, ())[0])})
    return names
