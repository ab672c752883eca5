"""report.html: one file that loads nothing. The summary is plain HTML; a script draws the hosts, a page at a time."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from pathlib import Path

import jinja2

from ...module_utils._formats.values import printable
from ...module_utils._model.findings import OUTCOMES
from .attention import all_findings, urgency
from .record import Json
from .statuses import STATUSES, TO_FOLLOW_UP, status_label, title
from .text import counted, some

_PARTS = Path(__file__).parent / "assets"
_FINDING_FIELDS = ("resource", "kind", "name", "outcome", "reason", "detail", "option", "source")


def render_page(report: Json) -> str:
    script, style, template = (
        (_PARTS / f"report.{kind}").read_text(encoding="utf-8") for kind in ("js", "css", "html.j2")
    )
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters.update(counted=counted, printable=printable, some=some)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    totals = report["totals"]
    labels = {status: status_label(status, report["action"]) for status in STATUSES}
    return environment.from_string(template).render(
        report=report,
        title=title(report),
        labels=labels,
        outcomes=OUTCOMES,
        items=sum(map(Counter, totals["resources"].values()), Counter[str]()),
        behind=sum(totals["statuses"].get(status, 0) for status in TO_FOLLOW_UP),
        reviews=[user["review"] for host in report["hosts"] for user in host["users"] if user["review"]],
        data={"labels": labels, "fields": _FINDING_FIELDS, **_packed(report["hosts"])},
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _packed(hosts: list[Json]) -> Json:
    """Findings repeat from host to host, so each text is stored once and a finding is a list of positions."""
    texts: dict[str, int] = {}

    def pack(user: Json) -> Json:
        findings = [
            [*(texts.setdefault(it[field], len(texts)) for field in _FINDING_FIELDS), int(it["lost_guardrail"])]
            for it in sorted(all_findings(user), key=urgency)
        ]
        doctor = user["doctor"] and {"summary": user["doctor"]["summary"], "version": user["doctor"]["agy"]["version"]}
        return {**user, "findings": findings, "changes": [], "doctor": doctor}

    by_urgency = sorted(hosts, key=lambda host: STATUSES.index(host["status"]))
    packed = [{**host, "users": [pack(user) for user in host["users"]]} for host in by_urgency]
    return {"hosts": packed, "texts": list(texts)}
