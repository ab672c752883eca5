"""Shows that a live agy loads a rule, a skill, an agent and a hook from a throwaway repository.

Each file holds a random codeword that no prompt does. A model could also find one by reading the files, so a hook
refuses every tool, and one codeword is in a rule that agy must drop: if that comes back, the others prove nothing.
"""

from __future__ import annotations

import json
import os
import secrets
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from .._agy import binary, output
from .._agy.paths import SERVERS_FILE, SERVERS_KEY, WORKSPACE_FOLDER
from .._base.errors import MigrationError
from .._base.git import GitUnavailableError, find_git
from .._formats import frontmatter
from .._model.findings import ADAPTED, INVALID, OTHER, Finding, Reason, Subject
from .headless import Agy, Request, TurnError

NOT_LOADED = Reason(
    "smoke_not_loaded", INVALID, "agy did not load a valid {kind} from a repository: {evidence}. Update agy."
)
CONTROL_FAILED = Reason(
    "smoke_control_failed", INVALID, "The test proves nothing: {evidence}. Run it again, or with another model."
)
EXCLUDED_IGNORED = Reason(
    "smoke_excluded_rule_ignored",
    ADAPTED,
    "This agy skips a rule that .git/info/exclude lists, so the rules and memory that include_repos put in a "
    "repository do not load. Convert the repository for a commit, and migrate memory without include_repos.",
)
EXCLUDED_FILE_IGNORED = Reason(
    "smoke_excluded_file_ignored",
    ADAPTED,
    "This agy did not load {what} that .git/info/exclude lists, and include_repos lists all that it writes. "
    "Convert the repository for a commit.",
)

