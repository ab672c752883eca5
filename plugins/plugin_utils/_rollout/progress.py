"""How far one user came, read from the results that the role's tasks registered."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._model.options import RESOURCES
from ...module_utils._report.record import Failure, Json, Result
from ...module_utils._report.statuses import FAILED, UNREACHABLE, VERIFY
from .packing import unpacked

# Registered by agy_prepare, and again by agy_record after each user.
HOST = "__agy_migrate_host"

_CAUSE = re.compile(r"error|fatal|not (found|loaded|allowed|permitted)|no such|denied|required|cannot|can't", re.I)
_NOISE = re.compile(r"(Shared c|C)onnection to .* closed|Warning: Permanently added|debug\d: |OpenSSH_|Traceback |  ")
_MOST_LINES = 4


def failure_in(result: Result) -> Failure | None:
    return Failure(result.get("failure_kind", FAILED), message_of(result)) if result.get("failed") else None


def message_of(result: Result) -> str:
    """When a module never started, the cause is among what sudo, the shell or Python printed."""
    output = f"{result.get('module_stderr') or ''}\n{result.get('module_stdout') or ''}"
    printed = [line.strip()[:300] for line in output.splitlines() if line.strip() and not _NOISE.match(line)]
    causes = list(filter(_CAUSE.search, printed)) or printed
    return "\n".join(causes[-_MOST_LINES:]) or str(result.get("msg") or "Ansible gave no reason.").strip()


def host_state(hostvars: Any, name: str) -> Json:
    """Empty if the host took no part. Through `raw_get`, since templating its findings would be slow."""
    state: Json = hostvars.raw_get(name).get(HOST, {})
    return state if state.get("record") else {}


class UserProgress:
    """Of the user whose tasks have just run."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        self._variables = variables
        # By step, in the order in which they ran. What the later steps hold is from an earlier user.
        self.results: dict[str, Result] = {}
        self._failure = None
        for step in self._steps():
            self.results[step] = self._registered(step)
            if failure := failure_in(self.results[step]):
                self._failure = failure
                break

    def _registered(self, step: str) -> Result:
        return unpacked(self._variables[f"__agy_migrate_{step}"])

    def _steps(self) -> Iterator[str]:
        host = self._variables[HOST]
        if host["record"]["action"] == VERIFY:
            yield from ("doctor", "smoke")
            return
        yield "plan"
        if host["stepwise"]:
            yield from (name for name in host["resources"] if self.results["plan"]["resources"][name]["changed"])

    @property
    def _written(self) -> list[str]:
        """A module that fails takes back its own writes. One whose connection broke may have finished."""
        ran = {name: self.results[name] for name in RESOURCES if name in self.results}
        return [name for name, it in ran.items() if not it.get("failed") or it.get("failure_kind") == UNREACHABLE]

    @property
    def to_undo(self) -> list[str]:
        """Never a resource that was migrated before: rolling it back would remove the earlier work too."""
        return [name for name in self._written if not self.results["plan"]["resources"][name]["migrated_before"]]

    @property
    def failure(self) -> Failure | None:
        """Its message also says what the failure left behind."""
        if not self._failure:
            return None
        undone = self.to_undo if self.to_undo and not failure_in(self._registered("undo")) else []
        kept = [name for name in self._written if name not in undone]
        sentences = [self._failure.message.removesuffix(".") + "."]
        if undone:
            sentences.append(f"Taken back: {', '.join(undone)}.")
        if kept:
            sentences.append(f"This run's changes to {', '.join(kept)} stay. Run again to finish.")
        return Failure(self._failure.kind, " ".join(sentences))
