# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""Runs any of the migration modules, lending it a TOML library if it is to read Codex.

Codex's settings hold secrets, so the parser goes to them and they never come to the controller.
"""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.utils.display import Display

from ..plugin_utils._rollout.action import POSITION, RescuableAction
from ..plugin_utils._rollout.progress import HOST
from ..plugin_utils._rollout.review import Review
from ..plugin_utils._rollout.toml import packed_toml_library

_RAW_OUTPUT = 3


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
        account = variables[HOST]["accounts"][variables[POSITION]] if POSITION in variables else {}
        if not account.get("review_dir"):
            return super().run(tmp, task_vars)
        return self._run_under(
            Review(account["review_dir"], variables["inventory_hostname"], account["user"]), variables
        )

    def _run_under(self, review: Review, variables: dict[str, Any]) -> dict[str, Any]:
        """A rule can hold a password, so rules pass between the review's files and the module, and into no result."""
        self._task.args = review.arguments(self._task.args)
        # From -vvv the ssh connection prints the module's raw output. Not always, since this also hides ssh's errors.
        if max(Display().verbosity, getattr(constants, "LOG_VERBOSITY", 0) or 0) >= _RAW_OUTPUT:
            self._connection._play_context.no_log = True
        result = super().run(None, variables)
        proposal = result.pop("proposal", None)
        return {**result, "review": review.summary(proposal)} if proposal and not result.get("failed") else result
