"""Hooks. Codex runs one only while it is just as the user reviewed it, and no other is migrated."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..._formats.values import as_list, as_map, as_text
from ..._model.findings import HELD, MALFORMED, SWITCHED_OFF, UNTRUSTED, Reason, Subject
from ..._model.setup import Handler, Hooks, Project
from ..reasons import HANDLER_TYPE
from .config import Config, Layer
from .hook_trust import handler_hash, normalised, snake_case

NOT_TRUSTED = Reason(
    "hook_not_trusted", HELD, "Codex does not run it: {why}. Review it with /hooks in Codex, then run again."
)

# Keys beside the events, in config.toml and requirements.toml.
_NOT_EVENTS = ("state", "managed_dir", "windows_managed_dir")


class Declaration(NamedTuple):
    """The hooks of one file."""

    origin: str
    project: Project | None
    events: Any
    # What the keys under `hooks.state` start with. An administrator's hooks have none, and need no review.
    state_names: Sequence[str]
    resource: str = "hooks"
    prefix: str = ""
    # For a plugin, the hash of its files.
    content_hash: str | None = ""


class HookReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = config.reader
        # A repository cannot vouch for its own hooks.
        self._states = as_map(as_map(config.user.values.get("hooks")).get("state"))

    def read(self) -> list[Hooks]:
        config = self._config
        found = [hooks for layer in (config.requirements, *config.global_layers) for hooks in self._of(layer, None)]
        for project in config.projects:
            found += self._of(config.own_layer(self._in_main_checkout(project)), project)
        return found

    def _in_main_checkout(self, project: Project) -> Project:
        """A linked worktree runs the hooks of the checkout that it belongs to."""
        main = self._config.repositories.at(project.repository).main_checkout if project.repository else ""
        if not (main and project.trusted and os.path.isdir(f"{main}/.git")):
            return project
        return Project(main + project.path.removeprefix(project.repository), project.trusted, main)

    def _of(self, layer: Layer, project: Project | None) -> Iterator[Hooks]:
        config = self._config
        files = {f"codex-{layer.name}-config": (layer.path, layer.values.get("hooks"))}
        if layer.name in ("system", "user", "project"):
            subject = Subject("hooks", "hook", "hooks.json", f"{layer.folder}/hooks.json", guardrail=True)
            files[f"codex-{layer.name}"] = (subject.source, self.events_in(subject, config.boundary(layer.project)))
        for name, (path, events) in files.items():
            # Codex resolves the links in CODEX_HOME, but not those in ~/.codex.
            through_links = config.options.home_as_given + path.removeprefix(config.home)
            real = f"{self._reader.real_path(layer.folder)}/{os.path.basename(path)}"
            state_names = {"user": [path, real, through_links], "project": [path]}.get(layer.name, [])
            if handlers := list(self.handlers(Declaration(path, project, events, state_names))):
                yield Hooks(name, path, project, handlers, self.settings(project))

    def settings(self, project: Project | None, off_in: Sequence[str] = ()) -> dict[str, Any]:
        config = self._config.unscoped
        without = [] if project else [it.path for it in config.projects if _switch_that_stops(config, it, False)]
        return {"dialect": "codex", "not_in": sorted({*off_in, *without})}

    def events_in(self, subject: Subject, boundary: str) -> Any:
        values = self._reader.json(subject, boundary) or {}
        if values.keys() - {"description", "hooks"}:
            self._reader.report(subject, MALFORMED.saying(problem="it has other keys than hooks and description"))
            return None
        return values.get("hooks")

    def handlers(self, declared: Declaration) -> Iterator[Handler]:
        """A handler is named by its place, since its command line may hold a secret."""
        if declared.events and not isinstance(declared.events, dict):
            subject = Subject(declared.resource, "hook", f"{declared.prefix}hooks", declared.origin, guardrail=True)
            self._reader.unreadable(subject, "hooks is not a table")
        for event, groups in as_map(declared.events).items():
            listed = [
                (f"{snake_case(event)}:{group_index}:{index}", group.get("matcher"), as_map(raw))
                for group_index, group in enumerate(map(as_map, [] if event in _NOT_EVENTS else as_list(groups)))
                for index, raw in enumerate(as_list(group.get("hooks", [None])))
            ]
            for number, (place, given_matcher, raw) in enumerate(listed, 1):
                matcher, fields = normalised(event, given_matcher, raw)
                handler = Handler(f"{declared.prefix}{event} #{number}", event, _for_the_dispatcher(matcher, fields))
                subject = handler.subject(declared.resource, declared.origin)
                if reason := _refusal(raw):
                    self._reader.report(subject, reason)
                elif reason := self._why_idle(declared, place, handler_hash(event, matcher, fields)):
                    self._reader.report(subject._replace(guardrail=False), reason)
                else:
                    yield handler

    def _why_idle(self, declared: Declaration, place: str, current_hash: str) -> Reason | None:
        if declared.project and not declared.project.trusted:
            return UNTRUSTED.saying(project=declared.project.path)
        if switch := _switch_that_stops(self._config, declared.project, not declared.state_names):
            return SWITCHED_OFF.saying(setting=switch)
        if not declared.state_names:
            return None
        states = [as_map(self._states.get(f"{name}:{place}")) for name in declared.state_names]
        if any(state.get("enabled") is False for state in states):
            return SWITCHED_OFF.saying(setting="hooks.state")
        if declared.content_hash is None:
            return MALFORMED.saying(problem="its plugin holds a link, or something else that is not a file")
        for state in states:
            # An approval from before Codex hashed plugins has no hash of the files, and still counts.
            content_hash = state.get("trusted_content_hash", declared.content_hash) if declared.content_hash else ""
            if (state.get("trusted_hash"), content_hash) == (current_hash, declared.content_hash):
                return None
        was_trusted = any("trusted_hash" in state for state in states)
        return NOT_TRUSTED.saying(why="it changed since it was trusted" if was_trusted else "it was never trusted")


def _refusal(raw: dict[str, Any]) -> Reason | None:
    if raw.get("type") == "mcp_tool":
        return HANDLER_TYPE.saying(kind="of type mcp_tool")
    if raw.get("type") != "command" or not (isinstance(raw.get("command"), str) and raw["command"].strip()):
        return MALFORMED.saying(problem="it is not a handler of type command with a command")
    return None


def _for_the_dispatcher(matcher: Any, fields: dict[str, Any]) -> dict[str, Any]:
    texts = {"matcher": matcher, "command": fields.get("command"), "onFailure": fields.get("onFailure")}
    return {
        **{key: as_text(value) for key, value in texts.items() if as_text(value)},
        "timeout": min(fields["timeout"], 10**6),
        **({"async": True} if fields["async"] is True else {}),
    }


def _switch_that_stops(config: Config, project: Project | None, is_managed: bool) -> str | None:
    if not config.has_feature(project, "hooks", "codex_hooks"):
        return "features.hooks"
    is_managed_only = config.requirements.values.get("allow_managed_hooks_only") is True
    return "allow_managed_hooks_only" if is_managed_only and not is_managed else None
