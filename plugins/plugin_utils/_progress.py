"""How far a host has come, read from the results that the role's tasks registered."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..module_utils._model.options import RESOURCES
from ._health import health_of

Result = Mapping[str, Any]

PLAN, UNDO, DOCTOR, SMOKE = "plan", "undo", "doctor", "smoke"
FAILED, UNREACHABLE = "failed", "unreachable"
_REGISTER = "__agy_migrate_"
_LOOP_VARIABLE = "__agy_migrate_due"


def trouble_in(result: Result) -> str | None:
    return next((kind for kind in (UNREACHABLE, FAILED) if result.get(kind)), None)


def message_of(result: Result) -> str:
    """When a module never started, the cause (sudo's, or Python's) is the last line of its error output."""
    cause = str(result.get("module_stderr") or "").strip().splitlines()[-1:]
    return cause[0] if cause else str(result.get("msg") or "Ansible gave no reason.").strip()


@dataclass
class UserProgress:
    # As agy_prepare described it.
    account: Result
    # By step, in the order in which they ran.
    results: dict[str, Result]

    @property
    def plan(self) -> Result:
        return self.results.get(PLAN, {})

    @property
    def setback(self) -> Result | None:
        """The result of the step at which this user dropped out."""
        if self.account["error"]:
            return {FAILED: True, "msg": self.account["error"]}
        return next(filter(trouble_in, self.results.values()), None)

    @property
    def health(self) -> Result | None:
        return health_of(self.results.get(DOCTOR, {}), self.results.get(SMOKE, {}))

    @property
    def to_apply(self) -> list[str]:
        return [] if self.setback else [name for name, it in self.plan.get("resources", {}).items() if it["changed"]]

    @property
    def written(self) -> list[str]:
        """A module that fails takes back its own writes. One whose connection broke may have finished."""
        return [name for name in RESOURCES if name in self.results and trouble_in(self.results[name]) != FAILED]

    @property
    def to_undo(self) -> list[str]:
        """Never a resource that was migrated before: rolling it back would remove the earlier work too."""
        return [name for name in self.written if self.setback and not self.plan["resources"][name]["migrated_before"]]


class HostProgress:
    def __init__(self, variables: Mapping[str, Any]) -> None:
        setup = variables.get(f"{_REGISTER}setup", {})
        # Empty if the host took no part.
        self.setup: Result = setup if setup.get("resources") or trouble_in(setup) else {}
        self.users = {name: UserProgress(account, {}) for name, account in self.setup.get("accounts", {}).items()}
        for step in (PLAN, *RESOURCES, UNDO, DOCTOR, SMOKE):
            self._add(step, variables.get(f"{_REGISTER}{step}", {}))

    def _add(self, step: str, registered: Result) -> None:
        if trouble_in(registered) and "results" not in registered:
            # The task broke before its loop began, so this holds for every user.
            for user in self.users.values():
                user.results[step] = registered
        for result in registered.get("results", ()):
            due = result[_LOOP_VARIABLE]
            # A play may use the role twice, and the first time's results are still there.
            if due["run"] == self.setup.get("run"):
                self.users[due["name"]].results[step] = result

    @property
    def setbacks(self) -> list[Result]:
        return [self.setup] if trouble_in(self.setup) else [it.setback for it in self.users.values() if it.setback]

    @property
    def ailments(self) -> list[str]:
        """A sentence on each user whom a health check found unhealthy."""
        checked = {name: user.health for name, user in self.users.items()}
        return [f"{name}: {health['summary']}" for name, health in checked.items() if health and not health["healthy"]]

    @property
    def trouble(self) -> str | None:
        kinds = {trouble_in(result) for result in self.setbacks}
        return next((kind for kind in (FAILED, UNREACHABLE) if kind in kinds), None)


def progress_of(hostvars: Any, host: str) -> HostProgress:
    """Through `raw_get`, since templating a host's findings would be slow, and they are only text."""
    return HostProgress(hostvars.raw_get(host))
