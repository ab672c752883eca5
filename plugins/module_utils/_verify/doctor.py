"""Checks one home, and changes nothing."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from .._agy import binary
from .._agy.versions import Version, shortfall
from .._base.text import counted
from .._model.findings import ADAPTED, CONFLICT, HELD, INVALID, OTHER, UNSUPPORTED, Finding, Reason, Subject
from .._model.history import History
from .._model.options import Options, Policy
from .._reconcile.ledger import Ledger
from .._sources.table import TOOLS
from .agy_checks import AgyChecks
from .audit import Audit
from .drift import check_drift
from .guardrails import check_guardrails
from .inspection import Inspection, file_subject
from .layout import Layout

BAD_LEDGER = Reason("ledger_unreadable", INVALID, "{problem}")
NOT_MIGRATED = Reason("not_migrated", ADAPTED, "No migration is recorded in this home. Only agy's files were checked.")
REPOSITORY_GONE = Reason("repository_gone", ADAPTED, "It was migrated and is not there now, so it was not checked.")
AGY_BROKEN = Reason("agy_broken", INVALID, "`agy --version` gives no version. Install agy again, or check agy_path.")
AGY_TOO_OLD = Reason("agy_below_policy", INVALID, "{problem}")
LOSSES_UNKNOWN = Reason(
    "lost_guardrails_unknown",
    INVALID,
    "The policy allows no lost guardrail, and release 1.0.0 did not record those. Run the migration again.",
)

_GRAVEST_FIRST = (INVALID, CONFLICT, HELD, UNSUPPORTED, ADAPTED)


def examine(
    options: Options,
    recorded: Ledger,
    damage: str,
    left_behind: Callable[[str], list[str]],
    *,
    run_agy: bool = True,
    timeout: int = 30,
    extra_path: Sequence[str] = (),
) -> dict[str, Any]:
    """`damage` says why the ledger could not be read, if so."""
    program = binary.find_agy(options.home, options.agy_path)
    version = binary.installed_version(program) if program and run_agy else None
    inspection = Inspection(options, version, extra_path)
    layout = Layout(inspection)
    agy: dict[str, Any] = {
        "found": program is not None,
        "path": program,
        "version": version and ".".join(map(str, version)),
        **dict.fromkeys(("models", "plugins", "mcp_servers", "agents", "hooks_loaded")),
    }
    if not recorded.records:
        reason = BAD_LEDGER.saying(problem=damage) if damage else NOT_MIGRATED
        inspection.report(file_subject(OTHER, inspection.paths.ledger), reason)
    projects = _projects(inspection, recorded)
    layout.check(projects)
    check_drift(inspection, recorded)
    if recorded.records or inspection.sources.existing() or not options.require_source:
        _check_version(inspection, options, program, version)
        Audit(inspection, options, History(recorded.records, recorded.folders)).check(projects)
    check_guardrails(inspection, recorded)
    if options.policy.fail_on_lost_guardrail and recorded.records and not recorded.home:
        inspection.report(file_subject(OTHER, inspection.paths.ledger), LOSSES_UNKNOWN)
    if program and version:
        agy.update(AgyChecks(inspection, program, timeout).facts())
    elif program and run_agy:
        inspection.report(file_subject(OTHER, program), AGY_BROKEN)

    behind = {tool: left_behind(tool) for tool in inspection.sources.existing() if recorded.records}
    findings = sorted(inspection.findings, key=lambda finding: _GRAVEST_FIRST.index(finding.reason.outcome))
    problems = sum(_is_a_problem(it, options.policy) for it in findings)
    healthy = not problems
    folders = inspection.sources.as_result(recorded, behind, is_healthy=healthy)
    return {
        "changed": False,
        "changes": [],
        "healthy": healthy,
        "msg": " ".join(
            [_verdict(problems, findings), *(_on_deleting(tool, it) for tool, it in folders.items() if it["exists"])]
        ),
        "home": options.home,
        "migrated": bool(recorded.records),
        "findings": [finding.as_result() for finding in findings],
        "repositories": projects,
        "always_on_tokens": layout.always_on_tokens(),
        "source_folders": folders,
        "agy": agy,
    }


def _check_version(inspection: Inspection, options: Options, program: str | None, version: Version | None) -> None:
    """The policy's demand is checked even where agy's own checks are off."""
    if least := options.policy.min_agy_version:
        version = version or (binary.installed_version(program) if program else None)
        if problem := shortfall(program, version, least):
            inspection.report(Subject(OTHER, "program", "agy", program or "agy"), AGY_TOO_OLD.saying(problem=problem))


def _projects(inspection: Inspection, recorded: Ledger) -> list[str]:
    projects = []
    for path in sorted({claim.repository for claim in recorded.claims()} - {""}):
        if os.path.isdir(path):
            projects.append(path)
        else:
            inspection.report(Subject(OTHER, "repository", os.path.basename(path), path), REPOSITORY_GONE)
    return projects


def _is_a_problem(finding: Finding, policy: Policy) -> bool:
    if finding.loses_guardrail and finding.reason.code in policy.accept_lost_guardrails:
        return False
    return finding.reason.outcome == INVALID or (finding.loses_guardrail and policy.fail_on_lost_guardrail)


def _verdict(problems: int, findings: Sequence[Finding]) -> str:
    verdict = f"Unhealthy: {counted(problems, 'problem')}." if problems else "Healthy."
    counts = {
        "Lost guardrails": sum(it.loses_guardrail for it in findings),
        "Changed since the migration": sum(it.reason.outcome == CONFLICT and not it.loses_guardrail for it in findings),
    }
    return " ".join([verdict, *(f"{what}: {count}." for what, count in counts.items() if count)])


def _on_deleting(tool: str, folder: dict[str, Any]) -> str:
    name = f"the {TOOLS[tool].title} folder {folder['path']}"
    if folder["can_be_deleted"]:
        return f"agy does not need {name}: it can be deleted, with its transcripts and whatever cannot move."
    return " ".join([f"Keep {name}.", *folder["keep_because"]])
