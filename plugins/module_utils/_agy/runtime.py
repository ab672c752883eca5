"""The files of the runtime folder, and the entries that make agy start them."""

from __future__ import annotations

import math
import os
import pkgutil
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._model.artifacts import digest_bytes
from .._runtime import launcher
from .._runtime.hooks.timeouts import time_limit
from .._runtime.rules import names, tools
from .._runtime.start import STARTER

if TYPE_CHECKING:
    # Ansible ships each module that an import statement names, and what that one imports. We need only their text.
    from .._runtime import boot  # noqa: F401
    from .._runtime.hooks import adapter, guard  # noqa: F401

SCRATCH = "scratch"
EVENTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "Stop")

Handlers = Sequence[Mapping[str, Any]]

_AGY_EVENTS = {"UserPromptSubmit": "PreInvocation"}
HINT = "python"
_MODULES = {
    "": ("boot", "launcher", "programs"),
    "hooks/": ("adapter", "codex", "guard", "handlers", "pending", "processes", "timeouts", "transcript", "verdicts"),
    "rules/": (
        *("calls", "fastjson", "matching", "names", "paths", "permissions", "session", "shell", "shell_files"),
        *("syntax", "tools", "wildcards"),
    ),
}
# agy denies a call when a hook runs out of time, so the adapter's own limit has to come first.
_SPARE_SECONDS = 15


def files(python_hint: str) -> dict[str, bytes]:
    """Everything to install in the runtime folder, in order. The hint is the first Python that the starter tries.

    Each release's code has a folder of its own, so that replacing the starter, last, is the whole update.
    """
    package = launcher.__name__.rpartition(".")[0]
    paths = [f"{folder}{module}.py" for folder, modules in _MODULES.items() for module in modules]
    code = {name: _source(package, name) for name in paths}
    version = digest_bytes(b"".join(code.values()))[:8]
    return {
        **{f"{version}/{name}": source for name, source in code.items()},
        HINT: os.fsencode(python_hint) + b"\n",
        "start": STARTER.replace("@CODE@", version).encode(),
    }


def _source(package: str, name: str) -> bytes:
    source = pkgutil.get_data(package, name)
    if source is None:
        raise FileNotFoundError(f"{package} has no {name}")
    return source


def hook_command(runtime_dir: str | os.PathLike[str], config_path: str | os.PathLike[str], event: str) -> str:
    """The command line that runs the adapter for an event, under agy's name for it or Claude Code's."""
    return _command(runtime_dir, "adapter", os.fspath(config_path), _AGY_EVENTS.get(event, event))


def guard_command(runtime_dir: str | os.PathLike[str], config_path: str | os.PathLike[str]) -> str:
    return _command(runtime_dir, "guard", os.fspath(config_path))


def agy_hook(
    runtime_dir: str | os.PathLike[str], config_path: str | os.PathLike[str], hooks: Mapping[str, Handlers]
) -> dict[str, Any]:
    """One named hook of agy's hooks.json, for the `hooks` of an adapter config."""
    wanted = {event: hooks[event] for event in EVENTS if hooks.get(event)}
    if wanted:
        # It also delivers what the other events' handlers had to say when agy could not take it.
        wanted.setdefault("UserPromptSubmit", [])
    hook = {}
    for event, handlers in wanted.items():
        agy_event = _AGY_EVENTS.get(event, event)
        longest = max((time_limit(event, handler) for handler in handlers if not handler.get("async")), default=0)
        entry = _handler(hook_command(runtime_dir, config_path, agy_event), longest)
        hook[agy_event] = [{"matcher": _matcher(handlers), "hooks": [entry]} if event.endswith("ToolUse") else entry]
    return hook


def guard_hook(runtime_dir: str | os.PathLike[str], config_path: str | os.PathLike[str]) -> dict[str, Any]:
    return {"PreToolUse": [{"matcher": "*", "hooks": [_handler(guard_command(runtime_dir, config_path), 15)]}]}


def launched(
    runtime_dir: str | os.PathLike[str], command: str, args: Sequence[str], env: Mapping[str, str]
) -> dict[str, Any]:
    """The `command`, `args` and `env` of a server that starts through the launcher."""
    return {
        "command": "/bin/sh",
        "args": [os.path.join(runtime_dir, "start"), "launcher", command, *args],
        "env": {launcher.carrier(name): value for name, value in env.items()},
    }


def _command(runtime_dir: str | os.PathLike[str], *arguments: str) -> str:
    starter = shlex.quote(os.path.join(runtime_dir, "start"))
    return f"test -r {starter} && /bin/sh {starter} {shlex.join(arguments)}; exit 0"


def _handler(command: str, seconds: float) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeout": math.ceil(seconds) + _SPARE_SECONDS}


def _matcher(handlers: Handlers) -> str:
    """The agy tools that the handlers can match, or `*` unless each of them lists plain built-in names."""
    wanted: set[str] = set()
    for handler in handlers:
        listed = names.listed_in(handler.get("matcher", ""))
        if not listed or not tools.CLAUDE_TOOLS.issuperset(set(listed) - {"NotebookEdit"}):
            return "*"
        wanted.update(listed)
    # The adapter shows a MultiEdit as an Edit, and Codex has one tool for all three.
    if wanted.intersection(names.WRITING_TOOLS):
        wanted.update(names.WRITING_TOOLS)
    return "|".join(name for name, (tool, _arguments) in tools.TOOLS.items() if tool in wanted) or "*"
