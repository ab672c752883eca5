"""Tells "no inventory", which means this machine, from an inventory that went wrong."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...module_utils._base.errors import MigrationError
from ...module_utils._report.names import RETRY

_DEFAULT = "/etc/ansible/hosts"


def _is_given(sources: Sequence[str]) -> bool:
    typed = (*sys.argv, os.getenv("ANSIBLE_INVENTORY", ""))
    return list(sources) != [_DEFAULT] or any(_DEFAULT in word for word in typed)


def _require_present(sources: Sequence[str]) -> None:
    for source in sources if _is_given(sources) else ():
        if "," not in source and not os.path.exists(source):
            raise MigrationError(f"The inventory {source} does not exist. Nothing was changed.")


def host_pattern(sources: Sequence[str], hosts: Collection[str]) -> str:
    if not _is_given(sources):
        return "all" if hosts else "localhost"
    _require_present(sources)
    if not hosts:
        raise MigrationError(
            f"The inventory {', '.join(sources)} is empty or does not parse. To migrate this machine, give none."
        )
    return "all"


def pattern_of(hosts: Iterable[str]) -> str:
    """With a comma in it, a pattern is not also split at colons and spaces."""
    return "".join(f"{host}," for host in hosts)


def retry_order(limit: str | None, hosts: Collection[str]) -> list[str]:
    """--limit keeps the inventory's order, in which a host that is still asleep would be the canary again."""
    path = Path((limit or "").removeprefix("@"))
    if not (limit and limit.startswith("@") and path.name == RETRY and path.is_file()):
        return []
    return [name for name in path.read_text(encoding="utf-8").splitlines() if name in hosts]


def require_inventory(variables: Mapping[str, Any]) -> None:
    """Ansible only warns, and goes on with the hosts above the mistake but without the policy below it."""
    sources = variables["ansible_inventory_sources"]
    _require_present(sources)
    # Ansible has no public way to ask which sources it could parse.
    parsed = variables["hostvars"]._inventory._inventory.processed_sources
    for source in sources:
        if os.path.isfile(source) and source not in parsed:
            raise MigrationError(f"The inventory {source} does not parse. Nothing was changed.")
