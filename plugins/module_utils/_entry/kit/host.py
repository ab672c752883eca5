"""One run of the kit: whose homes it works on, and the host's record."""

from __future__ import annotations

import os
import pwd
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..._base.errors import MigrationError
from ..._report import statuses
from ..._report.record import Failure, Json, has_no_setup, host_record, user_record, with_user
from ..accounts import EVERYONE, accounts_with_setup, own_account
from .command_line import DETACH, ROLLBACK, VERIFY
from .tasks import results_of

_ACTIONS = {VERIFY: statuses.VERIFY, DETACH: statuses.DETACH, ROLLBACK: statuses.ROLL_BACK}


class Account(NamedTuple):
    name: str
    # None leaves it to the environment, as for a developer who runs the kit.
    home: str | None
    must_become: bool = True
    is_discovered: bool = False


def run_on_host(asked: Namespace, variables: Json, before_switching: Callable[[], None]) -> Json:
    name = own_account()["host"]
    host = host_record(asked.name or name, _ACTIONS.get(asked.command, statuses.MIGRATE), check_mode=asked.check)
    host.update(hostname=name, wave=1)
    try:
        accounts = _accounts(asked, variables)
    except MigrationError as error:
        return {**host, "status": statuses.FAILED, "error": str(error)}
    if any(account.must_become for account in accounts):
        before_switching()
    for account in accounts:
        user = _user(host, account, partial(results_of, asked, variables, account.home, account.is_discovered))
        if not (account.is_discovered and has_no_setup(user)):
            host = with_user(host, user)
    return host


def _user(host: Json, account: Account, work: Callable[[], Json]) -> Json:
    """One account's failure stops no other."""
    work = partial(_or_failure, work)
    if account.must_become:
        from .become import run_as  # What is not imported is not compiled.

        work = partial(_or_failure, partial(run_as, account.name, work))
    results = work()
    failure = next((Failure(statuses.FAILED, it["msg"]) for it in results.values() if it.get("failed")), None)
    return user_record(host, account.name, results, failure)


def _or_failure(work: Callable[[], Json]) -> Json:
    try:
        return work()
    except MigrationError as error:
        message = str(error)
    except Exception as error:
        # A fault of ours must reach the record too. Its own words could quote a secret, so they stay on this host.
        sys.excepthook(type(error), error, error.__traceback__)
        message = f"The kit stopped with an unexpected {type(error).__name__}. Its output has the details."
    return {"plan": {"failed": True, "msg": message}}


def _accounts(asked: Namespace, variables: Json) -> list[Account]:
    own = own_account()["user"]
    home = os.path.abspath(asked.home) if asked.home else variables["home"]
    if os.geteuid() != 0:
        if set(asked.users) - {own}:
            raise MigrationError(f"Only root can work on another account than {own}. Use sudo, or leave out --user.")
        return [Account(own, home, must_become=False)]
    named = list(dict.fromkeys(asked.users or ([] if asked.home else variables["users"])))
    if home and (len(named) > 1 or EVERYONE in named):
        raise MigrationError(f"{home} is one user's home, so several users cannot be named.")
    if home:
        owner = named[0] if named else _owner(home)
        return [Account(owner, home, must_become=owner != own)]
    found = accounts_with_setup(pwd.getpwall(), **variables["accounts"]) if EVERYONE in named or not named else []
    return [
        *(Account(it["name"], it["home"], is_discovered=True) for it in found if it["name"] not in named),
        *(Account(name, f"~{name}") for name in named if name != EVERYONE),
    ]


def _owner(home: str) -> str:
    try:
        return pwd.getpwuid(os.stat(os.path.expanduser(home)).st_uid).pw_name
    except (OSError, KeyError):
        raise MigrationError(f"The home {home} is not a folder that an account of this host owns.") from None
