"""The files of the runtime folder, and the entries that make agy start them."""

from __future__ import annotations

import os
import pkgutil
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._formats.values import as_map
from .._model.artifacts import digest_bytes
from .._runtime import launcher
from .._runtime.boot import ANSWERED
from .._runtime.hooks.timeouts import ONE_DAY
from .._runtime.rules.tools import HOOK_PREFIX
from .._runtime.start import STARTER
from .paths import Paths

if TYPE_CHECKING:
    # Ansible ships each module that an import statement names, and what that one imports. We need only their text.
    from .._runtime import relay, status  # noqa: F401
    from .._runtime.hooks import legacy  # noqa: F401

IN_WORKSPACE = launcher.IN_WORKSPACE
SCRATCH = "scratch"
STORE = launcher.STORE
INHERITS = launcher.INHERITS
# Claude Code's events, each with those of agy's that it is told from. It runs at the first.
EVENTS = {
    "PreToolUse": ("PreToolUse",),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure"), ("PostToolUse",)),
    "SessionStart": ("SessionStart",),
    "UserPromptSubmit": ("PreInvocation", "Stop"),
    "PreCompact": ("PreInvocation",),
    **dict.fromkeys(("Stop", "StopFailure"), ("Stop",)),
    "SubagentStart": ("PreInvocation", "PreToolUse"),
    **dict.fromkeys(("SubagentStop", "Notification"), ("Stop", "PreToolUse")),
}
# Where the dispatcher's config has its handlers, its rules, and the entry that has it read each checkout's rules.
HOOKS, RULES, CHECKOUTS = ("hooks",), ("rules",), ("checkouts",)

HINT = "python"
_MODULES = {
    "": ("boot", "client", "launcher", "programs", "relay", "status"),
    "hooks/": (
        *("after_tool", "answers", "approvals", "before_tool", "checkouts", "codex", "conditions", "copies"),
        *("dispatch", "guard", "handlers", "legacy", "notifications", "pending", "plugins", "processes", "results"),
        *("running", "scratch", "steps", "subagents", "timeouts", "transcript", "turns", "verdicts", "web"),
    ),
    "rules/": (
        *("calls", "fastjson", "matching", "names", "paths", "permissions", "plain", "session", "shell"),
        *("shell_approval", "shell_files", "syntax", "tools", "variables", "wildcards", "workspace", "wrappers"),
    ),
}
# agy denies a call when a hook runs out of time, so the dispatcher's own limits have to come first.
_SECONDS = ONE_DAY + 60
_CANNOT_START = (
    '{"decision":"force_ask","reason":"The migrated hooks and rules could not be checked: their runtime in'
    " ~/.gemini/.agy-migrate is gone or damaged, or has no Python 3.9. Run the migration again, or delete the"
    ' agy-migrate hooks from ~/.gemini/config/hooks.json."}'
)
# agy would take silence for consent, and a failure for a denial.
_OR_ASK, _SUCCEED = f"; test $? = {ANSWERED} || echo '{_CANNOT_START}'", "; exit 0"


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
        "start": STARTER.replace("@CODE@", version).replace("@ANSWERED@", str(ANSWERED)).encode(),
    }


def _source(package: str, name: str) -> bytes:
    source = pkgutil.get_data(package, name)
    if source is None:
        raise FileNotFoundError(f"{package} has no {name}")
    return source


def named_hook(paths: Paths, event: str) -> tuple[str, dict[str, Any]]:
    """The entry of agy's hooks.json for one of its events. It is the same whatever the hooks and rules."""
    starter = shlex.quote(paths.starter)
    start = f"test -r {starter} && /bin/sh {starter} dispatch {shlex.quote(paths.dispatch_config)} {event}"
    # The shell's parent is agy. Nobody is told that it waits once it has ended.
    start += " $PPID" if event in ("PreInvocation", "Stop") else ""
    command = start + (_OR_ASK if event == "PreToolUse" else "") + _SUCCEED
    handler = {"type": "command", "command": command, "timeout": _SECONDS}
    members = [{"matcher": "*", "hooks": [handler]} if event.endswith("ToolUse") else handler]
    return HOOK_PREFIX + event, {event: members}


def asking_on_failure(text: str) -> str:
    """Any text as it is, but for release 1.0.0's lines, which let a call through when the runtime could not start."""
    is_earlier = re.fullmatch(
        rf"test -r .*{Paths('').starter}'? (?:guard .*json'?|adapter .* PreToolUse){_SUCCEED}", text
    )
    return text.removesuffix(_SUCCEED) + _OR_ASK + _SUCCEED if is_earlier else text


def starts(present: object, wanted: Mapping[str, Any]) -> bool:
    """Whether an entry of hooks.json does what the wanted one would."""
    return as_map(present).get("enabled") is not False and wanted.items() <= as_map(present).items()


def unlaunched(entry: Mapping[str, Any]) -> dict[str, Any] | None:
    """The `command`, `args` and `env` that an entry of ours has the launcher expand. None if it has no launcher."""
    if entry["command"] != "/bin/sh" or entry.get("args", [])[1:2] != ["launcher"]:
        return None
    return {"command": entry["args"][2], "args": entry["args"][3:], "env": launcher.carried(entry.get("env", {}))[1]}


def launched(
    runtime_dir: str | os.PathLike[str], command: str, args: Sequence[str], env: Mapping[str, str]
) -> dict[str, Any]:
    """The `command`, `args` and `env` of a server that starts through the launcher."""
    return {
        "command": "/bin/sh",
        "args": [os.path.join(runtime_dir, "start"), "launcher", command, *args],
        "env": {launcher.carrier(name): value for name, value in env.items()},
    }


def status_line(paths: Paths, command: str, reads: Sequence[str]) -> str:
    """It reads the same whether agy gives it to a shell or splits it into words."""
    return shlex.join(["/bin/sh", paths.starter, "status", command, *reads])
