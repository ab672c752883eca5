"""Permission rules as entries of the dispatcher's config."""

from __future__ import annotations

from typing import Any

from ..._agy import runtime
from ..._convert.permission import Surroundings, label
from ..._model.artifacts import Item, Part, digest_value, entry
from ..._model.findings import Subject
from ..._model.setup import Rules
from ..common.context import Context
from ..common.dispatcher import start_for
from ..common.server_names import claude_names


def surroundings(context: Context, rules: Rules) -> Surroundings:
    homes = tuple(dict.fromkeys((context.options.home, context.options.home_as_given)))
    return Surroundings(homes, rules.anchor, context.once(claude_names, rules.project))


def rule_subject(rules: Rules, kind: str, position: int, text: object) -> Subject:
    """A shortened rule is found again by its place in the list."""
    shown = label(text)
    name = shown if shown == text else f"{shown} #{position + 1}"
    return Subject("permissions", f"{kind} rule", name, rules.origin, guardrail=kind != "allow")


def rule_entry(context: Context, rules: Rules, kind: str, text: str, **more: Any) -> Part:
    """An allow rule means the same whichever file it is from, so it names none."""
    paths, project = context.paths, rules.project.path if rules.project else ""
    origin = "" if kind == "allow" else rules.origin
    servers = context.once(claude_names, rules.project) if text.lstrip().startswith(("mcp__", "*")) else None
    optional = {"origin": origin, "project": project, "servers": servers, **source_folders(context), **more}
    anchor = (project if kind == "allow" else rules.anchor) or "/"
    value = {"name": label(text), "kind": kind, "rule": text, "home": paths.home, "anchor": anchor}
    value.update({field: it for field, it in optional.items() if it})
    # The key stays the same when the home moves.
    identity = [text, origin.removeprefix(paths.home), project.replace(paths.home, "~", 1), more.get("in_subfolders")]
    return entry(paths.dispatch_config, runtime.RULES, f"{kind}:{digest_value(identity)[:12]}", value, secret=True)


def source_folders(context: Context) -> dict[str, Any]:
    """The guard holds a rule on a source's folder to its detached copy too, and knows only the usual folders."""
    folders = {tool: context.setup.real_path(it.folder) for tool, it in context.options.locations.items()}
    unusual = {tool: folder for tool, folder in folders.items() if folder != f"{context.options.home}/.{tool}"}
    return {"source_folders": unusual} if unusual else {}


def dispatched(context: Context, item: Item) -> Item:
    if obstacle := start_for(context, item, ["PreToolUse"]).get("PreToolUse"):
        item.findings = [finding.stopped_by(obstacle) for finding in item.findings]
    return item
