"""Commands become skills, which agy also offers as slash commands."""

from __future__ import annotations

from collections.abc import Mapping

from .._findings import RENAMED, Finding, Reason, Subject, with_differences
from .._reconcile.artifacts import File
from .._sources.model import Command
from .context import Context, Wishes
from .place import Place, by_project
from .skill_names import name_skills
from .skill_text import lost_limits, skill_files


def wishes(context: Context) -> Wishes:
    skill_folders = by_project(context.setup.skill_folders)
    for project, commands in by_project(context.setup.commands).items():
        place = Place(context, project)
        skills = [skill for folder in skill_folders[project] for skill in folder.skills]
        for command, name in zip(commands, name_skills(skills, commands)[1]):
            subject = Subject("commands", "command", command.name, command.origin)
            if place.refusal:
                yield place.refused(subject)
                continue
            folder = f"{place.folder}/skills/{name}"
            files, reason = convert(command, folder, name, {"CLAUDE_PROJECT_DIR": "."})
            yield place.converted(Finding(subject, reason, f"{folder}/SKILL.md"), files, folder)
            yield from lost_limits(subject, command.document)


def convert(command: Command, folder: str, name: str, variables: Mapping[str, str]) -> tuple[list[File], Reason]:
    files, differences = skill_files(folder, name, command.document, variables, command.dialect)
    return files, with_differences([*([RENAMED.saying(name=name)] if name != command.name else []), *differences])
