"""For each account of a host: how to become it, and the modules' options for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...module_utils._base.errors import MigrationError
from ...module_utils._entry.arguments import DOCTOR_SPEC, HOME_SPEC, MIGRATION_SPEC
from ...module_utils._report.record import LOGIN_USER, Json
from .review import Review


class Account(NamedTuple):
    user: str
    home: str | None
    become: bool = True
    # Found by `all`. If discovery could not look into its home, it may turn out to have no setup.
    discovered: bool = False


def describe(account: Account, settings: Mapping[str, Any], host: str, review_dir: str | None) -> Json:
    # -v prints this, and a policy or an approved rule may hold a token. The modules' action plugin adds them.
    values = {**settings, "policy": None, "home": account.home, "require_source": account.discovered}
    values.update(model=settings["smoke_model"], timeout=settings["smoke_timeout"])
    error = ""
    if review_dir:
        try:
            Review(review_dir, host, account.user).approval()
        except MigrationError as problem:
            error = str(problem)

    def given(names: Iterable[str]) -> Json:
        return {name: values[name] for name in names if values.get(name) is not None}

    return {
        **account._asdict(),
        "name": account.user or LOGIN_USER,
        "become_user": account.user or "root",
        "review_dir": review_dir,
        "error": error,
        "arguments": given(MIGRATION_SPEC),
        "doctor": given([*DOCTOR_SPEC, "run_agy", "extra_path"]),
        "smoke": given([*HOME_SPEC, "model", "timeout"]),
    }
