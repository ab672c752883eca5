# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""Builds the kit on the controller."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from ansible.module_utils.common.validation import check_type_list
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.errors import MigrationError
from ..module_utils._base.text import some
from ..plugin_utils._kit.archive import build_kit
from ..plugin_utils._kit.variables import kit_variables
from ..plugin_utils._rollout.inventory import require_inventory
from ..plugin_utils._rollout.settings import misspellings, read_settings

_POLICY = "agy_migrate_policy"


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"path", "pythons"})
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        result: dict[str, Any] = {**super().run(tmp, variables), "changed": False}
        try:
            return {**result, **self._build(variables)}
        except (MigrationError, OSError) as error:
            return {**result, "failed": True, "msg": f"The kit could not be built: {error}"}

    def _build(self, variables: dict[str, Any]) -> dict[str, Any]:
        given, pythons = self._task.args.get("path"), self._task.args.get("pythons")
        if not given:
            raise MigrationError("name its file, as in -e agy_migrate_kit=agy-kit.pyz.")
        path = Path(os.path.abspath(os.path.expanduser(given)))
        # A kit without the policy that was meant for it would go out to every laptop.
        require_inventory(variables)
        if misspelt := misspellings(variables):
            raise MigrationError(" ".join(misspelt))
        settings = read_settings(variables, self._templar.template)
        self._warn_of_other_policies(variables)
        kit = build_kit(kit_variables(settings), [sys.executable] if pythons is None else _listed(pythons))
        may_hold_tokens = settings["policy"].get("mcp_servers") or settings["policy"].get("settings")
        mode = 0o700 if may_hold_tokens else 0o755
        changed = not (path.is_file() and path.read_bytes() == kit.content)
        if changed and not self._task.check_mode:
            _write(path, kit.content, mode)
        verb = "is up to date" if not changed else "would be built" if self._task.check_mode else "is built"
        Display().display(f"  The kit {path} {verb} ({kit.build}). Whoever has the file can read its policy.")
        return {"changed": changed, "path": str(path), "build": kit.build}

    def _warn_of_other_policies(self, variables: dict[str, Any]) -> None:
        hostvars, own = variables["hostvars"], self._templar.template(variables.get(_POLICY))
        if others := [name for name in variables["groups"]["all"] if hostvars[name].get(_POLICY) != own]:
            Display().warning(f"The kit has the policy of the group all, and {some(others, 3)} would get another.")


def _listed(pythons: Any) -> list[str]:
    """`-e` gives a comma string."""
    names = filter(None, check_type_list(pythons))
    return [os.path.abspath(os.path.expanduser(name)) if "/" in name else name for name in names]


def _write(path: Path, content: bytes, mode: int) -> None:
    """In one step, since a schedule may be starting it."""
    if path.exists() and not path.is_file():
        raise MigrationError(f"{path} is not a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.chmod(mode)
        draft.replace(path)
