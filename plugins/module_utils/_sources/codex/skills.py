"""Skills. Codex finds them at any depth and agy only one level down, so each folder of skills is named by itself."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator

from ..._base.files import is_folder
from ..._formats.values import as_flag, as_list, as_map, as_text
from ..._formats.yaml_reader import Reader
from ..._formats.yaml_scalars import YamlError
from ..._model.artifacts import MARKER
from ..._model.findings import CONFLICT, MALFORMED, MIGRATED, SHADOWED, SWITCHED_OFF, UNSUPPORTED, Reason, Subject
from ..._model.setup import Project, Skill, SkillFolder
from ..prompts import PromptReader
from .config import Config

READ_IN_PLACE = Reason("read_in_place", MIGRATED, "agy reads it where it is. Nothing to do.")
LOADED_ANYWAY = Reason(
    "loaded_anyway", CONFLICT, "Codex {limit}, but agy reads that place itself and may load it. Move it out of there."
)
NO_FOLDER = Reason(
    "skill_without_folder", UNSUPPORTED, "agy needs each skill in a folder of its own. Move it into one."
)

# As far below a skills folder as Codex looks.
MAX_DEPTH = 6
_SHARED_FOLDER = ".agents/skills"


class SkillReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = config.reader
        self._seen: dict[tuple[Project | None, str], str] = {}
        # Only the user's own settings switch skills, and the last word on a skill counts.
        self._switches: dict[tuple[str, str], tuple[int, bool]] = {}
        for position, entry in enumerate(map(as_map, as_list(config.value(None, "skills", "config")))):
            path = as_text(entry.get("path")).replace("\0", "")
            real = os.path.realpath(config.located(path, config.folder))
            key = ("path", real) if path else ("name", as_text(entry.get("name")).strip())
            self._switches[key] = (position, entry.get("enabled") is not False)

    def folders(self) -> list[SkillFolder]:
        config = self._config
        roots = [
            (f"{config.home}/{_SHARED_FOLDER}", None),
            *((f"{project.path}/{_SHARED_FOLDER}", project) for project in config.folders_in_use),
            *config.scopes("skills"),
            (f"{config.managed_folder}/skills", None),
        ]
        return [folder for root, project in roots for folder in self._folders_below(root, project)]

    def _folders_below(self, root: str, project: Project | None) -> Iterator[SkillFolder]:
        prompts = PromptReader(self._reader, project, self._config.boundary(project))
        by_folder = defaultdict(list)
        for skill in self.found(prompts, root, project):
            subject = prompts.subject("skills", "skill", skill.name, f"{skill.path}/SKILL.md")
            folder = os.path.dirname(skill.path)
            is_read_by_agy = folder == root and root.endswith(_SHARED_FOLDER)
            limited = self.limited(skill, subject, self._config.boundary(project))
            if skill.path == root:
                self._reader.report(subject, NO_FOLDER)
            elif limited is None:
                off = SWITCHED_OFF.saying(setting="skills.config")
                self._reader.report(subject, LOADED_ANYWAY.saying(limit="has it off") if is_read_by_agy else off)
            elif is_read_by_agy and project:
                on_request = LOADED_ANYWAY.saying(limit="runs it only on request")
                self._reader.report(subject, READ_IN_PLACE if limited is skill else on_request)
            else:
                by_folder[folder].append(limited)
        for folder, skills in by_folder.items():
            loaded = {skill.path for skill in skills}
            others = [it.name for it in prompts.entries(folder) if it.path not in loaded and is_folder(it)]
            yield SkillFolder(folder, project, skills, others, shares_agys_folder=True)

    def found(self, prompts: PromptReader, path: str, project: Project | None, depth: int = 0) -> Iterator[Skill]:
        """The skills that Codex loads at or below a folder, on or off. Those that we generated are not its own."""
        subject = prompts.subject("skills", "skill", os.path.basename(path), f"{path}/SKILL.md")
        entries = prompts.entries(path)
        has_skill = any(entry.name == "SKILL.md" for entry in entries)
        identity = (project, self._reader.real_path(path))
        if entries and self._seen.setdefault(identity, path) != path:
            if has_skill:
                self._reader.report(subject, SHADOWED.saying(winner=self._seen[identity]))
            return
        skill = prompts.skill(path) if has_skill else None
        if skill and MARKER in skill.document.body:
            return
        if skill and (problem := _problem(skill)):
            self._reader.report(subject, MALFORMED.saying(problem=problem))
        elif skill:
            yield skill
        for entry in entries if depth < MAX_DEPTH else ():
            is_broken_link = depth == 0 and entry.is_symlink() and not os.path.exists(entry.path)
            if not entry.name.startswith(".") and (is_folder(entry) or is_broken_link):
                yield from self.found(prompts, entry.path, project, depth + 1)

    def limited(self, skill: Skill, subject: Subject, boundary: str) -> Skill | None:
        """None for a skill that is off. One that only the user may start says so in its frontmatter."""
        keys = (("name", subject.name), ("path", self._reader.real_path(subject.source)))
        _, is_on = max(self._switches.get(key, (-1, True)) for key in keys)
        if not is_on:
            return None
        document = skill.document
        policy = self._reader.text(subject._replace(source=f"{skill.path}/agents/openai.yaml"), boundary) or ""
        if not _is_on_request_only(policy) or as_flag(document.fields.get("disable-model-invocation")):
            return skill
        fields = {**document.fields, "disable-model-invocation": True}
        return skill._replace(document=document._replace(fields=fields, state="loose"))


def _problem(skill: Skill) -> str | None:
    if os.path.islink(f"{skill.path}/SKILL.md"):
        return "its SKILL.md is a link, and Codex follows only links to folders"
    return None if as_text(skill.document.fields.get("description")).strip() else "it has no description"


def _is_on_request_only(policy: str) -> bool:
    switch = "allow_implicit_invocation"
    if switch not in policy:
        return False
    try:
        fields = Reader(policy.removeprefix("---\n").rstrip("\n") + "\n").read()
    except YamlError:
        # Our reader knows less YAML than Codex's, and a limit must not be lost to that.
        return True
    return as_flag(as_map(as_map(fields).get("policy")).get(switch)) is False
