"""Skills stay where they are: one manifest entry points agy at the folder."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator
from contextlib import suppress

from .._base.errors import UnreadableError
from .._base.files import is_within, list_folder
from .._base.secrets import is_credential_file
from .._base.text import some
from .._convert.skill import ignored_fields, lost_limits, not_among, skill_files, with_paths_from
from .._model.artifacts import Artifact, Item, Link, member
from .._model.findings import (
    ADAPTED,
    ALREADY_THERE,
    EXISTS,
    MOVED,
    RENAMED,
    UNREADABLE,
    Finding,
    Reason,
    Subject,
    with_differences,
)
from .._model.setup import Skill, SkillFolder
from .common.context import Context, Translation
from .common.destination import Destination
from .common.skill_names import listed, lost_switches, repaired_folder

REPAIRED = Reason(
    "skill_repaired",
    ADAPTED,
    "agy would drop or misread its SKILL.md, so it gets a repaired copy. Later edits are migrated by the next run.",
    is_harmless=True,
)
STRAY_LINKS = Reason("stray_links", ADAPTED, "It goes without {names}: a link to credentials, or out of its project.")


def translate(context: Context) -> Translation:
    for folder in context.setup.skill_folders:
        destination = Destination(context, folder.project)
        # agy is pointed at the whole folder, so its skills come and go together.
        origins = (folder.path, *(_subject(skill).source for skill in folder.skills))
        if refusal := destination.refusal(any(destination.has("skills", origin) for origin in origins)):
            yield from (Finding(_subject(skill), refusal) for skill in folder.skills)
        else:
            yield from _of_folder(context, destination, folder)


def _subject(skill: Skill) -> Subject:
    return Subject("skills", "skill", skill.name, f"{skill.path}/SKILL.md")


def _of_folder(context: Context, destination: Destination, folder: SkillFolder) -> Iterator[Item | Finding]:
    manifest = f"{destination.folder}/skills.json"
    linked, excluded = [], set(folder.passed_over)
    for skill in folder.skills:
        yield from lost_limits(_subject(skill), skill.document)
        target = f"{destination.folder}/skills/{os.path.basename(skill.path)}"
        if copy := repaired_folder(context, folder, skill):
            yield listed(destination, _repaired(destination, skill, folder.tool, copy))
        elif os.path.lexists(target) and not context.history.made_folder(target):
            yield Finding(
                _subject(skill), ALREADY_THERE if _is_same(skill, target) else EXISTS.saying(place=target), target
            )
        else:
            reason = with_differences([*ignored_fields(skill.document), *lost_switches(skill)])
            linked.append(Finding(_subject(skill), reason, manifest, skill.document.body))
            continue
        excluded.add(os.path.basename(skill.path))
    if linked:
        path = destination.reference(folder.path, folder.project.path if folder.project else "")
        entry = {"path": path, "exclude": sorted(excluded)} if excluded else {"path": path}
        yield Item(
            destination.claim("skills", folder.path, folder.tool), linked, [member(manifest, ("entries",), entry)]
        )


def _is_same(skill: Skill, target: str) -> bool:
    with suppress(OSError):
        return filecmp.cmp(f"{skill.path}/SKILL.md", f"{target}/SKILL.md", shallow=False)
    return False


def _leads_astray(link: str, skill: Skill, destination: Destination) -> bool:
    real = os.path.realpath(link)
    if is_within(real, os.path.realpath(skill.path)):
        return False
    repository = destination.project.repository if destination.project else "/"
    return is_credential_file(real) or not is_within(real, repository) or "/.git/" in f"{real}/"


def _repaired(destination: Destination, skill: Skill, tool: str, target: str) -> Item:
    name = os.path.basename(target)
    own_folder = destination.reference(skill.path, destination.project.path if destination.project else "")
    document = with_paths_from(
        destination.reference(skill.path, target), skill.document, lambda it: os.path.exists(f"{skill.path}/{it}")
    )
    files, differences = skill_files(
        target, name, document, {"CLAUDE_SKILL_DIR": own_folder, "CLAUDE_PROJECT_DIR": "."}
    )
    try:
        entries = list_folder(skill.path)
    except UnreadableError as error:
        item = destination.converted(Finding(_subject(skill), MOVED), tool, files, target)
        item.hold_back(UNREADABLE.saying(problem=f"{error.path}: {error.problem}"))
        return item
    left_out = [entry.name for entry in entries if entry.is_symlink() and _leads_astray(entry.path, skill, destination)]
    others = not_among(files, sorted({entry.name for entry in entries}.difference(left_out)))
    links: list[Artifact] = [
        Link(f"{target}/{it}", destination.reference(f"{skill.path}/{it}", target)) for it in others
    ]
    differences += [STRAY_LINKS.saying(names=some(left_out, 5))] if left_out else []
    differences += lost_switches(skill)
    reason = with_differences(
        [REPAIRED, *([RENAMED.saying(name=f"/{name}")] if name != skill.name else []), *differences]
    )
    return destination.converted(
        Finding(_subject(skill), reason, f"{target}/SKILL.md", document.body), tool, [*links, *files], target
    )
