"""Tells "no inventory", which means this machine, from an inventory that went wrong."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ...module_utils._base.errors import MigrationError
from ...module_utils._report.names import RETRY

_DEFAULT = "/etc/ansible/hosts"


def host_pattern(sources: Sequence[str], hosts: Collection[str]) -> str:
    typed = (*sys.argv, os.getenv("ANSIBLE_INVENTORY", ""))
    is_given = list(sources) != [_DEFAULT] or any(_DEFAULT in word for word in typed)
    if not is_given:
        return "all" if hosts else "localhost"
    for source in sources:
        if "," not in source and not os.path.exists(source):
            raise MigrationError(f"The inventory {source} does not exist. Nothing was migrated.")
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


def require_parsed(sources: Sequence[str], parsed: Collection[str]) -> None:
    """Ansible only warns, and goes on with the hosts above the mistake but without the policy below it."""
    for source in sources:
        if os.path.isfile(source) and source not in parsed:
            raise MigrationError(f"The inventory {source} does not parse. Nothing was migrated.")
