# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""The role's first task: everything that can be settled before a user's home is read."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.errors import MigrationError
from ..module_utils._entry.accounts import EVERYONE, discovery_arguments
from ..module_utils._model.options import select_resources
from ..module_utils._report.record import host_record
from ..module_utils._report.statuses import DETACH, MIGRATE, ROLL_BACK, VERIFY
from ..plugin_utils._rollout.accounts import Account, describe
from ..plugin_utils._rollout.action import lost_connection, readable, require_lockstep
from ..plugin_utils._rollout.interpreter import found_python, search_command
from ..plugin_utils._rollout.progress import message_of
from ..plugin_utils._rollout.settings import misspellings, read_settings
from ..plugin_utils._rollout.tags import is_selected

Settings = Mapping[str, Any]

_ACTIONS = {"present": MIGRATE, "detached": DETACH, "absent": ROLL_BACK}


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"purpose"})

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        state = str(self._templar.template(variables["agy_migrate_state"]))
        action = VERIFY if self._task.args.get("purpose") == "verify" else _ACTIONS.get(state, MIGRATE)
        result: dict[str, Any] = {
            **super().run(tmp, variables),
            "changed": False,
            "record": host_record(variables["inventory_hostname"], action, check_mode=bool(self._task.check_mode)),
            # A wave is known by its first host.
            "wave": variables["ansible_play_batch"][0],
            "misspellings": misspellings(variables),
            "problems": "",
        }
        for warning in result["misspellings"]:
            Display().warning(warning)
        try:
            require_lockstep(self._task)
            return readable({**result, **self._prepare(action, variables)})
        except AnsibleConnectionFailure as error:
            return {**result, **lost_connection(error)}
        except (AnsibleError, MigrationError) as error:
            return {**result, "failed": True, "msg": str(error)}

    def _prepare(self, action: str, variables: dict[str, Any]) -> dict[str, Any]:
        settings = {**read_settings(variables, self._templar.template), "brief": not Display().verbosity}
        tags = self._task.tags, variables["ansible_run_tags"], variables["ansible_skip_tags"]
        resources = [name for name in select_resources(settings["only"], settings["skip"]) if is_selected(name, *tags)]
        if not resources:
            return {"record": None, "positions": [], "msg": "No resource is selected."}
        # Step by step, a rollback that failed would have removed the guardrails and left what they guard.
        stepwise = action == MIGRATE and not (self._task.check_mode or settings["one_pass"])
        review_dir = settings["review_dir"] if action in (MIGRATE, DETACH) and "permissions" in resources else None
        python = self._python(variables)
        accounts = self._accounts(settings, {**variables, "ansible_python_interpreter": python})
        return {
            "resources": resources,
            "stepwise": stepwise,
            "smoke": settings["smoke"],
            "python": python,
            "accounts": [describe(it, settings, variables["inventory_hostname"], review_dir) for it in accounts],
            "positions": list(range(len(accounts))),
        }

    def _python(self, variables: dict[str, Any]) -> str:
        def setting(name: str) -> Any:
            return self._templar.template(constants.config.get_config_value(name, variables=variables))

        configured = str(setting("INTERPRETER_PYTHON") or "auto")
        if not configured.startswith("auto"):
            return configured
        if discovered := variables["ansible_facts"].get("discovered_interpreter_python"):
            return str(discovered)
        command = search_command(setting("INTERPRETER_PYTHON_FALLBACK"))
        search = self._low_level_execute_command(command, sudoable=False)  # type: ignore[no-untyped-call]
        return found_python(f"{search['stdout']}\n{search['stderr']}")

    def _accounts(self, settings: Settings, variables: dict[str, Any]) -> list[Account]:
        named = list(dict.fromkeys(name.strip() for name in settings["users"] if name.strip()))
        if not named:
            play = self._play_context
            user = play.become_user if play.become else play.remote_user
            return [Account(user or "", settings["home"], become=bool(play.become))]
        if settings["home"] and (len(named) > 1 or EVERYONE in named):
            raise MigrationError("agy_migrate_home is one user's home, so agy_migrate_users cannot name several.")
        found = self._discover(settings, variables) if EVERYONE in named else []
        # With the home named, a module that `become` left running as someone else refuses to work.
        return [
            *(Account(name, f"~{name}", discovered=True) for name in found if name not in named),
            *(Account(name, settings["home"] or f"~{name}") for name in named if name != EVERYONE),
        ]

    def _discover(self, settings: Settings, variables: dict[str, Any]) -> list[str]:
        arguments = discovery_arguments(settings)
        result = self._execute_module("devfleet.antigravity.agy_accounts", arguments, task_vars=variables)
        if result.get("failed"):
            raise MigrationError(f"The accounts could not be listed: {message_of(result)}")
        return [account["name"] for account in result["accounts"]]
