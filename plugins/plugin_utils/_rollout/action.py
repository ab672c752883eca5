"""What the role's action plugins share."""

from __future__ import annotations

import gc
from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.utils.display import Display

from ...module_utils._base.errors import MigrationError
from ...module_utils._report.statuses import UNREACHABLE
from .packing import packed

# The loop variable of the role's includes, so it is defined only for the role's own tasks.
POSITION = "__agy_migrate_position"


def require_lockstep(task: Any) -> None:
    """Under these strategies the report would be written while other hosts are still at work."""
    if (strategy := str(task.play.strategy)).endswith(("free", "host_pinned")):
        raise MigrationError(f"The role needs the linear strategy, and this play has {strategy}. Nothing was changed.")


def lost_connection(error: AnsibleConnectionFailure) -> dict[str, Any]:
    """`rescue` does not catch an unreachable host, and a wave of them would end the playbook before its report."""
    return {"failed": True, "failure_kind": UNREACHABLE, "msg": str(error)}


def readable(result: dict[str, Any]) -> dict[str, Any]:
    """As for `debug`: with this key, -v prints a result over many lines and not in one."""
    return {**result, "_ansible_verbose_always": True} if Display().verbosity else result


class RescuableAction(NormalAction):
    """Runs the module as usual. Inside the role, a lost connection is a failure of that user."""

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        # Packing a module parses all of its files, and this worker process ends with the task.
        gc.disable()
        try:
            result: dict[str, Any] = super().run(tmp, task_vars)  # type: ignore[no-untyped-call]
        except AnsibleConnectionFailure as error:
            if POSITION not in (task_vars or {}):
                raise
            return lost_connection(error)
        if POSITION in (task_vars or {}) and not result.get("failed"):
            result = packed(result, "findings", "moved", "uses", "projects")
        return readable(result)

    def cleanup(self, force: bool = False) -> None:
        # Without pipelining there is a temporary folder to remove, over the connection that was just lost.
        with suppress(AnsibleConnectionFailure):
            super().cleanup(force)  # type: ignore[no-untyped-call]
