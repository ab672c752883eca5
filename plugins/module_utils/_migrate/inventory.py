"""What a home uses and what moved, by name: short enough for a fleet's report, and free of secrets."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from .._agy.binary import find_agy
from .._agy.versions import NO_AGY, UNKNOWN_AGY
from .._base.secrets import MASK, mask, may_hold_secret
from .._formats.values import as_text
from .._model.setup import Handler, Server
from .run import Run

MOST_NAMES = 200
_UNNAMED = "(not shown)"
# They only start what their first argument names.
_LAUNCHER = re.compile(r"npx|bunx|uvx|node|deno|bun|ruby|php|(ba|z)?sh|python[\d.]*")
_LEADING_VARIABLES = re.compile(r"^(\w+=[\w./:@+-]*\s+)+")
_PLAIN_NAME = re.compile(r"@?\w[\w.+-]*(/[\w.+-]+)?")


def moved(run: Run) -> dict[str, list[str]]:
    by_kind: dict[str, list[str]] = {}
    for finding in run.plan.findings:
        if finding.arrived:
            by_kind.setdefault(finding.subject.kind, []).append(finding.subject.name)
    return {kind: _listed(names) for kind, names in by_kind.items()}


def in_use(run: Run) -> dict[str, list[str]]:
    """Whether or not it moves. A kind that this run did not read is left out."""
    setup = run.context.setup
    options = run.context.options
    if options.state == "absent":
        return {}
    # Only a health check starts agy to ask.
    agy = [UNKNOWN_AGY if find_agy(options.home, options.agy_path) else NO_AGY]
    if not setup.sources:
        return {"agy_versions": agy} if run.plan.after.records else {}
    subjects = [finding.subject for finding in run.plan.findings]
    plugins = setup.plugins if "plugins" in run.resources else []
    names: dict[str, Iterable[str]] = {"agy_versions": agy}
    if "mcp" in run.resources:
        # A plugin's program lies in the plugin, and its name there says little.
        of_plugins = [
            _server(it) if it.url else f"{plugin.name}:{it.name}" for plugin in plugins for it in plugin.servers
        ]
        names["mcp_servers"] = [*map(_server, setup.servers), *of_plugins]
    if "plugins" in run.resources:
        names["plugins"] = (plugin.id for plugin in plugins)
    if "skills" in run.resources:
        names["skills"] = (skill.name for folder in setup.skill_folders for skill in folder.skills)
    if "hooks" in run.resources:
        files = [*setup.hooks, *(plugin.hooks for plugin in plugins)]
        names["hooks"] = (_hook(handler) for file in files for handler in file.handlers)
    if "permissions" in run.resources:
        # As the findings name them, which is without what may be a secret.
        names["allow_rules"] = (re.sub(r" #\d+$", "", it.name) for it in subjects if it.kind == "allow rule")
        modes = (rules.modes.get("permissions.defaultMode") for rules in setup.rules)
        names["permission_modes"] = (_program([as_text(mode)]) for mode in modes if mode)
    return {kind: _listed(it) for kind, it in names.items()}


def _listed(names: Iterable[str]) -> list[str]:
    return sorted(set(names))[:MOST_NAMES]


def _server(server: Server) -> str:
    if not server.url:
        return _program([server.command, *server.args])
    return str(mask(server.url, "serverUrl")).removesuffix(f"/{MASK}").replace(MASK, _UNNAMED)


def _hook(handler: Handler) -> str:
    if "url" in handler.fields:
        return f"{handler.event}: http"
    command = _LEADING_VARIABLES.sub("", handler.fields.get("command", ""))
    words = [*re.sub("[\"']", "", command).split(), *handler.fields.get("args", ())]
    return f"{handler.event}: {_program(words)}"


def _program(words: Sequence[str]) -> str:
    """Without folders, versions and arguments, which differ from one laptop to the next and may hold a secret."""
    if not words or "=" in words[0]:
        return _UNNAMED
    names = [os.path.basename(words[0])]
    if _LAUNCHER.fullmatch(names[0]):
        first = next((word for word in words[1:] if word not in ("-y", "--yes", "-m")), "")
        if first and not first.startswith("-") and ":" not in first and "=" not in first:
            names.append(re.sub(r"(?<=.)@.*", "", first if first.startswith("@") else os.path.basename(first)))
    shown = [name for name in names if _PLAIN_NAME.fullmatch(name) and not may_hold_secret([name])]
    return " ".join(shown) or _UNNAMED
