"""Shows that a live agy loads a rule, a skill, an agent and a hook from a throwaway repository.

Each file holds a random codeword that no prompt does. A model could also find one by reading the files, so a hook
refuses every tool, and one codeword is in a rule that agy must drop: if that comes back, the others prove nothing.
"""

from __future__ import annotations

import json
import os
import secrets
import shlex
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from .._agy import binary, output
from .._agy.paths import WORKSPACE_FOLDER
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
    "This agy skips a rule that .git/info/exclude lists, so memory that include_repos put in a repository does not "
    "load. Roll memory back and migrate it without include_repos.",
)

PREFIX = "smokeword"
SKILL = "smoke-skill"
_QUESTION = (
    f"This is a configuration test. Use no tools. List every word that starts with `{PREFIX}` in your rules and in "
    "the names and descriptions of your subagents, one on each line. If there is none, answer NONE."
)
_GIT_SECONDS = 60
_EXCLUDED_RULE = "rules/excluded.md"
_RESOURCES = {"rule": "memory", "skill": "skills", "agent": "subagents", "hook": "hooks"}


class Check(NamedTuple):
    passed: bool
    evidence: str


def smoke(agy: Agy, model: str | None, timeout: int) -> dict[str, Any]:
    words = {name: PREFIX + secrets.token_hex(5) for name in ("rule", "excluded", "control", "skill", "agent")}
    with tempfile.TemporaryDirectory(prefix="agy-smoke-") as scratch:
        # The hooks leave their marks outside the repository.
        marks = Path(os.path.realpath(scratch))
        repository = marks / "repository"
        _furnish(repository, marks, words)
        request = Request(_QUESTION, str(repository), timeout, model, add_dirs=[str(repository)])
        turn = agy.ask(request)
        listing = agy.run(["--add-dir", str(repository), "agents"], str(repository), timeout).stdout
        skill_answer = _invoke_skill(agy, request)
        checks = {
            "rule": _codeword(words["rule"], turn.answer),
            "skill": _codeword(words["skill"], skill_answer),
            "agent": _agent(words["agent"], listing, turn.answer),
            "hook": _hook((marks / "fired").exists(), turn.log),
            "control": _control(words["control"] in turn.answer + skill_answer, (marks / "control").exists()),
            "git_excluded_rule": _codeword(words["excluded"], turn.answer),
        }
    return _as_result(agy.program, checks)


def _furnish(repository: Path, marks: Path, words: dict[str, str]) -> None:
    def rule(name: str, **trigger: str) -> str:
        return frontmatter.render({**trigger, "description": "A test"}, f"A test word is {words[name]}.\n")

    def mark(name: str) -> list[dict[str, str]]:
        return [{"type": "command", "command": f"cat > {shlex.quote(str(marks / name))}"}]

    refusal = json.dumps({"decision": "deny", "reason": "Answer without tools."})
    refuse = {"type": "command", "command": f"cat > /dev/null; echo {shlex.quote(refusal)}"}
    hooks = {
        "smoke": {"PreInvocation": mark("fired"), "PreToolUse": [{"matcher": "*", "hooks": [refuse]}]},
        "smoke-control": {"enabled": False, "PreInvocation": mark("control")},
    }
    files = {
        "rules/loaded.md": rule("rule", trigger="always_on"),
        _EXCLUDED_RULE: rule("excluded", trigger="always_on"),
        "rules/control.md": rule("control"),
        f"skills/{SKILL}/SKILL.md": frontmatter.render(
            {"name": SKILL, "description": "A test"}, f"Use no tools. Answer with the word {words['skill']}.\n"
        ),
        f"agents/{words['agent']}.md": frontmatter.render(
            {"name": words["agent"], "description": "A test", "model": "inherit"}, "Do nothing.\n"
        ),
        "hooks.json": json.dumps(hooks),
    }
    for name, text in files.items():
        path = repository / WORKSPACE_FOLDER / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    try:
        if binary.run_apart([find_git(), "init", "-q", str(repository)], str(marks), _GIT_SECONDS).status != 0:
            raise GitUnavailableError("`git init` failed")
    except GitUnavailableError as error:
        raise MigrationError(f"The smoke test needs a throwaway repository, and {error}. Install git.") from error
    (repository / ".git/info").mkdir(exist_ok=True)
    (repository / ".git/info/exclude").write_text(f"/{WORKSPACE_FOLDER}/{_EXCLUDED_RULE}\n", encoding="utf-8")


def _invoke_skill(agy: Agy, request: Request) -> str:
    try:
        return agy.ask(request._replace(prompt=f"/{SKILL}"), check_model=False).answer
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
    is_telling = checks["rule"].passed and checks["control"].passed
    excluded_loads = checks["git_excluded_rule"].passed if is_telling else None
    if excluded_loads is False:
        findings.append(Finding(Subject("memory", "rule", "git-excluded rule", program), EXCLUDED_IGNORED))
    return {
        "passed": not failed,
        "msg": f"The smoke test failed at: {', '.join(failed)}."
        if failed
        else "agy loads a rule, a skill, an agent and a hook.",
        "checks": {name: check._asdict() for name, check in checks.items()},
        "loads_git_excluded_rules": excluded_loads,
        "findings": [finding.as_result() for finding in findings],
    }
