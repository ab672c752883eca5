"""Every host's progress as one document: report.json. The console and the page are views of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from typing import Any

from ..module_utils._model.findings import OTHER, OUTCOMES
from ..module_utils._model.options import RESOURCES
from ._attention import attention, failures
from ._progress import DOCTOR, FAILED, UNDO, UNREACHABLE, HostProgress, UserProgress, message_of, trouble_in
from ._review import Review
from ._waves import halt_reason

Json = dict[str, Any]

FORMAT = 1
NOT_RUN, UNHEALTHY, DRIFTED, PENDING = "not_run", "unhealthy", "drifted", "pending"
CHANGED, UP_TO_DATE, HEALTHY, NOTHING = "changed", "up_to_date", "healthy", "nothing"
# Most urgent first: a host has the first status that one of its users has.
STATUSES = (FAILED, UNREACHABLE, NOT_RUN, UNHEALTHY, DRIFTED, PENDING, CHANGED, UP_TO_DATE, HEALTHY, NOTHING)


def build_report(progress: Mapping[str, HostProgress], *, check_mode: bool, threshold: int | None) -> Json:
    """Also collects the proposals for review, whose files the report names."""
    waves = _waves(progress)
    numbers = {name: number for number, wave in enumerate(waves, 1) for name in wave}
    hosts = [_host(name, host, numbers.get(name), check_mode) for name, host in progress.items()]
    statuses = Counter(host["status"] for host in hosts)
    users = [user for host in hosts for user in host["users"]]
    return {
        "format": FORMAT,
        "generated": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "action": next((host.setup["action"] for host in progress.values() if "action" in host.setup), "migrate"),
        "check_mode": check_mode,
        "waves": len(waves),
        "halt": None if threshold is None else _halt(progress, waves, threshold),
        "totals": {
            "hosts": len(hosts),
            "users": len(users),
            "changes": sum(user["change_count"] for user in users),
            "statuses": {status: statuses[status] for status in STATUSES if statuses[status]},
            "resources": _outcomes(users),
        },
        "failures": failures(hosts),
        "attention": attention(hosts),
        "hosts": hosts,
    }


def status_label(status: str, report: Json) -> str:
    is_rollback = report["action"] == "roll_back"
    special = {
        PENDING: "would roll back" if is_rollback else "would migrate",
        CHANGED: "rolled back" if is_rollback else "migrated",
        NOTHING: "nothing to roll back" if is_rollback else "nothing to migrate",
        **({NOTHING: "not migrated"} if report["action"] == "verify" else {}),
    }
    return special.get(status, status.replace("_", " "))


def title(report: Json) -> str:
    name = {"migrate": "migration", "roll_back": "rollback", "verify": "health check"}[report["action"]]
    return f"Antigravity {name}" + (": dry run" if report["check_mode"] else "")


def _waves(progress: Mapping[str, HostProgress]) -> list[list[str]]:
    """A wave is known by its first host."""
    waves: dict[str | None, list[str]] = {}
    for name, host in progress.items():
        if host.setup:
            waves.setdefault(host.setup.get("wave"), []).append(name)
    return list(waves.values())


def _halt(progress: Mapping[str, HostProgress], waves: list[list[str]], threshold: int) -> Json | None:
    waiting = len(progress)
    for number, wave in enumerate(waves, 1):
        waiting -= len(wave)
        reason = halt_reason([progress[name].trouble for name in wave], threshold, is_first=number == 1)
        if reason and waiting:
            return {"wave": number, "reason": reason}
    return None


def _host(name: str, host: HostProgress, wave: int | None, check_mode: bool) -> Json:
    users = []
    for label, progress in host.users.items():
        user = _user(name, label, progress, _status(progress, host.setup["action"], check_mode))
        # Discovery also offers the accounts whose home it could not look into.
        has_source = any(it["exists"] for it in (user["doctor"] or {}).get("source_folders", {}).values())
        if has_source or not (progress.account["discovered"] and user["status"] == NOTHING):
            users.append(user)
    own = trouble_in(host.setup) or (NOTHING if host.setup else NOT_RUN)
    return {
        "name": name,
        "status": min([own, *(user["status"] for user in users)], key=STATUSES.index),
        "wave": wave,
        "error": message_of(host.setup) if trouble_in(host.setup) else None,
        "users": users,
    }


def _status(user: UserProgress, action: str, check_mode: bool) -> str:
    if user.setback:
        return trouble_in(user.setback) or FAILED
    if action == "verify" and (health := user.health):
        return UNHEALTHY if not health["healthy"] else HEALTHY if health["migrated"] else NOTHING
    if not user.plan:
        return NOT_RUN
    if not user.plan["change_count"]:
        return UP_TO_DATE if user.plan["sources"] else NOTHING
    if not check_mode:
        return CHANGED
    was_migrated = any(resource["migrated_before"] for resource in user.plan["resources"].values())
    return DRIFTED if was_migrated and action == "migrate" else PENDING


def _user(host: str, label: str, user: UserProgress, status: str) -> Json:
    plan, doctor = user.plan, user.results.get(DOCTOR)
    review = _review(host, user)
    # The plan of a user who failed on the way is not what happened. That of one who failed in planning says why.
    told = plan if not user.setback or trouble_in(plan) else {}
    return {
        "name": label,
        "home": plan.get("home") or (doctor or {}).get("home"),
        "status": status,
        "error": _error(user),
        "sources": list(plan.get("sources", ())),
        "change_count": told.get("change_count", 0),
        "changes": list(told.get("changes", ())),
        "resources": {} if user.setback else dict(plan.get("resources", {})),
        "findings": [_under_review(finding) if review else finding for finding in told.get("findings", ())],
        "projects": [] if user.setback else list(plan.get("projects", ())),
        "review": review,
        "doctor": user.health,
    }


def _error(user: UserProgress) -> str | None:
    if not user.setback:
        return None
    undone = user.to_undo if UNDO in user.results and not trouble_in(user.results[UNDO]) else []
    kept = [name for name in user.written if name not in undone]
    sentences = [message_of(user.setback).removesuffix(".") + "."]
    if undone:
        sentences.append(f"Taken back: {', '.join(undone)}.")
    if kept:
        sentences.append(f"This run's changes to {', '.join(kept)} stay. Run again to finish.")
    return " ".join(sentences)


def _review(host: str, user: UserProgress) -> Json | None:
    if not user.account["review_dir"] or "proposal" not in user.plan or user.setback:
        return None
    review = Review(user.account["review_dir"], host, user.account["user"])
    return {
        "undecided": review.collect(user.plan["proposal"]),
        "proposed": str(review.proposed) if review.proposed.exists() else None,
        "approved": str(review.approved) if review.approved.exists() else None,
    }


def _under_review(finding: Json) -> Json:
    """The module points at the proposal on the host, which does not count while the controller has the review."""
    if finding["reason"] != "proposed":
        return finding
    return {**finding, "detail": "It is applied once it is in the user's file in the review folder's approved/."}


def _outcomes(users: Iterable[Json]) -> Json:
    totals: dict[str, Counter[str]] = {name: Counter() for name in (*RESOURCES, OTHER)}
    for user in users:
        for name, resource in user["resources"].items():
            totals[name].update({outcome: sum(kinds.values()) for outcome, kinds in resource["outcomes"].items()})
    return {name: {it: counts[it] for it in OUTCOMES if counts[it]} for name, counts in totals.items() if counts}
