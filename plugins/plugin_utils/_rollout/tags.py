"""Which resources --tags and --skip-tags select, as if each were a task of its own."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils._model.options import ALIASES

ROLE_TAG = "agy_migrate"


def is_selected(resource: str, inherited: Iterable[str], only: Iterable[str], skip: Iterable[str]) -> bool:
    """`inherited` has the tags that the caller put on the role or the play. `always` in it is the role's own."""
    names = [resource, *(alias for alias, members in ALIASES.items() if resource in members)]
    tags = {ROLE_TAG, *(f"{ROLE_TAG}_{name}" for name in names), *inherited} - {"always"}
    asked_for_by = tags if "never" in tags else {*tags, "all", "tagged"}
    return not asked_for_by.isdisjoint(only) and {*tags, "all", "tagged"}.isdisjoint(skip)
