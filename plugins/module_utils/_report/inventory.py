"""What the fleet uses."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence

from .._formats.values import printable
from .record import Json

KINDS = {
    "mcp_servers": "MCP servers",
    "plugins": "Plugins",
    "skills": "Skills",
    "hooks": "Hooks",
    "permission_modes": "Permission modes",
    "allow_rules": "Allow rules",
    "agy_versions": "agy versions",
}
# In some countries a spreadsheet splits cells at semicolons.
_FORMULA = re.compile(r"""((?:^|;)[\s"]*)(?=[=+\-@])""")


def inventory(hosts: Sequence[Json]) -> Json:
    """By kind, the most common first."""
    found: dict[str, dict[str, list[str]]] = {kind: {} for kind in KINDS}
    for host in hosts:
        for user in host["users"]:
            for kind, names in user["uses"].items():
                for name in set(names):
                    found[kind].setdefault(name, []).append(host["name"])
    return {
        kind: [
            {"name": name, "count": len(at), "hosts": list(dict.fromkeys(at))}
            for name, at in sorted(items.items(), key=lambda it: (-len(it[1]), it[0]))
        ]
        for kind, items in found.items()
    }


def as_csv(by_kind: Json) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("kind", "name", "count", "hosts"))
    for kind, items in by_kind.items():
        writer.writerows((kind, _cell(it["name"]), it["count"], _cell(" ".join(it["hosts"]))) for it in items)
    return text.getvalue()


def _cell(text: str) -> str:
    return _FORMULA.sub(r"\1'", printable(text))
