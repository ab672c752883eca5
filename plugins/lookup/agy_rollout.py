# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: agy_rollout
short_description: Steer the plays of the collection's playbooks
version_added: 1.0.0
description:
  - Answers what the playbooks must know before a play or after a wave. It is not meant for other playbooks.
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  _terms:
    description:
      - V(hosts) is the pattern to run on. It is this machine if no inventory was given, and an error if the inventory
        is missing or empty.
      - V(plan) checks the inventory, C(agy_migrate_waves) and C(agy_migrate_max_fail_percentage).
      - V(waves) is the value for C(serial).
      - V(interpreter) is the host's Python setting, with discovery made silent.
      - V(halted) is whether the wave that just ran ends the rollout.
      - V(reporters) is the pattern of the hosts that failed, are unhealthy or did not answer, else of one host.
    type: list
    elements: str
    choices: [hosts, plan, waves, interpreter, halted, reporters]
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

from collections.abc import Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._base.errors import MigrationError
from ..plugin_utils._inventory import host_pattern, require_parsed
from ..plugin_utils._progress import progress_of
from ..plugin_utils._waves import ROLLOUT, halt_reason, parse_threshold, parse_waves

Variables = Mapping[str, Any]


def _hosts(variables: Variables) -> str:
    return host_pattern(variables["ansible_inventory_sources"], variables["groups"]["all"])


def _plan(variables: Variables) -> dict[str, Any]:
    hostvars = variables["hostvars"]
    # Ansible has no public way to ask which sources it could parse.
    require_parsed(variables["ansible_inventory_sources"], hostvars._inventory._inventory.processed_sources)
    first = hostvars[variables["inventory_hostname"]]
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


def _interpreter(variables: Variables) -> str:
    own = variables["hostvars"][variables["inventory_hostname"]].get("ansible_python_interpreter")
    chosen = own or constants.config.get_config_value("INTERPRETER_PYTHON")
    return "auto_silent" if chosen == "auto" else str(chosen)


def _halted(variables: Variables) -> bool:
    rollout, wave = variables[ROLLOUT], variables["ansible_play_batch"]
    if variables["ansible_check_mode"] or rollout["hosts"][-1] in wave:
        return False
    troubles = [progress_of(variables["hostvars"], host).trouble for host in wave]
    return bool(halt_reason(troubles, rollout["threshold"], is_first=rollout["hosts"][0] in wave))


def _reporters(variables: Variables) -> str:
    hosts = _planned(variables).get("hosts")
    if not hosts:
        return _hosts(variables)
    took_part = {host: it for host in hosts if (it := progress_of(variables["hostvars"], host)).setup}
    troubled = [host for host, it in took_part.items() if it.trouble or it.ailments]
    # With a comma in it, a pattern is not also split at colons and spaces.
    return "".join(f"{host}," for host in troubled or [*took_part, *hosts][:1])


_ANSWERS = {
    "hosts": _hosts,
    "plan": _plan,
    "waves": _waves,
    "interpreter": _interpreter,
    "halted": _halted,
    "reporters": _reporters,
}


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Variables | None = None, **kwargs: Any) -> list[Any]:
        try:
            return [_ANSWERS[term](variables or {}) for term in terms]
        except MigrationError as error:
            raise AnsibleLookupError(str(error)) from None
