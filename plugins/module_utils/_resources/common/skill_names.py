"""Skills and commands both become skills, so they are named together, whichever of them a run moves."""

from __future__ import annotations

from ..._convert.skill import name_skills
from ..._model.setup import Project
from .context import Context
from .destination import by_project


def skill_names(context: Context) -> dict[tuple[Project | None, str], str]:
    """The name of each skill outside plugins, by its project and folder."""
    names = {}
    for project, folders in by_project(context.setup.skill_folders).items():
        skills = [skill for folder in folders for skill in folder.skills]
        names.update({(project, skill.path): name for skill, name in zip(skills, name_skills(skills, ())[0])})
    return names
