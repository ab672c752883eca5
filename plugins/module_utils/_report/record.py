"""What one run did on one host, made from the modules' results. Every report is made from these records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

from .._agy.versions import NO_AGY, UNKNOWN_AGY
from .._model.options import RESOURCES
from .statuses import (
    CHANGED,
    DETACH,
    DETACHED,
    DRIFTED,
    HEALTHY,
    MIGRATE,
    MIGRATED,
    NOT_STARTED,
    NOTHING,
    PAUSED,
    PENDING,
    PLANNED,
    REMOVAL_STOPPED,
    ROLL_BACK,
    STAGES,
    UNHEALTHY,
    UP_TO_DATE,
    VERIFIED,
    VERIFY,
    most_urgent,
)

Json = dict[str, Any]
Result = Mapping[str, Any]

# An account's name until a module has said it: only SSH knows whom it logs in as.
LOGIN_USER = "login user"


class Failure(NamedTuple):
    # FAILED or UNREACHABLE.
    kind: str
    message: str


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def host_record(name: str, action: str, *, check_mode: bool, status: str = NOTHING) -> Json:
    """It has no users yet."""
    run = {"action": action, "check_mode": check_mode, "recorded": now()}
    return {
        "name": name,
        "hostname": None,
        **run,
        "status": status,
        "stage": None,
        "wave": None,
        "error": None,
        "users": [],
    }


def with_user(host: Json, user: Json, hostname: str | None = None) -> Json:
    updated = {
        **host,
        "hostname": hostname or host["hostname"],
        "status": most_urgent([host["status"], user["status"]]),
    }
    return with_users(updated, [*host["users"], user])


def with_users(host: Json, users: list[Json]) -> Json:
    """A host has come as far as the last of its users who have something to migrate."""
    stages = [user["stage"] for user in users if user["stage"] and not has_no_setup(user)]
    return {**host, "stage": min(stages, key=STAGES.index, default=None), "users": users}


def stages_reached(host: Json) -> list[str]:
    """A host can be detached without ever having passed a health check."""
    stages = STAGES[1 : STAGES.index(host["stage"] or NOT_STARTED) + 1]
    is_verified = all(_has_passed(user["doctor"]) for user in host["users"] if user["stage"] == DETACHED)
    return [stage for stage in stages if stage != VERIFIED or is_verified]


def _has_passed(health: Json | None) -> bool:
    return bool(health and health["healthy"] and health["agy"]["found"])


def account_in(results: Mapping[str, Result]) -> Result:
    """The real `user` and `host` names, if a module got as far as telling them."""
    return next((result["account"] for result in results.values() if "account" in result), {})


def user_record(host: Json, name: str, results: Mapping[str, Result], failure: Failure | None = None) -> Json:
    """`results` has agy_migration's under `plan`, agy_doctor's under `doctor` and agy_smoke's under `smoke`."""
    plan, doctor = results.get("plan", {}), results.get("doctor", {})
    health = _health(doctor, results.get("smoke", {}))
    # The plan of a user who failed is not what happened. But the findings of a plan that was refused say why.
    done = {} if failure else plan
    return {
        "name": account_in(results).get("user", name) if name == LOGIN_USER else name,
        **{key: host[key] for key in ("action", "check_mode", "recorded")},
        "home": plan.get("home") or doctor.get("home"),
        "status": failure.kind if failure else _status(host, plan, health),
        "stage": None if failure else _stage(host, plan, health),
        "error": failure.message if failure else None,
        "sources": list(plan.get("sources", ())),
        "change_count": done.get("change_count", 0),
        "withdrawn_count": done.get("withdrawn_count", 0),
        "removal_stopped": dict(done.get("removal_stopped", {})),
        "changes": list(done.get("changes", ())),
        "resources": dict(done.get("resources", {})),
        "findings": list((plan if plan.get("failed") else done).get("findings", ())),
        "moved": dict(done.get("moved", {})),
        "uses": {"agy_versions": [agy_version(health)]} if health else dict(plan.get("uses", {})),
        "projects": list(done.get("projects", ())),
        "review": None,
        "doctor": health,
    }


def agy_version(health: Json) -> str:
    return str(health["agy"]["version"] or (UNKNOWN_AGY if health["agy"]["found"] else NO_AGY))


def has_no_setup(user: Json) -> bool:
    folders = user["doctor"]["source_folders"].values() if user["doctor"] else ()
    return user["status"] == NOTHING and not any(folder["exists"] for folder in folders)


def problems(host: Json) -> list[str]:
    """A sentence on each thing that makes the host fail."""
    users: Sequence[Json] = host["users"]
    health_problems = [f"{it['name']}: {it['doctor']['summary']}" for it in users if it["status"] == UNHEALTHY]
    return [*dict.fromkeys(it["error"] for it in (host, *users) if it["error"]), *health_problems]


def _status(host: Json, plan: Result, health: Json | None) -> str:
    if _is_paused(health or plan) and (not health or health["healthy"]):
        return PAUSED
    if host["action"] == VERIFY and health:
        return UNHEALTHY if not health["healthy"] else HEALTHY if health["migrated"] else NOTHING
    if plan["removal_stopped"]:
        return REMOVAL_STOPPED
    is_migrated = was_migrated(plan) and host["action"] != ROLL_BACK
    if not plan["change_count"]:
        return UP_TO_DATE if plan["sources"] or is_migrated else NOTHING
    if not host["check_mode"]:
        return CHANGED
    return DRIFTED if is_migrated and host["action"] == MIGRATE else PENDING


def _is_paused(result: Result) -> bool:
    return any(finding["reason"] == PAUSED for finding in result["findings"])


def _stage(host: Json, plan: Result, health: Json | None) -> str | None:
    """None where this run does not tell."""
    if health:
        folders = [it for it in health["source_folders"].values() if it["exists"] or it.get("detached")]
        if not health["migrated"]:
            return NOT_STARTED
        is_detached = folders and all(it.get("detached") for it in folders)
        return DETACHED if is_detached else VERIFIED if _has_passed(health) else MIGRATED
    if _is_paused(plan):
        return NOT_STARTED
    is_pending = host["check_mode"] and plan["change_count"]
    if host["action"] == ROLL_BACK:
        return NOT_STARTED if set(RESOURCES) <= set(plan["resources"]) and not is_pending else None
    if plan["detached"] and not (is_pending and host["action"] == DETACH) and not _follows_a_source(plan):
        return DETACHED
    if was_migrated(plan):
        return MIGRATED
    return PLANNED if is_pending else MIGRATED if plan["sources"] or plan["change_count"] else NOT_STARTED


def was_migrated(plan: Result) -> bool:
    return any(resource["migrated_before"] for resource in plan["resources"].values())


def _follows_a_source(plan: Result) -> bool:
    return bool(set(plan["sources"]) - set(plan["detached"]))


def _health(doctor: Result, smoke: Result) -> Json | None:
    """What the doctor found stands even if the smoke test could not run."""
    if "healthy" not in doctor:
        return None
    ran = {key: smoke[key] for key in ("passed", "checks", "loads_git_excluded_rules")} if "checks" in smoke else None
    return {
        "healthy": doctor["healthy"] and smoke.get("passed", True),
        "summary": f"{smoke['msg']} Files: {doctor['msg']}" if ran else doctor["msg"],
        **{key: doctor[key] for key in ("migrated", "source_folders", "agy")},
        "smoke": ran,
        "findings": [*doctor["findings"], *smoke.get("findings", ())],
    }
