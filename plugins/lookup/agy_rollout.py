# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: agy_rollout
short_description: Steer the collection's playbooks and its role
version_added: 1.0.0
description:
  - Answers what they must know before a play, after a wave or after a failure. It is not meant for other playbooks.
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  _terms:
    description:
      - V(hosts) is the pattern to run on. It is this machine if no inventory was given, and an error if the inventory
        is missing or empty.
      - V(plan) checks the inventory, C(agy_migrate_waves) and C(agy_migrate_max_fail_percentage).
      - V(waves) is the value for C(serial).
      - V(halted) is whether the wave that just ran ends the rollout.
      - V(reporters) is the pattern of the hosts that failed or are unhealthy, else of those that did not answer, else
        of one host. So a failure decides the exit code.
      - V(to_undo) lists the resources that a user's failed migration had applied for the first time.
    type: list
    elements: str
    choices: [hosts, plan, waves, halted, reporters, to_undo]
    required: true
"""

EXAMPLES = r"""
- name: Run on the inventory's hosts, or on this machine if there is no inventory
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'hosts') }}"
  roles:
    - devfleet.antigravity.agy_migrate
"""

RETURN = r"""
_raw:
  description: The answer to each term.
  type: list
  elements: raw
"""

from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._base.errors import MigrationError
from ..module_utils._report.statuses import NOT_RUN, UNREACHABLE
from ..plugin_utils._rollout.inventory import host_pattern, pattern_of, require_inventory, retry_order
from ..plugin_utils._rollout.progress import UserProgress, host_state
from ..plugin_utils._rollout.waves import ROLLOUT, halt_reason, parse_threshold, parse_waves

Variables = Mapping[str, Any]


def _hosts(variables: Variables) -> str:
    hosts = variables["groups"]["all"]
    first = retry_order(variables.get("ansible_limit"), set(hosts))
    return pattern_of(first) + host_pattern(variables["ansible_inventory_sources"], hosts)


def _plan(variables: Variables) -> dict[str, Any]:
    require_inventory(variables)
    first = variables["hostvars"][variables["inventory_hostname"]]
    return {
        "hosts": list(variables["ansible_play_hosts_all"]),
        "waves": parse_waves(first.get("agy_migrate_waves", "100%")),
        "threshold": parse_threshold(first.get("agy_migrate_max_fail_percentage", 0)),
    }


def _planned(variables: Variables) -> Variables:
    """Empty for --syntax-check and --list-hosts, under which no play runs."""
    host = next(iter(variables["ansible_play_batch"]), "localhost")
    return dict(variables["hostvars"].raw_get(host).get(ROLLOUT, {})) if "hostvars" in variables else {}


def _waves(variables: Variables) -> list[str]:
    return list(_planned(variables).get("waves", ["100%"]))


def _halted(variables: Variables) -> bool:
    rollout, wave = variables[ROLLOUT], variables["ansible_play_batch"]
    if variables["ansible_check_mode"] or rollout["hosts"][-1] in wave:
        return False
    states = [host_state(variables["hostvars"], host) for host in wave]
    statuses = [state["record"]["status"] if state else NOT_RUN for state in states]
    return bool(halt_reason(statuses, rollout["threshold"], is_first=rollout["hosts"][0] in wave))


def _reporters(variables: Variables) -> str:
    hosts = _planned(variables).get("hosts")
    if not hosts:
        return _hosts(variables)
    took_part = {host: state for host in hosts if (state := host_state(variables["hostvars"], host))}
    asleep = [host for host, state in took_part.items() if state["record"]["status"] == UNREACHABLE]
    failed = [host for host, it in took_part.items() if it["problems"] and it["record"]["status"] != UNREACHABLE]
    return pattern_of(failed or asleep or [*took_part, *hosts][:1])


_ANSWERS: dict[str, Callable[[Variables], Any]] = {
    "hosts": _hosts,
    "plan": _plan,
    "waves": _waves,
    "halted": _halted,
    "reporters": _reporters,
    "to_undo": lambda variables: UserProgress(variables).to_undo,
}


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Variables | None = None, **kwargs: Any) -> list[Any]:
        try:
            return [_ANSWERS[term](variables or {}) for term in terms]
        except MigrationError as error:
            raise AnsibleLookupError(str(error)) from None
