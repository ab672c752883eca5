"""A run as every module returns it. Changes, diff and findings all come from the one plan."""

from __future__ import annotations

from typing import Any

from .._base.files import encodable, is_within
from .._base.text import counted
from .._migrate.inventory import in_use, moved
from .._migrate.registration import registered
from .._migrate.run import Run
from .._migrate.sources import GONE
from .._migrate.withdrawals import REMOVED
from .._model.findings import OTHER, PAUSED
from .._model.options import PAGE, RESOURCES
from .accounts import own_account

_ORDER = {resource: position for position, resource in enumerate((*RESOURCES, OTHER))}


def as_result(run: Run, *, diff: bool, brief: bool, with_proposal: bool) -> dict[str, Any]:
    context, plan = run.context, run.plan
    findings = sorted(plan.findings, key=lambda finding: _ORDER.get(finding.subject.resource, len(_ORDER)))
    sources = [source.name for source in context.setup.sources] if context.options.state != "absent" else []
    result: dict[str, Any] = {
        "changed": bool(plan.changes),
        "msg": _message(run, sources),
        "home": context.options.home,
        "sources": sources,
        "detached": plan.after.detached_tools(),
        "removal_stopped": dict(run.stopped),
        "subfolders": _subfolders(run),
        "withdrawn_count": _withdrawn(run),
        "change_count": len(plan.changes),
        "changes": [] if brief else [change.as_result() for change in plan.changes],
        "findings": [
            {**it.as_result(), "notice": bool(it.notices)}
            for it in findings
            if not (brief and it.arrived) or it.notices
        ],
        "resources": _by_resource(run),
        "projects": _projects(run),
        "moved": moved(run),
        "uses": in_use(run),
        "account": own_account(),
    }
    if diff:
        result["diff"] = _diff(run)
    if with_proposal and "proposal" in run.outputs:
        result["proposal"] = run.outputs["proposal"]
    return encodable(result)


def _diff(run: Run) -> list[dict[str, str]]:
    """Our own code is of no interest file by file."""
    paths, changes = run.context.paths, [it for it in run.plan.changes if it.type != "folder"]
    diff = [it.as_diff() for it in changes if not is_within(it.path, paths.runtime)]
    if runtime := [it.action for it in changes if is_within(it.path, paths.runtime)]:
        before = "" if set(runtime) == {"create"} else "the runtime for hooks, rules and servers, from an earlier run\n"
        after = "" if set(runtime) == {"remove"} else "the runtime for hooks, rules and servers\n"
        diff.append({"before_header": paths.runtime, "after_header": paths.runtime, "before": before, "after": after})
    return diff


def _subfolders(run: Run) -> dict[str, list[str]]:
    """A name that is not UTF-8 would not come back as it is, so its repository is walked again."""
    return {root: it for root, it in run.context.setup.finder.found().items() if "".join([root, *it]).isprintable()}


def _withdrawn(run: Run) -> int:
    return sum(finding.reason.code == REMOVED.code for finding in run.plan.findings)


def _message(run: Run, sources: list[str]) -> str:
    count = len(run.plan.changes)
    left = [finding for finding in run.plan.findings if finding.subject.kind == "leftover"]
    if run.context.options.state == "absent" and left:
        return f"rolled back, but for {len(left)} left in place: see the findings"
    if count:
        withdrawn = f", {_withdrawn(run)} withdrawn" if _withdrawn(run) else ""
        return counted(count, "change") + withdrawn + "; a removal was stopped" * bool(run.stopped)
    if any(finding.reason == PAUSED for finding in run.plan.findings):
        return "paused"
    if run.stopped:
        return "nothing removed: the source is " + ("gone" if set(run.stopped.values()) == {GONE} else "not as it was")
    if run.context.options.state == "absent":
        return "nothing to roll back"
    return "up to date" if sources or run.plan.after.records else "nothing to migrate"


def _by_resource(run: Run) -> dict[str, Any]:
    plan = run.plan
    # Tidying up after a killed run belongs to no resource, so the first one does it.
    busy = plan.busy.intersection(run.resources) or (run.resources[:1] if plan.changes else ())
    earlier = {claim.resource for claim in plan.before.claims() if PAGE not in claim.opt_ins}
    names = [*run.resources, *([OTHER] if any(it.subject.resource == OTHER for it in plan.findings) else [])]
    summary: dict[str, Any] = {
        name: {"changed": name in busy, "migrated_before": name in earlier, "outcomes": {}} for name in names
    }
    for subject, reason, *_ in plan.findings:
        if subject.resource in summary:
            kinds = summary[subject.resource]["outcomes"].setdefault(reason.outcome, {})
            kinds[subject.kind] = kinds.get(subject.kind, 0) + 1
    return summary


def _projects(run: Run) -> list[dict[str, str]]:
    records = run.plan.after.records
    claims = run.plan.after.claims()
    projects = {claim.repository for claim in claims if claim.resource != "claudemd"} - {""}
    return list(registered(run.context, records, sorted(projects)))
