"""What each command does on one home, in the place of the role's tasks. Each imports only what it needs."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ..._agy.paths import Paths
from ..._base.errors import MigrationError
from ..._base.files import describe
from ..._report.record import Json
from ..arguments import options_from
from .command_line import DETACH, PAUSE, RESUME, ROLLBACK, VERIFY

_STATES = {DETACH: "detached", ROLLBACK: "absent"}


def results_of(asked: Namespace, variables: Json, home: str | None, is_discovered: bool) -> Json:
    """By step, as `user_record` takes them."""
    params = {**variables["modules"], **asked.switches, "home": home, "require_source": is_discovered}
    if asked.command == VERIFY:
        return _verify(params, variables["smoke"], is_discovered)
    if asked.command in (PAUSE, RESUME):
        _set_pause(Path(Paths(options_from(params).home).pause), asked.command == PAUSE)
    params.update(state=_STATES.get(asked.command, "present"), brief=not asked.verbose, return_proposal=False)
    return _migrate(params, dry_run=asked.check)


def _migrate(params: Json, *, dry_run: bool) -> Json:
    from ..._resources.all_resources import ALL_RESOURCES
    from ..migration import run_migration

    return {"plan": run_migration(params, ALL_RESOURCES, dry_run=dry_run, diff=False)}


def _verify(params: Json, live: Json | None, is_discovered: bool) -> Json:
    from ..doctor import run_doctor

    results = {"doctor": run_doctor(params)}
    if live and (results["doctor"]["migrated"] or not is_discovered):
        from ..._verify.headless import Agy
        from ..._verify.smoke import smoke

        try:
            results["smoke"] = smoke(Agy(options_from(params)), live["model"], live["timeout"])
        except MigrationError as error:
            results["smoke"] = {"failed": True, "msg": str(error), "passed": False}
    return results


def _set_pause(path: Path, is_paused: bool) -> None:
    try:
        path.touch() if is_paused else path.unlink(missing_ok=True)
    except OSError as error:
        raise MigrationError(f"Cannot change {path}: {describe(error)}.") from error
