# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""Runs any of the migration modules, lending it a TOML library if it is to read Codex.

Codex's settings hold secrets, so the parser goes to them and they never come to the controller.
"""

from __future__ import annotations

from typing import Any

from ..plugin_utils._rollout.action import POSITION, RescuableAction
from ..plugin_utils._rollout.toml import packed_toml_library


class ActionModule(RescuableAction):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        arguments, variables = self._task.args, task_vars or {}
        if POSITION in variables:
            policy = self._templar.template(variables["agy_migrate_policy"]) or {}
            arguments = self._task.args = {**arguments, "policy": policy}
        # It may be a list or a comma string. The module checks it.
        reads_codex = "codex" in str(arguments.get("sources")) and arguments.get("state") != "absent"
        if reads_codex and (library := packed_toml_library()):
            self._task.args = {**arguments, "toml_library": library}
        return super().run(tmp, task_vars)
