"""Makes agy start the one process that holds every hook and rule, and notices when agy would not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from ..._agy import runtime
from ..._agy.paths import HOOKS_FILE
from ..._base.errors import UnreadableError
from ..._base.files import object_or_empty, parse_object, read_text
from ..._convert.hook import convert, scope_of
from ..._formats.jsonc import beyond_plain_json
from ..._formats.values import as_map
from ..._model.artifacts import Item, Key, Part, entry
from ..._model.findings import CONFLICT, Reason
from ..._model.setup import Hooks
from .context import Context
from .scripts import code_of
from .server_names import claude_names

IGNORED = Reason("hooks_file_ignored", CONFLICT, "agy ignores all of {path}, because {flaw}. Fix it, then run again.")
NOT_STARTED = Reason(
    "hook_switched_off", CONFLICT, "The hook {name} in {path} is switched off or changed. Delete it, then run again."
)


def add_hooks(context: Context, item: Item, hooks: Hooks, folder: str, name: str) -> None:
    """Adds one file's handlers to the item. Release 1.0.0 had them under that name in the folder's hooks.json."""
    earlier_file, resource = f"{folder}/{HOOKS_FILE}", item.claim.resource
    scope = scope_of(hooks, earlier_file, context.paths)
    server_names = partial(context.once, claude_names, hooks.project)
    findings, entries = convert(hooks, resource, scope, context.paths, server_names, partial(code_of, context, hooks))
    if entries and as_map(context.once(_object_in, earlier_file).get(name)).get("enabled") is False:
        # The user's switch outlasts the update.
        item.findings += [it.stopped_by(NOT_STARTED.saying(name=name, path=earlier_file)) for it in findings]
        return
    # PreInvocation also delivers what the other events' handlers had to say when agy could not take it.
    events = [event for it in entries for event in runtime.EVENTS[it.value["event"]]]
    obstacles = start_for(context, item, dict.fromkeys([*events, "PreInvocation"] if entries else ()))
    event_of = {handler.name: handler.event for handler in hooks.handlers}
    for finding in findings:
        obstacle = obstacles.get(runtime.EVENTS.get(event_of[finding.subject.name], ("",))[0])
        item.findings.append(finding.stopped_by(obstacle) if obstacle else finding)
    item.artifacts = [*item.artifacts, *entries]
    item.replaces = [*item.replaces, *_edited(context, resource, scope, entries)]


def start_for(context: Context, item: Item, events: Iterable[str]) -> dict[str, Reason]:
    """Gives the item the named hooks of these events of agy's. Returns, by event, why agy would still not start one."""
    paths, flaw, obstacles = context.paths, context.once(_flaw), {}
    for event in events:
        name, hook = runtime.named_hook(paths, event)
        starter = entry(paths.hooks, (), name, hook)
        if not flaw or context.history.wrote(starter.key):
            item.supports = [*item.supports, starter]
        item.needs_runtime = True
        present = context.once(_object_in, paths.hooks).get(name)
        if flaw:
            obstacles[event] = IGNORED.saying(path=paths.hooks, flaw=flaw)
        elif present is not None and not (
            context.history.wrote_value(starter.key, present) or runtime.starts(present, hook)
        ):
            obstacles[event] = NOT_STARTED.saying(name=name, path=paths.hooks)
    return obstacles


def agy_settings(context: Context) -> dict[str, Any]:
    return context.once(_object_in, context.paths.settings)


def _edited(context: Context, resource: str, scope: str, entries: list[Part]) -> list[Key]:
    """A handler is known by what it runs. While an event has as many as before, one that goes was only edited."""
    wanted = [it.key for it in entries]
    gone = []
    for event, earlier in context.once(_written, resource)[scope].items():
        if len(earlier) <= sum(it.value["event"] == event for it in entries):
            gone += [key for key in earlier if key not in wanted]
    return gone


def _written(context: Context, resource: str) -> dict[str, dict[str, dict[Key, None]]]:
    """The keys of the handlers that earlier runs wrote, by scope and event."""
    written: dict[str, dict[str, dict[Key, None]]] = defaultdict(lambda: defaultdict(dict))
    for key, _claim in context.history.written_by(resource, context.paths.dispatch_config.rpartition("/")[2]):
        if key.pointer == runtime.HOOKS:
            scope, event, _digest = key.name.split(":")
            written[scope][event][key] = None
    return written


def _object_in(_context: Context, path: str) -> dict[str, Any]:
    return object_or_empty(path)


def _flaw(context: Context) -> str | None:
    """agy drops a whole hooks.json, silently, for what other JSON readers forgive."""
    try:
        text = read_text(context.paths.hooks) or ""
        hooks = parse_object(context.paths.hooks, text)
    except UnreadableError:
        return None
    has_other_keys = not all(isinstance(hook, dict) for hook in hooks.values())
    return beyond_plain_json(text) or ("a top-level key is not a hook" if has_other_keys else None)
