"""The doctor's examination, with what only a plan can tell it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from .._agy.paths import Paths
from .._base.errors import MigrationError
from .._base.files import encodable, from_home
from .._migrate.left_behind import left_behind
from .._migrate.pause import pause_of
from .._migrate.sources import Sources
from .._model.options import RESOURCES, Options
from .._reconcile import ledger
from .._reconcile.lock import locked
from .._resources.all_resources import ALL_RESOURCES
from .._verify.doctor import examine
from .accounts import own_account
from .arguments import options_from


def run_doctor(params: Mapping[str, Any]) -> dict[str, Any]:
    """From parameters to a result, for the module and for the kit."""
    options = options_from(params)
    settings = {name: params[name] for name in ("run_agy", "timeout") if name in params}
    extra_path = [from_home(options.home, folder) for folder in params["extra_path"]]
    return encodable({**diagnose(options, extra_path=extra_path, **settings), "account": own_account()})


def diagnose(options: Options, **settings: Any) -> dict[str, Any]:
    paths = Paths(options.home)
    with locked(options.home, exclusive=False):
        try:
            recorded, damage = ledger.load(paths), ""
        except MigrationError as error:
            recorded, damage = ledger.Ledger(), str(error)
        options, pause = Sources(options, recorded, RESOURCES).options, pause_of(paths, recorded.claims())
        result = examine(options, recorded, damage, partial(left_behind, options, recorded, ALL_RESOURCES), **settings)
    return {**result, "findings": [*result["findings"], pause.as_result()]} if pause else result
