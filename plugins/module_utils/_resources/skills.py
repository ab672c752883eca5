"""Skills stay where they are: one manifest entry points agy at the folder."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from .._files import is_within
from .._findings import ADAPTED, RENAMED, Finding, Reason, Subject, with_differences
from .._reconcile.artifacts import Artifact, Item, Link, member
from .._reconcile.decide import ALREADY_THERE, EXISTS
from .._secrets import is_credential_file
from .._sources.model import Skill, SkillFolder
from .context import Context, Wishes
from .place import Place
from .skill_names import skill_names
from .skill_text import ignored_fields, lost_limits, not_among, skill_files, works_as_it_is

REPAIRED = Reason(
    "skill_repaired",
    ADAPTED,
    "agy would drop or misread its SKILL.md, so it gets a repaired copy. Edits arrive on the next run.",
)
STRAY_LINKS = Reason("stray_links", ADAPTED, "It goes without {names}: a link to credentials, or out of its project.")


def wishes(context: Context) -> Wishes:
    for folder in context.setup.skill_folders:
        place = Place(context, folder.project)
        if place.refusal:
            yield from (
                place.refused(_subject(skill), folder.path if place.has("skills", folder.path) else "")
                for skill in folder.skills
            )
        else:
            yield from _of_folder(context, place, folder)


def _subject(skill: Skill) -> Subject:
    return Subject("skills", "skill", skill.name, f"{skill.path}/SKILL.md")


def _of_folder(context: Context, place: Place, folder: SkillFolder) -> Iterator[Item | Finding]:
    manifest = f"{place.folder}/skills.json"
    linked, excluded = [], set(folder.passed_over)
    for skill in folder.skills:
        yield from lost_limits(_subject(skill), skill.document)
        name = context.once(skill_names)[folder.project, skill.path]
        target = f"{place.folder}/skills/{name}"
        needs_repair = name != os.path.basename(skill.path) or not works_as_it_is(skill.document, name)
        if needs_repair and folder.project and folder.is_from_codex:
            # Codex reads a project's .agents/skills, and would have the skill twice.
            item = _repaired(context, place, skill, f"{place.folder}/migrated-skills/{name}")
            listing = member(manifest, ("entries",), {"path": place.reference(item.folder, folder.project.path)})
            yield replace(item, artifacts=[*item.artifacts, listing])
        elif needs_repair:
            yield _repaired(context, place, skill, target)
        elif os.path.lexists(target) and target not in context.ledger.folders:
            yield Finding(
                _subject(skill), ALREADY_THERE if _is_same(skill, target) else EXISTS.saying(place=target), target
            )
        else:
            linked.append(Finding(_subject(skill), with_differences(ignored_fields(skill.document)), manifest))
            continue
        excluded.add(os.path.basename(skill.path))
    if linked:
        path = place.reference(folder.path, folder.project.path if folder.project else "")
        entry = {"path": path, "exclude": sorted(excluded)} if excluded else {"path": path}
        yield Item(place.claim("skills", folder.path), linked, [member(manifest, ("entries",), entry)])


def _is_same(skill: Skill, target: str) -> bool:
    with suppress(OSError):
        return filecmp.cmp(f"{skill.path}/SKILL.md", f"{target}/SKILL.md", shallow=False)
    return False


def _leads_astray(link: str, skill: Skill, place: Place) -> bool:
    real = os.path.realpath(link)
    if is_within(real, os.path.realpath(skill.path)):
        return False
    repository = place.project.repository if place.project else "/"
    return is_credential_file(real) or not is_within(real, repository) or "/.git/" in f"{real}/"


def _repaired(context: Context, place: Place, skill: Skill, target: str) -> Item:
    name = os.path.basename(target)
    own_folder = place.reference(skill.path, place.project.path if place.project else "")
    files, differences = skill_files(
        target, name, skill.document, {"CLAUDE_SKILL_DIR": own_folder, "CLAUDE_PROJECT_DIR": "."}
    )
    entries = context.setup.log.folder(_subject(skill)._replace(source=skill.path))
    left_out = [entry.name for entry in entries if entry.is_symlink() and _leads_astray(entry.path, skill, place)]
    others = not_among(files, sorted({entry.name for entry in entries}.difference(left_out)))
    links: list[Artifact] = [Link(f"{target}/{it}", place.reference(f"{skill.path}/{it}", target)) for it in others]
    differences += [STRAY_LINKS.saying(names=", ".join(left_out[:5]))] if left_out else []
    reason = with_differences([REPAIRED, *([RENAMED.saying(name=name)] if name != skill.name else []), *differences])
    return place.converted(Finding(_subject(skill), reason, f"{target}/SKILL.md"), [*links, *files], target)
