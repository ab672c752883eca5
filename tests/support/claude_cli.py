"""The real Claude Code CLI, run on a throwaway home with no network and no account."""

import json
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.support.home import Home, git

TOOLS = Path(__file__).parents[2] / ".tools"
CLAUDE = str(TOOLS / "node/node_modules/.bin/claude")
OFFLINE = ("unshare", "--map-root-user", "--net")
_QUIET = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")


class Listing(NamedTuple):
    """What a session has, less what is built in."""

    # Skills and commands: those that the user can type, and those that the model is told of.
    for_the_user: set
    for_the_model: set
    # Each with the scope that it came from: user, project or plugin.
    agents: set
    # Each id with the folder that it is loaded from.
    plugins: set
    servers: set
    # The files that are loaded at the start.
    instructions: set
    memory: set


def _environment(home, scratch, **variables):
    return {
        "HOME": str(home.path),
        "PATH": "/usr/bin:/bin",
        **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), scratch),
        **dict.fromkeys(_QUIET, "1"),
        **variables,
    }


def claude(home, *arguments, cwd=None, **variables):
    """Returns its output. It rewrites its own files, starts local servers and runs SessionStart hooks."""
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*OFFLINE, CLAUDE, *arguments],
            cwd=cwd or home.path,
            env=_environment(home, scratch, **variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_marketplace(home, name, plugins):
    """A marketplace in a folder. `plugins` has, by name, each one's files and what else its entry says."""
    root = home / f"marketplaces/{name}"
    entries = []
    for plugin, (files, entry) in plugins.items():
        for relative, content in files.items():
            home.write(root / plugin / relative, content)
        entries.append({"name": plugin, "source": f"./{plugin}", **entry})
    home.write(root / ".claude-plugin/marketplace.json", {"name": name, "owner": {"name": "Test"}, "plugins": entries})
    return root


def publish(home, repository, files):
    """Commit a plugin's files. Returns the marketplace entry that makes Claude Code load it from its cache."""
    for relative, content in files.items():
        home.write(f"{repository}/{relative}", content)
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Publish"]):
        git(home / repository, *arguments)
    return {"source": {"source": "url", "url": (home / repository).as_uri()}}


def session(home, cwd=None, **variables):
    """What a session starts with, and what fills its context. /context answers without a model."""
    output = claude(home, "-p", "/context", "--output-format", "stream-json", "--verbose", cwd=cwd, **variables)
    events = [json.loads(line) for line in output.splitlines()]
    (start,) = (event for event in events if event.get("subtype") == "init")
    (usage,) = (event["context_usage"] for event in events if "context_usage" in event)
    return start, usage


@cache
def _built_in_commands():
    with tempfile.TemporaryDirectory() as folder:
        return frozenset(session(Home(folder))[0]["slash_commands"])


def listing(home, cwd=None, **variables):
    start, usage = session(home, cwd, **variables)
    scopes = {"userSettings": "user", "projectSettings": "project", "plugin": "plugin"}
    return Listing(
        for_the_user=set(start["slash_commands"]) - _built_in_commands(),
        for_the_model={it["name"] for it in usage.get("skills", ()) if it["source"] != "built-in"},
        agents={(it["agent_type"], scopes[it["source"]]) for it in usage["agents"]},
        plugins={(it["source"], Path(it["path"]).resolve()) for it in start["plugins"] if it["path"] != "builtin"},
        servers={it["name"] for it in start["mcp_servers"] if it["status"] != "disabled"},
        instructions={Path(it["path"]).resolve() for it in usage["memory_files"] if it["type"] != "AutoMem"},
        memory={Path(folder) for folder in start.get("memory_paths", {}).values()},
    )


# Claude Code hands every command line to the prefix. It runs only the hooks that a test has marked, and our server.
HOOK_MARK = ": hook; "
_PREFIX = f'#!/bin/sh\ncase $1 in "{HOOK_MARK}"* | "/usr/bin/env "*scripted_server.py*) exec /bin/sh -c "$1" ;; esac\n'
_HEADLESS = (
    *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--permission-mode", "default", "--permission-prompt-tool", "stdio"),
)


def mcp_server():
    return {
        "command": "/usr/bin/env",
        "args": [sys.executable, "-IS", str(Path(__file__).with_name("scripted_server.py"))],
    }


class Outcome(NamedTuple):
    # deny, ask or run.
    decision: str
    # Why it asked (rule, hook, other, ...), or what the model was told.
    detail: str


def scripted_session(home, cwd, calls, allowed="", hook_answers=None, keeps_transcript=False):
    """Issues each (tool, input) under the home's managed settings. No command of the Bash tool is executed."""
    with tempfile.TemporaryDirectory() as scratch:
        prefix, etc = Path(scratch, "prefix"), Path(scratch, "etc")
        prefix.write_text(_PREFIX)
        prefix.chmod(0o700)
        etc.mkdir()
        if home.managed.exists():
            shutil.copytree(home.managed, etc / "claude-code")
        variables = {"ANTHROPIC_API_KEY": "none", "ENABLE_TOOL_SEARCH": "false", "SHELL": "/bin/bash"}
        options = [] if keeps_transcript else ["--no-session-persistence"]
        job = {
            "command": [CLAUDE, *_HEADLESS, *options, *(["--allowedTools", allowed] if allowed else [])],
            "environment": _environment(home, scratch, CLAUDE_CODE_SHELL_PREFIX=str(prefix), **variables),
            "cwd": str(cwd),
            "etc": str(etc),
            "calls": calls,
            "hook_answers": hook_answers,
        }
        done = subprocess.run(
            [*OFFLINE, "--mount", sys.executable, "-I", Path(__file__).with_name("scripted_model.py")],
            input=json.dumps(job),
            env={"PATH": "/usr/bin:/bin:/usr/sbin:/sbin"},
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def outcomes(home, cwd, calls, allowed=""):
    seen = scripted_session(home, cwd, calls, allowed)

    def outcome(call_id):
        result = seen["results"][call_id]
        if call_id in seen["asked"]:
            return Outcome("ask", seen["asked"][call_id])
        return Outcome("deny" if result.get("is_error") else "run", str(result["content"]))

    return [outcome(f"toolu_{number}") for number in range(len(calls))]
