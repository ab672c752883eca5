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
    ("damage", "stdin", "cause"),
    [
        (lambda host: shutil.rmtree(host.runtime), None, "gone or damaged"),
        (lambda host: (host.runtime / "start").write_text(""), None, "gone or damaged"),
        (lambda host: next(host.runtime.glob("*/boot.py")).unlink(), None, "gone or damaged"),
        (lambda host: next(host.runtime.glob("*/boot.py")).write_text(""), None, "gone or damaged"),
        (lambda host: next(host.runtime.glob("*/rules/calls.py")).write_text("def"), None, "gone or damaged"),
        (lambda host: next(host.runtime.glob("*/hooks/dispatch.py")).write_text(""), None, "gone or damaged"),
        (lambda host: host.config.unlink(), None, "No such file"),
        (lambda host: host.config.write_text('{"rules": {'), None, "JSONDecodeError"),
        (lambda host: host.configure(rules={"damaged": {}}), None, "KeyError"),
        (lambda host: None, "not json", "JSONDecodeError"),
        (no_python, None, "no Python 3.9"),
    ],
)
def test_if_it_cannot_do_its_job_agy_asks(host, damage, stdin, cause):
    host.set_guard(host.source(deny=["*"]))
    damage(host)
    payload = stdin or json.dumps(host.payload("PreToolUse", toolCall=SEARCH))
    result = host.shell(host.command("PreToolUse"), payload)
    answer = json.loads(result.stdout)
    assert (result.returncode, answer["decision"]) == (0, "force_ask")
    assert cause in answer["reason"]
    later = host.shell(host.command("PostToolUse"), payload)
    assert (later.returncode, later.stdout) == (0, b"")


def test_a_process_that_is_killed_does_not_run_its_hooks_again(host):
    assert guard_works(host)
    host.set_hooks({"PreToolUse": [{"command": 'echo >> "$HOME/runs"; kill -9 $PPID'}]})
    result = host.shell(host.command("PreToolUse"), json.dumps(host.payload("PreToolUse", toolCall=SEARCH)))
    assert (json.loads(result.stdout)["decision"], (host.home / "runs").read_text()) == ("force_ask", "\n")
