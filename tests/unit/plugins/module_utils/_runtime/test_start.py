"""The entries that agy gets, and how the runtime starts when things are missing."""

import ast
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime

SEARCH = {"name": "search_web", "args": {}}


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o700)
    return path


def guard_works(host):
    host.set_guard(host.source(deny=["WebSearch"]))
    return host.fire("PreToolUse", toolCall=SEARCH)["decision"] == "deny"


def without_system_pythons(host):
    starter = host.runtime / "start"
    starter.write_text(re.sub(r"(?<=[ :])/(usr|opt|Library|Applications)/", r"/missing/\1/", starter.read_text()))
    host.env["PATH"] = "/missing"


def test_every_file_of_the_runtime_is_installed_and_shipped():
    folder = Path(runtime.launcher.__file__).parent
    paths = {path.stem: path for path in folder.rglob("*.py") if path.stem not in ("__init__", "start")}
    modules = set(paths)
    installed = {name.partition("/")[2] or name for name in runtime.files("")}
    assert installed == {"start", "python", *(str(path.relative_to(folder)) for path in paths.values())}
    # Ansible ships what import statements name.
    shipped, pending = set(), [Path(runtime.__file__)]
    while pending:
        for node in ast.walk(ast.parse(pending.pop().read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                named = {(node.module or "").rpartition(".")[2], *(alias.name for alias in node.names)} & modules
                pending += [paths[module] for module in named - shipped]
                shipped |= named
    assert shipped == modules


def test_the_named_hook_has_agys_shape_and_outlasts_its_handlers():
    hooks = {
        "PreToolUse": [{"matcher": "Bash", "timeout": 0.5}, {"matcher": "Read", "async": True, "timeout": 900}],
        "PostToolUse": [{"matcher": "Bash"}, {"matcher": "mcp__.*", "timeout": 700}],
        "Stop": [{"timeout": -1}],
        "SessionStart": [],
        "Notification": [{}],
    }

    def entry(event, timeout):
        return {"type": "command", "command": runtime.hook_command("/r", "/c", event), "timeout": timeout}

    hook = runtime.agy_hook("/r", "/c", hooks)
    assert json.dumps(hook) == json.dumps(
        {
            "PreToolUse": [{"matcher": "run_command|read_file|view_file", "hooks": [entry("PreToolUse", 16)]}],
            "PostToolUse": [{"matcher": "*", "hooks": [entry("PostToolUse", 715)]}],
            "Stop": [entry("Stop", 615)],
            "PreInvocation": [entry("UserPromptSubmit", 15)],
        }
    )
    assert runtime.agy_hook("/r", "/c", {"Notification": [{}]}) == {}


@pytest.mark.parametrize("upgraded", ["removed", "broken"])
def test_it_outlives_the_python_that_it_started_with(host, upgraded):
    first = host.home / "old" / "python3"
    first.parent.mkdir()
    first.symlink_to(Path(sys.executable).resolve())
    host.install(str(first))
    without_system_pythons(host)
    assert guard_works(host)
    assert (host.scratch / "python").read_text() == f"{first}\n"
    first.unlink()
    if upgraded == "broken":
        script(first, "exit 127")
    script(host.home / ".pyenv/versions/3.99/bin/python3", f'exec {shlex.quote(sys.executable)} "$@"')
    assert guard_works(host)


def test_a_shim_runs_once_and_unfit_pythons_are_passed_over(host):
    host.install("")
    without_system_pythons(host)
    # The trial run prints nothing under a Python older than 3.9.
    too_old = script(host.home / "system" / "python3", "exit 0")
    script(host.home / ".gemini" / "python3", 'echo relative >> "$HOME/runs"')
    shim = script(host.home / "shims/python3.12", f'echo shim >> "$HOME/runs"; exec {shlex.quote(sys.executable)} "$@"')
    host.env["PATH"] = f".:{too_old.parent}:{shim.parent}"
    assert guard_works(host)
    assert guard_works(host)
    assert (host.home / "runs").read_text() == "shim\n"


def test_it_writes_only_to_scratch_and_ignores_the_users_python_settings(host):
    (host.home / ".gemini" / "select.py").write_text("raise SystemExit(1)")
    host.env.update(PYTHONPATH=str(host.home / ".gemini"), PYTHONHOME="/missing")
    before = set(host.home.rglob("*"))
    assert guard_works(host)
    written = set(host.home.rglob("*")) - before - {host.config}
    assert any(path.name.startswith("guard.") for path in written)
    assert all(host.scratch in path.parents for path in written)


def no_python(host):
    host.install("")
    without_system_pythons(host)


@pytest.mark.parametrize(
    ("damage", "stdin", "complaint"),
    [
        (lambda host: shutil.rmtree(host.runtime), None, ""),
        (lambda host: next(host.runtime.glob("*/boot.py")).unlink(), None, ""),
        (lambda host: next(host.runtime.glob("*/rules/calls.py")).write_text("def"), None, "SyntaxError"),
        (lambda host: host.config.unlink(), None, "FileNotFoundError"),
        (lambda host: host.config.write_text('{"sources": {'), None, "JSONDecodeError"),
        (lambda host: None, "not json", "JSONDecodeError"),
        (no_python, None, "needs Python 3.9"),
    ],
)
def test_its_own_failure_never_denies_a_call(host, damage, stdin, complaint):
    host.set_hooks({"PreToolUse": [{"command": "exit 2"}]}, sources={"user": host.source(deny=["*"])})
    damage(host)
    adapter = runtime.hook_command(host.runtime, host.config, "PreToolUse")
    for command in (adapter, runtime.guard_command(host.runtime, host.config)):
        result = host.shell(command, stdin or json.dumps(host.payload("PreToolUse", toolCall=SEARCH)))
        assert (result.returncode, result.stdout) == (0, b"")
        assert complaint in result.stderr.decode()
        assert bool(result.stderr) == bool(complaint)
