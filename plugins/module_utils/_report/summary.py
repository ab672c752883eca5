"""The hosts' records as one document: report.json. The console and the page are views of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from .._model.findings import OTHER, OUTCOMES
from .._model.options import RESOURCES
from .attention import attention, failures, unreachable
from .inventory import inventory
from .record import Json, now, stages_reached
from .statuses import STAGES, STATUSES

FORMAT = 2


def build_report(hosts: Sequence[Json], latest: Json | None = None) -> Json:
    """`latest` has the action and the mode of the last run. By default they are those of the newest record."""
    latest = latest or max(hosts, key=lambda host: host["recorded"])
    statuses = Counter(host["status"] for host in hosts)
    users = [user for host in hosts for user in host["users"]]
    # Changes that were planned and changes that were made do not add up.
    alike = [user for user in users if all(user[key] == latest[key] for key in ("action", "check_mode"))]
    reached = Counter(stage for host in hosts for stage in stages_reached(host))
    return {
        "format": FORMAT,
        "generated": now(),
        "action": latest["action"],
        "check_mode": latest["check_mode"],
        "waves": max(host["wave"] or 0 for host in hosts),
        "halt": None,
        "retry": None,
        "totals": {
            "hosts": len(hosts),
            "users": len(users),
            "changes": sum(user["change_count"] for user in alike),
            "withdrawn": sum(user["withdrawn_count"] for user in alike),
            "verified": sum(bool(user["doctor"]) for user in users),
            "ready_to_delete": sum(map(_is_ready_to_delete, users)),
            "statuses": {status: statuses[status] for status in STATUSES if statuses[status]},
            "stages": {stage: reached[stage] for stage in STAGES[1:]},
            "resources": _outcomes(users),
        },
        "failures": failures(hosts),
        "unreachable": unreachable(hosts),
        "attention": attention(hosts),
        "inventory": inventory(hosts),
        "rejected": [],
        "hosts": list(hosts),
    }


def _is_ready_to_delete(user: Json) -> bool:
    """The doctor judges the folders before the smoke test, which may still fail."""
    health = user["doctor"]
    return bool(health and health["healthy"]) and all(it["can_be_deleted"] for it in health["source_folders"].values())


def _outcomes(users: Iterable[Json]) -> Json:
    totals: dict[str, Counter[str]] = {name: Counter() for name in (*RESOURCES, OTHER)}
    for user in users:
        for name, resource in user["resources"].items():
            counts = {outcome: sum(kinds.values()) for outcome, kinds in resource["outcomes"].items()}
            totals.setdefault(name, Counter()).update(counts)
    return {name: {it: counts[it] for it in OUTCOMES if counts[it]} for name, counts in totals.items() if counts}
