# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""One host prints and writes the report for all."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.errors import MigrationError
from ..module_utils._formats.values import printable
from ..module_utils._model.options import OPT_INS
from ..module_utils._report import console
from ..module_utils._report.names import PAGE, PREFIX
from ..module_utils._report.record import Json, host_record
from ..module_utils._report.statuses import FAILED, NOT_RUN, UNREACHABLE
from ..module_utils._report.summary import build_report
from ..plugin_utils._report.command import next_commands, retry_command
from ..plugin_utils._report.publish import publish, rebuild
from ..plugin_utils._rollout.action import require_lockstep
from ..plugin_utils._rollout.packing import unpacked
from ..plugin_utils._rollout.progress import HOST, host_state
from ..plugin_utils._rollout.waves import ROLLOUT, first_halt


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"rebuild"})
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        result: dict[str, Any] = {**super().run(tmp, variables), "changed": False}
        folder = self._templar.template(variables.get("agy_migrate_report_dir"))
        folder = os.path.abspath(os.path.expanduser(os.path.expandvars(folder))) if folder else None
        try:
            if self._task.args.get("rebuild"):
                _rebuild(folder)
                return result
            require_lockstep(self._task)
            host = variables[HOST]
            if host["record"] and _is_reporter(variables):
                _report(variables, folder)
        except (MigrationError, OSError) as error:
            return {**result, "failed": True, "msg": f"The report could not be written: {error}"}
        if host["record"] and host["record"]["status"] == UNREACHABLE:
            # Nothing is left to rescue, so Ansible may now know: a sleeping laptop is no failure.
            return {**result, "unreachable": True, "msg": host["problems"]}
        return result


def _show(lines: Iterable[console.Line]) -> None:
    for line in lines:
        Display().display(printable(line.text), color=line.color)


def _rebuild(folder: str | None) -> None:
    if not folder:
        raise MigrationError("name the folder that holds hosts/, as in -e agy_migrate_report_dir=report.")
    if not (report := rebuild(folder)):
        raise MigrationError(f"{folder}/hosts has no valid host record.")
    _show([console.Line(f"  Report: {folder}/{PAGE}"), *console.render_fleet(report)])


def _report(variables: dict[str, Any], folder: str | None) -> None:
    rollout = variables.get(ROLLOUT, {})
    names = rollout.get("hosts") or variables["ansible_play_hosts_all"]
    states = {name: host_state(variables["hostvars"], name) for name in names}
    records = _records(states, variables[HOST]["record"])
    run = {**build_report(records), "halt": first_halt(records, rollout["threshold"]) if rollout else None}
    if run["totals"]["statuses"].keys() & {FAILED, UNREACHABLE}:
        command = retry_command(sys.argv, folder if len(records) > 1 else None, check_mode=run["check_mode"])
        run["retry"] = {"command": command, "folder": os.getcwd()}
    warnings = list(dict.fromkeys(it for state in states.values() for it in state.get("misspellings", ())))
    commands = next_commands(sys.argv, [name for name in OPT_INS if variables.get(PREFIX + name) is None])
    _show(console.render(run, commands, folder, verbose=bool(Display().verbosity), warnings=warnings))
    # Written last, so that a folder that cannot be written does not cost the summary too.
    if folder:
        _show(console.render_fleet(publish(run, folder)))


def _records(states: dict[str, Json], own: Json) -> list[Json]:
    waves = dict.fromkeys(state.get("wave") for state in states.values() if state)
    numbers = {wave: number for number, wave in enumerate(waves, 1)}
    not_run = host_record("", own["action"], check_mode=own["check_mode"], status=NOT_RUN)
    return [
        {**unpacked(state["record"]), "wave": numbers[state.get("wave")]} if state else {**not_run, "name": name}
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
