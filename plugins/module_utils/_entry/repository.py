"""A checkout's conversion, as its module returns it. Paths are relative, so that a result reads the same anywhere."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .._base.files import encodable
from .._base.text import counted
from .._formats.values import printable
from .._model.findings import ADAPTED, MIGRATED, OUTCOMES
from .._reconcile.checkout import CheckoutPlan
from .._repository.conversion import convert_checkout
from .arguments import check_version_option


def convert(params: dict[str, Any], *, dry_run: bool, diff: bool) -> dict[str, Any]:
    check_version_option(params["agy_version"])
    plan = convert_checkout(**params, dry_run=dry_run)

    def relative(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: it.replace(f"{plan.root}/", "") if isinstance(it, str) else it for name, it in fields.items()}

    changes = [relative(change.as_result()) for change in plan.changes]
    findings = sorted(
        (relative(finding.as_result()) for finding in plan.findings),
        key=lambda it: (OUTCOMES.index(it["outcome"]), it["source"], it["name"]),
    )
    lines = [f"{it['action']} {it['path']}" for it in changes]
    lines += [
        f"{it['outcome']}: {it['kind']} {it['name']} ({it['reason']}). {it['detail']}"
        for it in findings
        if it["outcome"] != MIGRATED
    ]
    message = _message(plan, params["state"])
    result = {"changed": bool(changes), "msg": message, "changes": changes, "findings": findings}
    result["report"] = [message, *map(printable, lines)]
    return encodable({**result, **({"diff": [relative(it.as_diff()) for it in plan.changes]} if diff else {})})


def _message(plan: CheckoutPlan, state: str) -> str:
    count, counts = len(plan.changes), Counter(finding.reason.outcome for finding in plan.findings)
    is_empty = state == "absent" or not counts.keys() & {MIGRATED, ADAPTED}
    unchanged = ("nothing to remove" if state == "absent" else "nothing to convert") if is_empty else "up to date"
    outcomes = ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if counts[outcome])
    return (counted(count, "change") if count else unchanged) + (f"; {outcomes}" if outcomes else "")
