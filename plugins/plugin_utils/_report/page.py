"""report.html: one file that loads nothing. The summary is plain HTML; a script draws the hosts, a page at a time."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from pathlib import Path

import jinja2

from ...module_utils._base.text import counted, some
from ...module_utils._formats.values import printable
from ...module_utils._model.findings import ADAPTED, MIGRATED, OUTCOMES
from ...module_utils._report.attention import all_findings, remedy, urgency
from ...module_utils._report.inventory import KINDS
from ...module_utils._report.record import Json, agy_version, stages_reached
from ...module_utils._report.statuses import HEALTHY, STAGES, STATUSES, TO_FOLLOW_UP, status_label, title

_ASSETS = Path(__file__).parent / "assets"
_FINDING_FIELDS = ("resource", "kind", "name", "outcome", "reason", "detail", "remedy", "source")
_USER_FIELDS = ("name", "home", "status", "error", "stage", "recorded", "change_count", "projects", "review")
_WOULD = {MIGRATED: "would migrate", ADAPTED: "would adapt"}


def render_page(report: Json) -> str:
    script, style, template = (
        (_ASSETS / f"report.{kind}").read_text(encoding="utf-8") for kind in ("js", "css", "html.j2")
    )
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters.update(counted=counted, number="{:,}".format, printable=printable, some=some, remedy=remedy)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    packer = _Packer()
    hosts = sorted(
        map(packer.host, report["hosts"]), key=lambda it: (not it["follow_up"], STATUSES.index(it["status"]))
    )
    by_label = Counter((host["status"], host["label"]) for host in hosts)
    labels = Counter(label for host in hosts for label in host["labels"].items())
    is_planned = all(user["check_mode"] for host in report["hosts"] for user in host["users"] if user["resources"])
    groups = [group["hosts"] for group in (*report["failures"], *report["unreachable"])]
    return environment.from_string(template).render(
        report=report,
        title=title(report),
        segments=sorted(by_label.items(), key=lambda it: STATUSES.index(it[0][0])),
        labels=sorted(labels.items(), key=lambda it: STATUSES.index(it[0][1])),
        stages=STAGES[1:],
        kinds=KINDS,
        outcomes={it: _WOULD.get(it, it) if is_planned else it for it in OUTCOMES},
        is_planned=is_planned,
        items=sum(map(Counter, report["totals"]["resources"].values()), Counter[str]()),
        behind=sum(host["follow_up"] for host in hosts),
        reviews=[user["review"] for host in report["hosts"] for user in host["users"] if user["review"]],
        data={"fields": _FINDING_FIELDS, "groups": groups, "hosts": hosts, "texts": [*packer.texts]},
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _label(record: Json, users: list[Json]) -> str:
    lacks_agy = any(user["doctor"] and not user["doctor"]["agy"]["found"] for user in users)
    if record["status"] == HEALTHY and lacks_agy:
        return "agy not installed"
    return status_label(record["status"], record["action"])


class _Packer:
    """Names and findings repeat from host to host, so each text is stored once and known by its position."""

    def __init__(self) -> None:
        self.texts: dict[str, int] = {}

    def host(self, host: Json) -> Json:
        users, label = [self._user(user) for user in host["users"]], _label(host, host["users"])
        lost = sum(finding[-1] for user in users for finding in user["findings"])
        is_unhealthy = any(user["doctor"] and not user["doctor"]["healthy"] for user in host["users"])
        of_this_run = {user["label"]: user["status"] for user in users if user["recorded"] == host["recorded"]}
        return {
            **host,
            "label": label,
            "labels": {**of_this_run, label: host["status"]},
            "lost": lost,
            "reached": stages_reached(host),
            "follow_up": host["status"] in TO_FOLLOW_UP or bool(lost) or is_unhealthy,
            "users": users,
        }

    def _user(self, user: Json) -> Json:
        doctor, outcomes = user["doctor"], Counter[str]()
        for resource in user["resources"].values():
            outcomes.update({outcome: sum(kinds.values()) for outcome, kinds in resource["outcomes"].items()})
        return {
            **{field: user[field] for field in _USER_FIELDS},
            "label": _label(user, [user]),
            "planned": user["check_mode"],
            "outcomes": {outcome: outcomes[outcome] for outcome in OUTCOMES if outcomes[outcome]},
            "changed": [name for name, resource in user["resources"].items() if resource["changed"]],
            "findings": [self._finding(it) for it in sorted(all_findings(user), key=urgency)],
            "moved": {kind: self._positions(names) for kind, names in user["moved"].items()},
            "uses": {kind: self._positions(names) for kind, names in user["uses"].items()},
            "health": doctor and f"{doctor['summary']} agy: {agy_version(doctor)}.",
        }

    def _finding(self, finding: Json) -> list[int]:
        fields = {**finding, "remedy": remedy(finding)}
        return [*self._positions([fields[name] for name in _FINDING_FIELDS]), int(finding["lost_guardrail"])]

    def _positions(self, texts: list[str]) -> list[int]:
        return [self.texts.setdefault(text, len(self.texts)) for text in texts]
