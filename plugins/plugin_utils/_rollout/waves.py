"""Wave sizes, and when a rollout must halt."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils._base.errors import MigrationError
from ...module_utils._base.text import counted
from ...module_utils._report.record import Json
from ...module_utils._report.statuses import FAILED, UNREACHABLE

ROLLOUT = "__agy_migrate_rollout"
_SIZE = re.compile(r"[1-9][0-9]*%?")


def parse_waves(value: object) -> list[str]:
    sizes = [str(size).strip() for size in (value if isinstance(value, list) else str(value).split(","))]
    if not (sizes and all(_SIZE.fullmatch(size) for size in sizes)):
        raise MigrationError("agy_migrate_waves takes numbers of hosts or percentages, such as 1,10%,100%.")
    return sizes


def parse_threshold(value: object) -> int:
    text = str(value).removesuffix("%")
    if not (text.isdecimal() and int(text) <= 100):
        raise MigrationError("agy_migrate_max_fail_percentage takes a whole number from 0 to 100.")
    return int(text)


def halt_reason(statuses: Sequence[str], threshold: int, *, is_first: bool) -> str | None:
    """Takes each host's status in one wave. A sleeping laptop is no failure, but it is no canary either."""
    reached, failed = len(statuses) - statuses.count(UNREACHABLE), statuses.count(FAILED)
    if failed * 100 > threshold * reached:
        return f"{failed} of {counted(reached, 'host')} that answered failed, and the limit is {threshold}%"
    if is_first and not reached and threshold < 100:
        return "no host of the first wave answered, so nothing was tried out"
    return None


def first_halt(records: Sequence[Json], threshold: int) -> Json | None:
    """Where the rollout stopped or, in a dry run, would. After the last wave there is nothing to stop."""
    waves: dict[int | None, list[str]] = {}
    for record in records:
        waves.setdefault(record["wave"], []).append(record["status"])
    waiting = len(records)
    for number in filter(None, waves):
        waiting -= len(waves[number])
        if waiting and (reason := halt_reason(waves[number], threshold, is_first=number == 1)):
            return {"wave": number, "reason": reason}
    return None
