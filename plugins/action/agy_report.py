# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""The role's last task: one host writes the report for all, and each host that had trouble fails."""

from __future__ import annotations

import os
import sys
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.errors import MigrationError
from ..module_utils._formats.values import printable
from ..plugin_utils import _console
from ..plugin_utils._progress import HostProgress, message_of, progress_of
from ..plugin_utils._publish import publish
from ..plugin_utils._report import build_report
from ..plugin_utils._waves import ROLLOUT


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset()
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        result: dict[str, Any] = {**super().run(tmp, variables), "changed": False}
        host = HostProgress(variables)
        try:
            if host.setup and _is_reporter(variables):
                self._report(variables)
        except (MigrationError, OSError) as error:
            return {**result, "failed": True, "msg": f"The report could not be written: {error}"}
        if host.trouble:
            messages = dict.fromkeys(printable(message_of(setback)) for setback in host.setbacks)
            return {**result, host.trouble: True, "msg": " ".join(messages)}
        if host.ailments:
            return {**result, "failed": True, "msg": printable(" ".join(host.ailments))}
        return result

    def _report(self, variables: dict[str, Any]) -> None:
        rollout = variables.get(ROLLOUT, {})
        names = rollout.get("hosts") or variables["ansible_play_hosts_all"]
        hosts = {name: progress_of(variables["hostvars"], name) for name in names}
        report = build_report(hosts, check_mode=bool(self._task.check_mode), threshold=rollout.get("threshold"))
        folder = self._templar.template(variables.get("agy_migrate_report_dir"))
        folder = os.path.abspath(os.path.expanduser(os.path.expandvars(folder))) if folder else None
        display = Display()
        # Written last, so that a folder that cannot be written does not cost the summary too.
        for line in _console.render(report, sys.argv, folder, verbose=bool(display.verbosity)):
            display.display(printable(line.text), color=line.color)
        if folder:
            publish(report, folder)


def _is_reporter(variables: dict[str, Any]) -> bool:
    """The last host of the last batch. Also that of a batch with trouble, after which Ansible may stop."""
    hostvars, batch = variables["hostvars"], variables["ansible_play_batch"]
    last = next(name for name in reversed(batch) if progress_of(hostvars, name).setup)
    if last != variables["inventory_hostname"]:
        return False
    if ROLLOUT in variables or variables["ansible_play_hosts"][-1] in batch:
        return True
    # Hosts that have just failed are no longer in `batch`.
    everyone = variables["ansible_play_hosts_all"]
    wave = everyone[everyone.index(HostProgress(variables).setup["wave"]) : everyone.index(last) + 1]
    return any(host.trouble or host.ailments for host in (progress_of(hostvars, name) for name in wave))
