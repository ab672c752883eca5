"""Custom prompts and agents."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from ..._base.files import is_folder
from ..._formats import frontmatter
from ..._formats.values import as_map, as_text
from ..._model.findings import MALFORMED, SHADOWED, SWITCHED_OFF, Subject
from ..._model.setup import Agent, Command, Project
from .config import Config, Layer, value_in

_MAX_AGENT_DEPTH = 8
_PROMPT_FIELDS = ("description", "argument-hint", "argument_hint")
_AGENT_FIELDS = ("name", "description", "developer_instructions", "nickname_candidates")


def read_commands(config: Config) -> list[Command]:
    commands = []
    for entry in config.reader.folder(Subject("commands", "command", "prompts", f"{config.folder}/prompts")):
        subject = Subject("commands", "command", entry.name.removesuffix(".md"), entry.path)
        if is_folder(entry):
            config.reader.report(subject, MALFORMED.saying(problem="prompts in a subfolder are not read"))
        elif entry.name.endswith(".md") and entry.name[0] != "." and (text := config.reader.text(subject)) is not None:
            document = frontmatter.parse(text)
            fields = {key.replace("_", "-"): value for key, value in document.fields.items() if key in _PROMPT_FIELDS}
            commands.append(Command(subject.name, entry.path, None, document._replace(fields=fields), "codex"))
    return commands


def read_agents(config: Config) -> list[Agent]:
    agents: dict[tuple[Project | None, str], Agent] = {}
    for layer in (config.user, *config.project_layers):
        project = layer.project
        for subject, values in _definitions(config, layer):
            agent = _agent(config, subject, project, values)
            if agent and (winner := agents.setdefault((project, agent.name), agent)) is not agent:
                config.reader.report(subject, SHADOWED.saying(winner=winner.origin))
    return list(agents.values())


def _definitions(config: Config, layer: Layer) -> Iterator[tuple[Subject, dict[str, Any]]]:
    """The roles that the settings declare as `[agents.<name>]`, then the other files in the agents folder."""
    boundary = config.boundary(layer.project)
    declared: dict[str, dict[str, Any]] = {}
    for name, role in as_map(layer.values.get("agents")).items():
        if not isinstance(role, dict):
            continue
        path = config.located(as_text(role.get("config_file")).replace("\0", ""), layer.folder)
        if os.path.isfile(path):
            declared[path] = {"name": name, "description": role.get("description")}
        else:
            problem = "it has no config_file with instructions"
            config.reader.report(Subject("subagents", "agent", name, layer.path), MALFORMED.saying(problem=problem))
    for path in dict.fromkeys([*declared, *_files_below(config, f"{layer.folder}/agents", boundary)]):
        subject = Subject("subagents", "agent", os.path.basename(path).removesuffix(".toml"), path)
        if (values := config.table(subject, boundary)) is not None:
            yield subject, {**declared.get(path, {}), **values}


def _files_below(config: Config, folder: str, boundary: str, depth: int = 0) -> Iterator[str]:
    for entry in config.reader.folder(Subject("subagents", "agent", os.path.basename(folder), folder), boundary):
        if entry.is_dir(follow_symlinks=False) and depth < _MAX_AGENT_DEPTH:
            yield from _files_below(config, entry.path, boundary, depth + 1)
        elif entry.name.endswith(".toml") and not entry.name.startswith("._"):
            yield entry.path


def _agent(config: Config, subject: Subject, project: Project | None, values: dict[str, Any]) -> Agent | None:
    name, description, prompt = (as_text(values.get(key)).strip() for key in _AGENT_FIELDS[:3])
    if not (name and description and prompt):
        config.reader.report(subject, MALFORMED.saying(problem="it needs name, description and developer_instructions"))
        return None
    if not config.has_feature(project, "multi_agent"):
        config.reader.report(subject, SWITCHED_OFF.saying(setting="features.multi_agent"))
        return None
    # An agent's file is one more layer of settings.
    layers = [*config.layers(project), Layer("agent", subject.source, project, values)]
    barred = []
    if value_in(layers, "sandbox_mode") == "read-only" or value_in(layers, "default_permissions") == ":read-only":
        # Only Codex's sandbox kept its shell from writing.
        barred += ["Edit", "Write", "Bash"]
    if value_in(layers, "features", "shell_tool") is False:
        barred.append("Bash")
    if value_in(layers, "web_search") == "disabled":
        barred += ["WebSearch", "WebFetch"]
    if any(map(_is_limited, as_map(values.get("mcp_servers")).values())):
        barred.append("mcp__*")
    ignored = [key for key in values if key not in _AGENT_FIELDS]
    return Agent(name, subject.source, project, description, prompt, None, barred, ignored)


def _is_limited(server: Any) -> bool:
    return as_map(server).get("enabled") is False or bool({"enabled_tools", "disabled_tools"} & as_map(server).keys())
