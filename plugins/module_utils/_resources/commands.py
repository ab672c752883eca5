"""Commands become skills, which agy also offers as slash commands."""

from __future__ import annotations

from .._convert.skill import command_files, lost_limits, name_skills
from .._model.findings import Finding, Subject
from .common.context import Context, Translation
from .common.destination import Destination, by_project
from .common.skill_names import generated_folder, listed, lost_switches


def translate(context: Context) -> Translation:
    skill_folders = by_project(context.setup.skill_folders)
    for project, commands in by_project(context.setup.commands).items():
        destination = Destination(context, project)
        skills = [skill for folder in skill_folders[project] for skill in folder.skills]
        for command, name in zip(commands, name_skills(skills, commands)[1]):
            subject = Subject("commands", "command", command.name, command.origin)
            if refusal := destination.refusal(destination.has("commands", command.origin)):
                yield Finding(subject, refusal)
                continue
            folder = generated_folder(context, destination, name)
            files, reason = command_files(command, folder, name, {"CLAUDE_PROJECT_DIR": "."})
            finding = Finding(subject, reason, f"{folder}/SKILL.md", command.document.body)
            finding = finding.differing(*lost_switches(command))
            yield listed(destination, destination.converted(finding, command.tool, files, folder))
            yield from lost_limits(subject, command.document)
