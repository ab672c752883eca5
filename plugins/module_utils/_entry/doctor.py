"""The doctor's examination, with what only a plan can tell it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .._agy.paths import Paths
from .._base.errors import MigrationError
from .._migrate.left_behind import left_behind
from .._migrate.sources import Sources
from .._model.options import RESOURCES, Options
from .._reconcile import ledger
from .._resources.all_resources import ALL_RESOURCES
from .._verify.doctor import examine


def diagnose(options: Options, **settings: Any) -> dict[str, Any]:
    # A ledger that cannot be read is one of the doctor's findings.
    with suppress(MigrationError):
        options = Sources(options, ledger.load(Paths(options.home)), RESOURCES).options
    return examine(options, lambda recorded, tool: left_behind(options, recorded, ALL_RESOURCES, tool), **settings)
