"""The hosts' records as one document: report.json. The console and the page are views of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ...module_utils._model.findings import OTHER, OUTCOMES
from ...module_utils._model.options import RESOURCES
from .attention import attention, failures
from .record import Json, now
from .statuses import STATUSES

FORMAT = 1


def build_report(hosts: Sequence[Json], halt: Json | None = None) -> Json:
    latest = max(hosts, key=lambda host: host["recorded"])
    statuses = Counter(host["status"] for host in hosts)
    users = [user for host in hosts for user in host["users"]]
    return {
        "format": FORMAT,
        "generated": now(),
        "action": latest["action"],
        "check_mode": latest["check_mode"],
        "waves": max(host["wave"] or 0 for host in hosts),
        "halt": halt,
        "totals": {
            "hosts": len(hosts),
            "users": len(users),
            "changes": sum(user["change_count"] for user in users),
            "withdrawn": sum(user["withdrawn_count"] for user in users),
            "verified": sum(bool(user["doctor"]) for user in users),
            "ready_to_delete": sum(map(_is_ready_to_delete, users)),
            "statuses": {status: statuses[status] for status in STATUSES if statuses[status]},
            "resources": _outcomes(users),
        },
        "failures": failures(hosts),
        "attention": attention(hosts),
        "hosts": list(hosts),
    }


def _is_ready_to_delete(user: Json) -> bool:
    return bool(user["doctor"]) and all(it["can_be_deleted"] for it in user["doctor"]["source_folders"].values())


def _outcomes(users: Iterable[Json]) -> Json:
    totals: dict[str, Counter[str]] = {name: Counter() for name in (*RESOURCES, OTHER)}
    for user in users:
        for name, resource in user["resources"].items():
            counts = {outcome: sum(kinds.values()) for outcome, kinds in resource["outcomes"].items()}
            totals.setdefault(name, Counter()).update(counts)
    return {name: {it: counts[it] for it in OUTCOMES if counts[it]} for name, counts in totals.items() if counts}
