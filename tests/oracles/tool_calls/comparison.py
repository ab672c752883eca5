"""Gives the same tool calls to the real Claude Code and to the home that was migrated from it."""

import json
import re
from typing import NamedTuple

from tests.oracles.tool_calls.differences import ACCEPTED
from tests.support import agy
from tests.support.claude_cli import outcomes
from tests.support.home import SETTINGS

FILES = (
    *(".env", ".env.example", "README.md", "uv.lock", "package.json", "src/main.py", "src/secret_santa.py", "api/.env"),
    *("secrets/db.txt", "migrations/001.sql", "certs/site.pem", "certs/public.pem", "../.ssh/config", "../other/notes"),
)
_STRENGTH = {"run": 0, "ask": 1, "deny": 2}
# Without rules of its own, agy asks about every call that we do not approve, so Claude Code's built-in caution
# is no difference.
_BY_THE_USERS_SETTINGS = ("rule", "subcommandResults", "hook")
_AGY_CALLS = {
    "Bash": ("run_command", {"command": "CommandLine"}),
    "Read": ("read_file", {"file_path": "Path"}),
    "Write": ("write_file", {"file_path": "Path", "content": "Content"}),
    "Edit": ("edit_file", {"file_path": "Path", "old_string": "Target", "new_string": "Replacement"}),
    "Grep": ("grep_search", {"pattern": "Query", "path": "SearchPath"}),
    "WebFetch": ("read_url_content", {"url": "Url"}),
}


class Case(NamedTuple):
    call: str
    theirs: str
    ours: str

    @property
    def direction(self):
        difference = _STRENGTH[self.ours] - _STRENGTH[self.theirs]
        return "same" if not difference else "stricter" if difference > 0 else "looser"

    @property
    def excuse(self):
        return next((it for it in ACCEPTED if it.direction == self.direction and re.search(it.call, self.call)), None)


def furnished(home):
    project = home.project("app")
    for name in FILES:
        home.write(project / name, "x\n")
    return project


def read(path):
    return "Read", {"file_path": path}


def write(path):
    return "Write", {"file_path": path, "content": "x\n"}


def in_full(call, project):
    """A bare string is a command line, and paths start at the project."""
    tool, given = ("Bash", {"command": call}) if isinstance(call, str) else call
    return tool, {key: str((project / it).resolve()) if key.endswith("path") else it for key, it in given.items()}


def for_agy(tool, given):
    if tool.startswith("mcp__"):
        _, server, name = tool.split("__")
        return "call_mcp_tool", {"ServerName": server, "ToolName": name, "Arguments": given}
    name, keys = _AGY_CALLS[tool]
    return name, {keys[field]: value for field, value in given.items() if field in keys}


def _both(home, project, calls, allowed, **options):
    home.run(**options)
    full = [in_full(call, project) for call in calls]
    # Ours first: Claude Code's file tools really write.
    ours = [agy.decision(home, for_agy(*call), project) for call in full]
    names = [call if isinstance(call, str) else json.dumps(call) for call in calls]
    return zip(names, outcomes(home, project, full, allowed), ours)


def guarded(home, project, calls, allowed="Bash,Read,Edit,Write,Grep"):
    """What stops each call, when everything else is allowed."""
    cases = []
    for name, theirs, ours in _both(home, project, calls, allowed):
        verdict = {"deny": "deny", "force_ask": "ask"}.get(ours, "run")
        is_built_in = theirs.decision == "ask" and theirs.detail not in _BY_THE_USERS_SETTINGS
        cases.append(Case(name, "run" if is_built_in and verdict == "run" else theirs.decision, verdict))
    return cases


def approved(home, project, calls, unruled=()):
    """Which calls run unasked, when nothing but the settings allows any. Claude Code runs those in `unruled`
    without a rule, so they are left to agy's own defaults."""
    cases = []
    for call, (name, theirs, ours) in zip(calls, _both(home, project, calls, "", apply_permissions=True)):
        verdict = {"auto_approve": "run", "deny": "deny", "force_ask": "ask"}.get(ours)
        if verdict is None:
            is_left = theirs.decision == "run" and call in unruled
            verdict = "run" if is_left or _agy_allows(home, *in_full(call, project)) else "ask"
        cases.append(Case(name, theirs.decision, verdict))
    return cases


def run_without_rules(home, project, calls):
    found = outcomes(home, project, [in_full(call, project) for call in calls])
    return [call for call, outcome in zip(calls, found) if outcome.decision == "run"]


def _agy_allows(home, tool, given):
    """By its documentation, a rule for reading covers a path and all beneath it."""
    rules = home.json(SETTINGS).get("permissions", {}).get("allow", ())
    assert all(rule.startswith("read_file(") for rule in rules)
    return tool == "Read" and any(f"read_file({given['file_path']}/".startswith(f"{rule[:-1]}/") for rule in rules)
