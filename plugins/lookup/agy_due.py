# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: agy_due
short_description: List the users for whom a step of the agy_migrate role is due
version_added: 1.0.0
description:
  - Reads the results that the role has registered so far. It is not meant for use outside the role.
  - After a user's first failure, only V(undo) can still be due for them.
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  _terms:
    description:
      - The step. V(plan) and V(doctor) are due for everyone, a resource's name where the plan has changes for it,
        V(apply) where it has any, and V(undo) where a first migration failed halfway.
      - V(smoke) is due on request, after V(doctor). A user whom V(all) found must have been migrated.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Show whose MCP servers have changes
  ansible.builtin.debug:
    msg: "{{ query('devfleet.antigravity.agy_due', 'mcp') | map(attribute='name') }}"
"""

RETURN = r"""
_raw:
  description: For each user, their C(name), the id of this C(run) of the role and, for V(undo), the C(resources).
  type: list
  elements: dict
"""

from collections.abc import Iterator, Mapping
from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._progress import DOCTOR, PLAN, SMOKE, UNDO, HostProgress


def _due(host: HostProgress, step: str) -> Iterator[dict[str, Any]]:
    for name, user in host.users.items():
        item = {"name": name, "run": host.setup["run"]}
        if step == UNDO and user.to_undo:
            yield {**item, "resources": user.to_undo}
        elif step == SMOKE:
            if user.account["smoke"] and user.health and (user.health["migrated"] or not user.account["discovered"]):
                yield item
        elif step in (PLAN, DOCTOR):
            if not user.account["error"]:
                yield item
        elif host.setup["stepwise"] and user.to_apply and step in ("apply", *user.to_apply):
            yield item


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Mapping[str, Any] | None = None, **kwargs: Any) -> list[Any]:
        host = HostProgress(variables or {})
        return [item for step in terms for item in _due(host, step)]
