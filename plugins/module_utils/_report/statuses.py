"""What a run can say of a user or a host, and the words for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

MIGRATE, DETACH, ROLL_BACK, VERIFY = "migrate", "detach", "roll_back", "verify"

FAILED, UNREACHABLE, NOT_RUN, UNHEALTHY = "failed", "unreachable", "not_run", "unhealthy"
REMOVAL_STOPPED, DRIFTED, PENDING, CHANGED = "removal_stopped", "drifted", "pending", "changed"
PAUSED, UP_TO_DATE, HEALTHY, NOTHING = "paused", "up_to_date", "healthy", "nothing"
TO_RETRY = (FAILED, NOT_RUN, UNREACHABLE)
TO_FOLLOW_UP = (FAILED, UNREACHABLE, NOT_RUN, UNHEALTHY, REMOVAL_STOPPED)
# Most urgent first.
STATUSES = (*TO_FOLLOW_UP, DRIFTED, PENDING, CHANGED, PAUSED, UP_TO_DATE, HEALTHY, NOTHING)

# How far a home has come.
STAGES = NOT_STARTED, PLANNED, MIGRATED, VERIFIED, DETACHED = (
    "not_started",
    "planned",
    "migrated",
    "verified",
    "detached",
)

_TITLES = {MIGRATE: "migration", DETACH: "detachment", ROLL_BACK: "rollback", VERIFY: "health check"}
_LABELS = {
    MIGRATE: {PENDING: "would migrate", CHANGED: "migrated", NOTHING: "nothing to migrate"},
    DETACH: {PENDING: "would detach", CHANGED: "detached", NOTHING: "nothing to detach"},
    ROLL_BACK: {PENDING: "would roll back", CHANGED: "rolled back", NOTHING: "nothing to roll back"},
    VERIFY: {NOTHING: "not migrated"},
}


def most_urgent(statuses: Iterable[str]) -> str:
    return min(statuses, key=STATUSES.index, default=NOTHING)


def status_label(status: str, action: str) -> str:
    return _LABELS[action].get(status, status.replace("_", " "))


def title(run: Mapping[str, Any]) -> str:
    return f"Antigravity {_TITLES[run['action']]}" + (": dry run" if run["check_mode"] else "")
