# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""The role's first task: everything that can be settled before a user's home is read."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.errors import MigrationError
from ..module_utils._entry.arguments import MIGRATION_SPEC
from ..module_utils._model.options import select_resources
from ..plugin_utils._health import check_arguments
from ..plugin_utils._progress import message_of
from ..plugin_utils._review import Review
from ..plugin_utils._settings import misspellings, read_settings
from ..plugin_utils._tags import is_selected

Settings = Mapping[str, Any]

EVERYONE = "all"
# The account's label when only SSH knows whom it logs in as.
LOGIN_USER = "login user"


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"purpose"})
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        result: dict[str, Any] = super().run(tmp, variables)
        result.update(changed=False, run=secrets.token_hex(4), wave=variables["ansible_play_batch"][0])
        for warning in misspellings(variables):
            Display().warning(warning)
        try:
            return {**result, **self._prepare(variables)}
        except AnsibleConnectionFailure as error:
            return {**result, "unreachable": True, "msg": str(error)}
        except (AnsibleError, MigrationError) as error:
            return {**result, "failed": True, "msg": str(error)}

    def _prepare(self, variables: dict[str, Any]) -> dict[str, Any]:
        settings = read_settings(variables, self._templar.template)
        tags = self._task.tags, variables["ansible_run_tags"], variables["ansible_skip_tags"]
        resources = [name for name in select_resources(settings["only"], settings["skip"]) if is_selected(name, *tags)]
        if not resources:
            return {"resources": [], "msg": "No resource is selected."}
        is_verifying = self._task.args.get("purpose") == "verify"
        action = "verify" if is_verifying else "roll_back" if settings["state"] == "absent" else "migrate"
        # Step by step, a rollback that failed would have removed the guardrails and left what they guard.
        stepwise = action == "migrate" and not (self._task.check_mode or settings["one_pass"])
        host = variables["inventory_hostname"]
        review_dir = settings["review_dir"] if action == "migrate" and "permissions" in resources else None
        return {
            "action": action,
            "resources": resources,
            "stepwise": stepwise,
            "plan_only": bool(stepwise or self._task.check_mode),
            "accounts": {
                account["user"] or LOGIN_USER: _with_arguments(account, settings, host, review_dir)
                for account in self._accounts(settings, variables)
            },
        }

    def _accounts(self, settings: Settings, variables: dict[str, Any]) -> list[dict[str, Any]]:
        named = [name.strip() for name in settings["users"] if name.strip()]
        if not named:
            play = self._play_context
            user = play.become_user if play.become else play.remote_user
            return [_account(user or "", settings["home"], become=bool(play.become))]
        if settings["home"] and (len(named) > 1 or EVERYONE in named):
            raise MigrationError("agy_migrate_home is one user's home, so agy_migrate_users cannot name several.")
        found = self._discover(settings, variables) if EVERYONE in named else []
        # With the home named, a module that `become` left running as someone else refuses to work.
        return [
            *({**_account(name, f"~{name}"), "discovered": True} for name in found if name not in named),
            *(_account(name, settings["home"] or f"~{name}") for name in named if name != EVERYONE),
        ]

    def _discover(self, settings: Settings, variables: dict[str, Any]) -> list[str]:
        arguments = {
            "min_uid": settings["min_uid"],
            "exclude": settings["exclude_users"],
            "extra_paths": [path for path in (settings["claude_dir"], settings["codex_dir"]) if path],
        }
        result = self._execute_module("devfleet.antigravity.agy_accounts", arguments, task_vars=variables)
        if result.get("failed"):
            raise MigrationError(f"The accounts could not be listed: {message_of(result)}")
        return [account["name"] for account in result["accounts"]]


def _account(user: str, home: str | None, *, become: bool = True) -> dict[str, Any]:
    return {"user": user, "home": home, "become": become, "become_user": user or "root", "discovered": False}


def _with_arguments(account: dict[str, Any], settings: Settings, host: str, review_dir: str | None) -> dict[str, Any]:
    arguments = {name: settings.get(name) for name in MIGRATION_SPEC}
    arguments.update(home=account["home"], brief=not Display().verbosity)
    # An account that discovery could not look into may turn out to have no setup, and is then none of our business.
    arguments["require_source"] = account["discovered"]
    error = None
    if review_dir:
        try:
            approval = Review(review_dir, host, account["user"]).approval()
        except MigrationError as problem:
            approval, error = None, str(problem)
        # Without an approved file the run does not apply at all, which leaves earlier approvals alone.
        arguments.update(
            return_proposal=True,
            apply_permissions=bool(settings["apply_permissions"] and approval),
            approved_permissions=approval.allow if approval else None,
        )
    given = {name: value for name, value in arguments.items() if value is not None}
    checks = check_arguments(settings, account["home"])
    return {**account, **checks, "arguments": given, "review_dir": review_dir, "error": error}
