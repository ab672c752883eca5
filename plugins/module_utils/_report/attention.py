"""What needs a person, grouped across the hosts of a report."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from .._model.findings import ADAPTED, CONFLICT, HELD, INVALID, MIGRATED, UNSUPPORTED
from .names import PREFIX
from .record import Json
from .statuses import FAILED, UNREACHABLE

WITHDRAWN, SOURCE_GONE, CONFIRM_REMOVAL = "withdrawn", "source_gone", "confirm_removal"

_MOST_URGENT_FIRST = (CONFLICT, INVALID, HELD, ADAPTED, UNSUPPORTED, MIGRATED)
_HOME = re.compile(r"(?<!\S)/(?:home|Users)/[^/\s]+/")
_NAMES_SHOWN = 5


def all_findings(user: Json) -> list[Json]:
    return [*user["findings"], *(user["doctor"] or {}).get("findings", ())]


def needs_attention(finding: Json) -> bool:
    return finding["outcome"] not in (MIGRATED, ADAPTED) or bool(finding.get("notice"))


def is_about_removal(finding: Json) -> bool:
    """It was withdrawn, or says why nothing was."""
    return finding["option"] == CONFIRM_REMOVAL or finding["reason"] in (WITHDRAWN, SOURCE_GONE)


def urgency(finding: Json) -> tuple[bool, bool, int, bool]:
    """A sort key: lost guardrails first, then removals, and within an outcome what an option would enable."""
    return (
        not finding["lost_guardrail"],
        not is_about_removal(finding),
        _MOST_URGENT_FIRST.index(finding["outcome"]),
        not finding["option"],
    )


def remedy(finding: Json) -> str:
    """The variable that changes the finding, if there is one."""
    return f"{PREFIX}{finding['option']}=true" if finding["option"] not in ("", "policy") else ""


def failures(hosts: Sequence[Json]) -> list[Json]:
    """The same mistake in two people's homes is one failure."""
    return _by_error(hosts, FAILED, lambda error: _HOME.sub("~/", error))


def unreachable(hosts: Sequence[Json]) -> list[Json]:
    """By cause, which SSH prints last, after the address: a refused key needs something else than waiting."""
    return _by_error(hosts, UNREACHABLE, lambda error: error.split("\n")[-1].rpartition(": ")[2].removesuffix("."))


def _by_error(hosts: Sequence[Json], status: str, common_part: Callable[[str], str]) -> list[Json]:
    groups: dict[str, dict[str, None]] = {}
    for host in hosts:
        for record in (host, *host["users"]):
            if record["status"] == status and record["error"] and record["recorded"] == host["recorded"]:
                groups.setdefault(common_part(record["error"]), {})[host["name"]] = None
    return [{"error": error, "hosts": list(at)} for error, at in sorted(groups.items(), key=lambda it: -len(it[1]))]


def attention(hosts: Sequence[Json]) -> list[Json]:
    """What needs attention, by reason."""
    groups: dict[tuple[str, bool], list[tuple[str, Json]]] = {}
    for host, finding in _needing_attention(hosts):
        groups.setdefault((finding["reason"], finding["lost_guardrail"]), []).append((host, finding))
    return sorted(map(_summary, groups.values()), key=lambda it: (*urgency(it), -len(it["hosts"]), it["reason"]))


def _needing_attention(hosts: Sequence[Json]) -> Iterator[tuple[str, Json]]:
    for host in hosts:
        for user in host["users"]:
            yield from ((host["name"], finding) for finding in all_findings(user) if needs_attention(finding))


def _summary(group: list[tuple[str, Json]]) -> Json:
    first = group[0][1]
    names = Counter(finding["name"] for _, finding in group)
    advice: dict[str, dict[str, None]] = {}
    for _, finding in group:
        advice.setdefault(_HOME.sub("~/", finding["detail"]), {})[finding["name"]] = None
    return {
        **{key: first[key] for key in ("reason", "outcome", "option", "lost_guardrail")},
        "detail": _HOME.sub("~/", first["detail"]),
        "advice": [{"detail": detail, "names": list(about)} for detail, about in advice.items()],
        "items": len(group),
        "names": [name for name, _ in names.most_common(_NAMES_SHOWN)],
        "hosts": list(dict.fromkeys(host for host, _ in group)),
    }
