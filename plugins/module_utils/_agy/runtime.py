"""The files of the runtime folder, and the entries that make agy start them."""

from __future__ import annotations

import math
import os
import pkgutil
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._runtime import launcher, names
from .._runtime.timeouts import time_limit

if TYPE_CHECKING:
    # Ansible ships each module that an import statement names, and what that one imports. We need only their text.
    from .._runtime import adapter, boot, guard  # noqa: F401

SCRATCH = "scratch"
EVENTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "Stop")

Handlers = Sequence[Mapping[str, Any]]

_AGY_EVENTS = {"UserPromptSubmit": "PreInvocation"}
_MODULES = (
    *("boot", "adapter", "guard", "launcher"),
    *("calls", "fastjson", "names", "programs", "session", "wildcards"),
    *("matching", "paths", "rules", "shell", "shell_files", "syntax"),
    *("codex", "handlers", "held", "processes", "timeouts", "transcript", "verdicts"),
)
# agy denies a call when a hook runs out of time, so the adapter's own limit has to come first.
_SPARE_SECONDS = 15
_STARTER = r"""# Runs the hook adapter, the guard or the MCP launcher with any Python 3.9 or newer.
# Variables have a prefix so that none of the user's own is overwritten.
agy_folder=${0%/*}
[ -r "$agy_folder/boot.py" ] || exit 1

usable() {
    case $1 in /*) [ -x "$1" ] || return ;; *) return 1 ;; esac
    # On a Mac this is a stub, which may open an installer. The Python behind it is listed below.
    if [ "$1" = /usr/bin/python3 ] && [ -x /usr/bin/xcode-select ]; then return 1; fi
    # Asking for sys.executable gets us past a version manager's slow shim next time.
    agy_python=$("$1" -I -S -c 'import _json, select, sys; sys.version_info < (3, 9) or print(sys.executable)' \
        </dev/null 2>/dev/null) && [ -x "$agy_python" ]
}

search() {
    for agy_try in @HINT@ /usr/bin/python3 /opt/homebrew/bin/python3 /usr/local/bin/python3 \
        /Library/Developer/CommandLineTools/usr/bin/python3 \
        /Applications/Xcode.app/Contents/Developer/usr/bin/python3; do
        usable "$agy_try" && return
    done
    agy_rest=$PATH:/usr/bin:/usr/local/bin:/opt/homebrew/bin:
    while [ -n "$agy_rest" ]; do
        agy_bin=${agy_rest%%:*} agy_rest=${agy_rest#*:}
        for agy_try in "$agy_bin"/python3 "$agy_bin"/python3.9 "$agy_bin"/python3.[1-9][0-9]; do
            usable "$agy_try" && return
        done
    done
    for agy_try in "$HOME"/.pyenv/versions/* "$HOME"/.asdf/installs/python/* \
        "$HOME"/.local/share/mise/installs/python/* "$HOME"/.local/share/uv/python/*; do
        usable "$agy_try/bin/python3" && return
    done
    return 1
}

agy_python=
{ IFS= read -r agy_python <"$agy_folder/scratch/python"; } 2>/dev/null
# A hook exits 0 whenever Python works, so the remembered one needs no trial run.
if [ "$1" != launcher ] && [ -x "$agy_python" ]; then
    "$agy_python" -I -S "$agy_folder/boot.py" "${LC_CTYPE-}" "$@" && exit
fi
if ! usable "$agy_python"; then
    search || { echo "agy-migrate: the $1 needs Python 3.9 or newer, and none was found" >&2; exit 1; }
    (umask 077 && printf '%s\n' "$agy_python" >"$agy_folder/scratch/python") 2>/dev/null
fi
exec "$agy_python" -I -S "$agy_folder/boot.py" "${LC_CTYPE-}" "$@"
"""


def files(python_hint: str = "") -> dict[str, bytes]:
    """Everything to install in the runtime folder, by name. The hint is the first Python that the starter tries."""
    package = launcher.__name__.rpartition(".")[0]
    installed = {"start": os.fsencode(_STARTER.replace("@HINT@", shlex.quote(python_hint)))}
    for module in _MODULES:
        source = pkgutil.get_data(package, f"{module}.py")
        if source is None:
            raise FileNotFoundError(f"{package} has no {module}.py")
        installed[f"{module}.py"] = source
    return installed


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
        if not listed or not names.CLAUDE_TOOLS.issuperset(set(listed) - {"NotebookEdit"}):
            return "*"
        wanted.update(listed)
    # The adapter shows a MultiEdit as an Edit, and Codex has one tool for all three.
    if wanted.intersection(names.WRITING_TOOLS):
        wanted.update(names.WRITING_TOOLS)
    return "|".join(name for name, (tool, _arguments) in names.TOOLS.items() if tool in wanted) or "*"
