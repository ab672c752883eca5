"""The user's and each project's skills, commands and agents: which are on, and which of two wins a name."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..._base.files import is_folder, is_within
from ..._formats.frontmatter import Document
from ..._model.findings import NO_COUNTERPART, SHADOWED, SWITCHED_OFF, Reason, Subject
from ..._model.setup import Agent, Command, Project, Skill, SkillFolder
from ..prompts import PromptReader, for_the_user_only
from .config import Config, merged_map
from .managed import PLUGINS_ONLY, is_left_to_plugins
from .plugin_layout import MANIFEST, plugin_in_skills_folder

_OFF = SWITCHED_OFF.saying(setting="skillOverrides")
_PLUGINS_ONLY = SWITCHED_OFF.saying(setting=PLUGINS_ONLY)


def _is_locked_out(config: Config, kind: str, path: str) -> bool:
    return is_left_to_plugins(config, kind) and not is_within(path, config.managed_folder)


def _prompts(config: Config, project: Project | None) -> PromptReader:
    return PromptReader(config.reader, project, config.boundary(project))


def _projects_without(config: Config, project: Project | None) -> dict[str, list[str]]:
    """For each name of the user's scope, the projects that switch it off."""
    found: dict[str, list[str]] = {}
    for other in () if project else config.projects:
        for name, value in merged_map(config.layers(other), "skillOverrides").items():
            if value == "off":
                found.setdefault(name, []).append(other.path)
    return found


def read_skill_folders(config: Config) -> list[SkillFolder]:
    folders = []
    users_own: dict[str, str] = {}
    for path, project in config.scopes("skills"):
        entries = _prompts(config, project).entries(path)
        skills = list(_active_skills(config, project, entries, users_own)) if entries else []
        if project is None:
            users_own.update({os.path.basename(skill.path): skill.path for skill in skills})
        loaded = {skill.path for skill in skills}
        passed_over = [it.name for it in entries if it.path not in loaded and (is_folder(it) or it.is_symlink())]
        if skills:
            folders.append(SkillFolder(path, project, skills, passed_over))
    return folders


def _active_skills(
    config: Config, project: Project | None, entries: list[os.DirEntry[str]], users_own: Mapping[str, str]
) -> Iterator[Skill]:
    """Switches and clashes go by a skill's folder, whatever its `name` says."""
    overrides = merged_map(config.layers(project), "skillOverrides")
    off_in = _projects_without(config, project)
    by_real_path: dict[str, str] = {}
    for entry in entries:
        skill = _skill_at(config, project, entry)
        if skill is None:
            continue
        subject = Subject("skills", "skill", entry.name, entry.path)
        if reason := _switched_off(config, project, entry, overrides):
            config.reader.report(subject, reason)
            continue
        winner = users_own.get(entry.name) or by_real_path.setdefault(config.reader.real_path(entry.path), entry.path)
        if winner == entry.path:
            document = _overridden(skill.document, overrides.get(entry.name))
            yield skill._replace(document=document, off_in=off_in.get(entry.name, ()))
        else:
            config.reader.report(subject, SHADOWED.saying(winner=winner))


def _skill_at(config: Config, project: Project | None, entry: os.DirEntry[str]) -> Skill | None:
    if entry.name == "synced" and project is None:
        config.reader.report(Subject("skills", "synced skills", entry.name, entry.path), NO_COUNTERPART)
        return None
    is_only_a_plugin = os.path.isfile(f"{entry.path}/{MANIFEST}") and not os.path.lexists(f"{entry.path}/SKILL.md")
    return None if is_only_a_plugin else _prompts(config, project).skill_at(entry)


def _switched_off(
    config: Config, project: Project | None, entry: os.DirEntry[str], overrides: Mapping[str, Any]
) -> Reason | None:
    if _is_locked_out(config, "skills", entry.path):
        return _PLUGINS_ONLY
    if overrides.get(entry.name) == "off":
        return _OFF
    if os.path.isfile(f"{entry.path}/{MANIFEST}") and (plugin := plugin_in_skills_folder(config, entry.path, project)):
        plugin_id, _manifest = plugin
        if merged_map(config.layers(project), "enabledPlugins").get(plugin_id) is False:
            return SWITCHED_OFF.saying(setting="enabledPlugins")
    return None


def _overridden(document: Document, override: Any) -> Document:
    return for_the_user_only(document) if override == "user-invocable-only" else document


def read_commands(config: Config, skill_folders: Iterable[SkillFolder]) -> list[Command]:
    """A skill beats a command of its folder's name, and the user's beats a project's."""
    taken = {
        (folder.project, os.path.basename(skill.path)): skill.path
        for folder in skill_folders
        for skill in folder.skills
    }
    commands = []
    for path, project in config.scopes("commands"):
        found = _prompts(config, project).commands(path)
        overrides = merged_map(config.layers(project), "skillOverrides") if found else {}
        off_in = _projects_without(config, project) if found else {}
        for command in found:
            subject = Subject("commands", "command", command.name, command.origin)
            # Unlike skills, even the administrator's.
            if is_left_to_plugins(config, "skills"):
                config.reader.report(subject, _PLUGINS_ONLY)
            elif overrides.get(command.name) == "off":
                config.reader.report(subject, _OFF)
            elif winner := taken.get((None, command.name)) or taken.get((project, command.name)):
                config.reader.report(subject, SHADOWED.saying(winner=winner))
            else:
                taken[project, command.name] = command.origin
                document = _overridden(command.document, overrides.get(command.name))
                commands.append(command._replace(document=document, off_in=off_in.get(command.name, ())))
    return commands


def read_agents(config: Config) -> list[Agent]:
    """The administrator's beats any other of its name."""
    agents: list[Agent] = []
    managed: dict[str, str] = {}
    for path, project in config.scopes("agents"):
        for agent in _prompts(config, project).agents([path]):
            subject = Subject("subagents", "agent", agent.name, agent.origin)
            if _is_locked_out(config, "agents", path):
                config.reader.report(subject, _PLUGINS_ONLY)
            elif agent.name in managed:
                config.reader.report(subject, SHADOWED.saying(winner=managed[agent.name]))
            else:
                agents.append(agent)
        if is_within(path, config.managed_folder):
            managed = {agent.name: agent.origin for agent in agents}
    return agents