PREFIX = "smokeword"
SKILL, EXCLUDED_SKILL = "smoke-skill", "smoke-excluded-skill"
_QUESTION = (
    f"This is a configuration test. Use no tools. List every word that starts with `{PREFIX}` in your rules and in "
    "the names and descriptions of your subagents, one on each line. If there is none, answer NONE."
)
_GIT_SECONDS = 60
_WORDS = ("rule", "control", "skill", "agent", "plugin")
# It leaves its mark, and then has no tools: a server that stayed silent would keep agy waiting.
_SERVER = """
import json, sys
open(sys.argv[1], "w").close()
for request in map(json.loads, sys.stdin):
    version = request.get("params", {}).get("protocolVersion")
    hello = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": {"name": "smoke", "version": "1"}}
    if "id" in request:
        result = hello if request.get("method") == "initialize" else {"tools": []}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
_RESOURCES = {"rule": "memory", "skill": "skills", "agent": "subagents", "hook": "hooks"}


class _Excluded(NamedTuple):
    path: str
    resource: str
    what: str
    # The check of something like it that git does not exclude. If that fails, this one tells nothing.
    twin: str


_EXCLUDED = {
    "rule": _Excluded(f"{WORKSPACE_FOLDER}/rules/excluded.md", "memory", "a rule", "rule"),
    "instructions": _Excluded("AGENTS.md", "claudemd", "an AGENTS.md link", "rule"),
    "skill": _Excluded(f"{WORKSPACE_FOLDER}/skills/{EXCLUDED_SKILL}/SKILL.md", "commands", "a skill", "skill"),
    "server": _Excluded(f"{WORKSPACE_FOLDER}/{SERVERS_FILE}", "mcp", "an MCP file", "server"),
    "plugin": _Excluded(f"{WORKSPACE_FOLDER}/plugins/excluded", "plugins", "a plugin", "plugin"),
}


class Check(NamedTuple):
    passed: bool
    evidence: str


def smoke(agy: Agy, model: str | None, timeout: int) -> dict[str, Any]:
    words = {name: PREFIX + secrets.token_hex(5) for name in (*_WORDS, *(f"excluded {it}" for it in _EXCLUDED))}
    with tempfile.TemporaryDirectory(prefix="agy-smoke-") as scratch:
        # The hooks leave their marks outside the repository.
        marks = Path(os.path.realpath(scratch))
        repository = marks / "repository"
        _furnish(repository, marks, words)
        request = Request(_QUESTION, str(repository), timeout, model, add_dirs=[str(repository)])
        turn = agy.ask(request)
        listing = agy.run(["--add-dir", str(repository), "agents"], str(repository), timeout).stdout
        skill_answer, excluded_answer = (_invoke_skill(agy, request, name) for name in (SKILL, EXCLUDED_SKILL))
        answers = turn.answer + skill_answer + excluded_answer
        checks = {
            "rule": _codeword(words["rule"], turn.answer),
            "skill": _codeword(words["skill"], skill_answer),
            "agent": _agent(words["agent"], listing, turn.answer),
            "hook": _hook((marks / "fired").exists(), turn.log),
            "control": _control(words["control"] in answers, (marks / "control").exists()),
            "server": _server(marks / "server"),
            "plugin": _codeword(words["plugin"], turn.answer),
            "git_excluded_rule": _codeword(words["excluded rule"], turn.answer),
            "git_excluded_instructions": _codeword(words["excluded instructions"], turn.answer),
            "git_excluded_skill": _codeword(words["excluded skill"], excluded_answer),
            "git_excluded_server": _server(marks / "excluded-server"),
            "git_excluded_plugin": _codeword(words["excluded plugin"], turn.answer),
        }
    return _as_result(agy.program, checks)


def _furnish(repository: Path, marks: Path, words: dict[str, str]) -> None:
    def rule(name: str, **trigger: str) -> str:
        return frontmatter.render({**trigger, "description": "A test"}, f"A test word is {words[name]}.\n")

    def mark(name: str) -> list[dict[str, str]]:
        return [{"type": "command", "command": f"cat > {shlex.quote(str(marks / name))}"}]

    def skill(name: str, word: str) -> str:
        fields = {"name": name, "description": "A test"}
        return frontmatter.render(fields, f"Use no tools. Answer with the word {words[word]}.\n")

    def server(name: str) -> str:
        return json.dumps(
            {SERVERS_KEY: {name: {"command": sys.executable, "args": ["-c", _SERVER, str(marks / name)]}}}
        )

    refusal = json.dumps({"decision": "deny", "reason": "Answer without tools."})
    refuse = {"type": "command", "command": f"cat > /dev/null; echo {shlex.quote(refusal)}"}
    hooks = {
        "smoke": {"PreInvocation": mark("fired"), "PreToolUse": [{"matcher": "*", "hooks": [refuse]}]},
        "smoke-control": {"enabled": False, "PreInvocation": mark("control")},
    }
    files = {
        "rules/loaded.md": rule("rule", trigger="always_on"),
        "rules/excluded.md": rule("excluded rule", trigger="always_on"),
        "rules/control.md": rule("control"),
        f"skills/{SKILL}/SKILL.md": skill(SKILL, "skill"),
        f"skills/{EXCLUDED_SKILL}/SKILL.md": skill(EXCLUDED_SKILL, "excluded skill"),
        SERVERS_FILE: server("excluded-server"),
        **{f"plugins/{name}/plugin.json": json.dumps({"name": name}) for name in ("loaded", "excluded")},
        f"plugins/loaded/{SERVERS_FILE}": server("server"),
        "plugins/loaded/rules/word.md": rule("plugin", trigger="always_on"),
        "plugins/excluded/rules/word.md": rule("excluded plugin", trigger="always_on"),
        f"agents/{words['agent']}.md": frontmatter.render(
            {"name": words["agent"], "description": "A test", "model": "inherit"}, "Do nothing.\n"
        ),
        "hooks.json": json.dumps(hooks),
    }
    for name, text in files.items():
        path = repository / WORKSPACE_FOLDER / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    (repository / "CLAUDE.md").write_text(f"A test word is {words['excluded instructions']}.\n", encoding="utf-8")
    (repository / "AGENTS.md").symlink_to("CLAUDE.md")
    try:
        if binary.run_apart([find_git(), "init", "-q", str(repository)], str(marks), _GIT_SECONDS).status != 0:
            raise GitUnavailableError("`git init` failed")
    except GitUnavailableError as error:
        raise MigrationError(f"The smoke test needs a throwaway repository, and {error}. Install git.") from error
    (repository / ".git/info").mkdir(exist_ok=True)
    (repository / ".git/info/exclude").write_text(
        "".join(f"/{it.path}\n" for it in _EXCLUDED.values()), encoding="utf-8"
    )


def _invoke_skill(agy: Agy, request: Request, name: str) -> str:
    try:
        return agy.ask(request._replace(prompt=f"/{name}"), check_model=False).answer
    except TurnError as error:
        # agy may refuse a slash command that it does not have. Running out of time says nothing about the skill.
        if error.turn.status is None:
            raise
        return ""


def _codeword(word: str, answer: str) -> Check:
    return Check(word in answer, f"its codeword is {'in' if word in answer else 'missing from'} the answer")


def _agent(name: str, listing: str, answer: str) -> Check:
    # Some versions list nothing unless they print to a terminal.
    return Check(True, "`agy agents` lists it") if output.listed(listing, [name]) else _codeword(name, answer)


def _server(mark: Path) -> Check:
    return Check(mark.exists(), f"the server was {'' if mark.exists() else 'not '}started")


def _hook(fired: bool, log: output.Log) -> Check:
    counted = "" if log.named_hooks is None else f", and the log counts {log.named_hooks} named hooks"
    return Check(fired, f"it wrote {'its' if fired else 'no'} file{counted}")


def _control(rule_came_back: bool, hook_fired: bool) -> Check:
    if rule_came_back:
        return Check(False, "the answer has the codeword of a rule with no trigger, so the model read the files")
    if hook_fired:
        return Check(False, "a hook that is switched off wrote its file")
    return Check(True, "a rule with no trigger and a hook that is switched off left no trace")


def _as_result(program: str, checks: dict[str, Check]) -> dict[str, Any]:
    findings = [
        Finding(Subject(resource, kind, kind, program), NOT_LOADED.saying(kind=kind, evidence=checks[kind].evidence))
        for kind, resource in _RESOURCES.items()
        if not checks[kind].passed
    ]
    if not checks["control"].passed:
        reason = CONTROL_FAILED.saying(evidence=checks["control"].evidence)
        findings.append(Finding(Subject(OTHER, "control", "control", program), reason))
    failed = [finding.subject.name for finding in findings]
    loads: dict[str, bool | None] = {}
    for kind, it in _EXCLUDED.items():
        passed = checks[f"git_excluded_{kind}"].passed
        loads[kind] = passed if checks["control"].passed and (passed or checks[it.twin].passed) else None
        if loads[kind] is False:
            reason = EXCLUDED_IGNORED if kind == "rule" else EXCLUDED_FILE_IGNORED.saying(what=it.what)
            findings.append(Finding(Subject(it.resource, kind, f"git-excluded {kind}", program), reason))
    return {
        "passed": not failed,
        "msg": f"The smoke test failed at: {', '.join(failed)}."
        if failed
        else "agy loads a rule, a skill, an agent and a hook.",
        "checks": {name: check._asdict() for name, check in checks.items()},
        "loads_git_excluded_rules": loads["rule"],
        "loads_git_excluded": loads,
        "findings": [finding.as_result() for finding in findings],
    }
