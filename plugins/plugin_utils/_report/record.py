"""What one run did on one host, made from the modules' results. Every report is made from these records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

from .statuses import (
    CHANGED,
    DRIFTED,
    HEALTHY,
    MIGRATE,
    NOTHING,
    PENDING,
    REMOVAL_STOPPED,
    UNHEALTHY,
    UP_TO_DATE,
    VERIFY,
    most_urgent,
)

Json = dict[str, Any]
Result = Mapping[str, Any]


class Failure(NamedTuple):
    # FAILED or UNREACHABLE.
    kind: str
    message: str


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def host_record(name: str, action: str, *, check_mode: bool, status: str = NOTHING, error: str | None = None) -> Json:
    """It has no users yet."""
    run = {"action": action, "check_mode": check_mode, "recorded": now()}
    return {"name": name, **run, "status": status, "wave": None, "error": error, "users": []}


def with_user(host: Json, user: Json) -> Json:
    return {**host, "status": most_urgent([host["status"], user["status"]]), "users": [*host["users"], user]}


def user_record(host: Json, name: str, results: Mapping[str, Result], failure: Failure | None = None) -> Json:
    """`results` has agy_migration's under `plan`, agy_doctor's under `doctor` and agy_smoke's under `smoke`."""
    plan, doctor = results.get("plan", {}), results.get("doctor", {})
    health = _health(doctor, results.get("smoke", {}))
    # The plan of a user who failed is not what happened. But the findings of a plan that was refused say why.
    done = {} if failure else plan
    return {
        "name": name,
        **{key: host[key] for key in ("action", "check_mode", "recorded")},
        "home": plan.get("home") or doctor.get("home"),
        "status": failure.kind if failure else _status(host, plan, health),
        "error": failure.message if failure else None,
        "sources": list(plan.get("sources", ())),
        "change_count": done.get("change_count", 0),
        "withdrawn_count": done.get("withdrawn_count", 0),
        "removal_stopped": dict(done.get("removal_stopped", {})),
        "changes": list(done.get("changes", ())),
        "resources": dict(done.get("resources", {})),
        "findings": list((plan if plan.get("failed") else done).get("findings", ())),
        "projects": list(done.get("projects", ())),
        "review": None,
        "doctor": health,
    }


def has_no_setup(user: Json) -> bool:
    folders = user["doctor"]["source_folders"].values() if user["doctor"] else ()
    return user["status"] == NOTHING and not any(folder["exists"] for folder in folders)


def problems(host: Json) -> list[str]:
    """A sentence on each thing that makes the host fail."""
    users: Sequence[Json] = host["users"]
    health_problems = [f"{it['name']}: {it['doctor']['summary']}" for it in users if it["status"] == UNHEALTHY]
    return [*dict.fromkeys(it["error"] for it in (host, *users) if it["error"]), *health_problems]


def _status(host: Json, plan: Result, health: Json | None) -> str:
    if host["action"] == VERIFY and health:
        return UNHEALTHY if not health["healthy"] else HEALTHY if health["migrated"] else NOTHING
    if plan.get("removal_stopped"):
        return REMOVAL_STOPPED
    if not plan["change_count"]:
        return UP_TO_DATE if plan["sources"] or plan.get("detached") else NOTHING
    if not host["check_mode"]:
        return CHANGED
    was_migrated = any(resource["migrated_before"] for resource in plan["resources"].values())
    return DRIFTED if was_migrated and host["action"] == MIGRATE else PENDING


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
