# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""One host prints and writes the report for all."""

from __future__ import annotations

import os
import sys
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.errors import MigrationError
from ..module_utils._formats.values import printable
from ..plugin_utils._report import console
from ..plugin_utils._report.publish import publish
from ..plugin_utils._report.record import Json
from ..plugin_utils._report.statuses import NOT_RUN, UNREACHABLE
from ..plugin_utils._report.summary import build_report
from ..plugin_utils._rollout.action import require_lockstep
from ..plugin_utils._rollout.progress import HOST, host_state
from ..plugin_utils._rollout.waves import ROLLOUT, first_halt


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset()
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        result: dict[str, Any] = {**super().run(tmp, variables), "changed": False}
        host = variables[HOST]
        try:
            require_lockstep(self._task)
            if host["record"] and _is_reporter(variables):
                self._report(variables)
        except (MigrationError, OSError) as error:
            return {**result, "failed": True, "msg": f"The report could not be written: {error}"}
        if host["record"] and host["record"]["status"] == UNREACHABLE:
            # Nothing is left to rescue, so Ansible may now know: a sleeping laptop is no failure.
            return {**result, "unreachable": True, "msg": host["problems"]}
        return result

    def _report(self, variables: dict[str, Any]) -> None:
        rollout = variables.get(ROLLOUT, {})
        names = rollout.get("hosts") or variables["ansible_play_hosts_all"]
        states = {name: host_state(variables["hostvars"], name) for name in names}
        records = _records(states, variables[HOST]["record"])
        report = build_report(records, first_halt(records, rollout["threshold"]) if rollout else None)
        folder = self._templar.template(variables.get("agy_migrate_report_dir"))
        folder = os.path.abspath(os.path.expanduser(os.path.expandvars(folder))) if folder else None
        warnings = list(dict.fromkeys(it for state in states.values() for it in state.get("misspellings", ())))
        display = Display()
        for line in console.render(report, sys.argv, folder, verbose=bool(display.verbosity), warnings=warnings):
            display.display(printable(line.text), color=line.color)
        # Written last, so that a folder that cannot be written does not cost the summary too.
        if folder:
            publish(report, folder)


def _records(states: dict[str, Json], own: Json) -> list[Json]:
    waves = dict.fromkeys(state.get("wave") for state in states.values() if state)
    numbers = {wave: number for number, wave in enumerate(waves, 1)}
    not_run: Json = {**own, "status": NOT_RUN, "wave": None, "error": None, "users": []}
    return [
        {**state["record"], "wave": numbers[state.get("wave")]} if state else {**not_run, "name": name}
        for name, state in states.items()
    ]


def _is_reporter(variables: dict[str, Any]) -> bool:
    """The last host of the last batch. Also that of a batch with problems, after which Ansible may stop."""
    hostvars, batch = variables["hostvars"], variables["ansible_play_batch"]
    last = next(name for name in reversed(batch) if host_state(hostvars, name))
    if last != variables["inventory_hostname"]:
        return False
    if ROLLOUT in variables or variables["ansible_play_hosts"][-1] in batch:
        return True
    # Hosts that have just been dropped are no longer in `batch`.
    everyone = variables["ansible_play_hosts_all"]
    wave = everyone[everyone.index(variables[HOST].get("wave", last)) : everyone.index(last) + 1]
    return any(host_state(hostvars, name).get("problems") for name in wave)
