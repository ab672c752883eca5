"""From parameters to a result, for a module and for the kit."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from .._formats.values import printable
from .._migrate.run import LostGuardrailError, migrate
from .._model.options import select_resources
from .._resources.common.context import Resource
from .arguments import options_from
from .result import as_result


def run_migration(
    params: Mapping[str, Any], resources: Mapping[str, Resource], *, dry_run: bool, diff: bool
) -> dict[str, Any]:
    """A plan that the policy refuses is a result with `failed`, since its findings say why."""
    describe = partial(as_result, brief=params["brief"], with_proposal=params["return_proposal"])
    names = select_resources(params.get("only") or (), params.get("skip") or ())
    selected = {name: resources[name] for name in names if name in resources}
    try:
        return describe(migrate(options_from(params), selected, dry_run=dry_run), diff=diff)
    except LostGuardrailError as error:
        unchanged = {"changed": False, "changes": [], "change_count": 0}
        return {**describe(error.run, diff=False), **unchanged, "failed": True, "msg": printable(str(error))}
