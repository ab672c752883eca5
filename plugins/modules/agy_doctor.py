#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_doctor
short_description: Find what agy would silently ignore
version_added: 1.0.0
description:
  - Checks all of the user's agy files, and those of each migrated repository, for wrong shapes, rule triggers, sizes,
    dangling links, missing programs and scripts, exposed secrets, and edits since the migration.
  - Says whether the Claude Code or Codex folder can be deleted. Give it the opt-ins, O(roots) and O(policy) of the
    migration, so that what those leave out on purpose does not count as left behind.
  - Checks that migrated guardrails still hold and, with O(policy), that agy's files keep to it, whoever wrote them.
  - Where agy is installed, adds its version, its models, and the results of its own checks that need no login.
  - An unhealthy home does not fail the task. Test RV(healthy).
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.memory
  - devfleet.antigravity._common.promotion
  - devfleet.antigravity._common.bridge
  - devfleet.antigravity._common.allow_rules
options:
  require_source:
    description: Do not audit a home against O(policy) if it has no source tool and was never migrated.
    type: bool
    version_added: 2.0.0
    default: false
  run_agy:
    description: Whether to start agy, if it is found. It gets a throwaway home with copies of the files to check.
    type: bool
    default: true
  timeout:
    description: The seconds that each agy command may take. One that takes longer is left out, with a finding.
    type: int
    default: 30
  extra_path:
    description: More folders in which to look for the programs of MCP servers and hooks.
    type: list
    elements: str
    default: []
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
    details: It changes nothing, so it does the same in check mode.
  diff_mode:
    description: Can show what it changes.
    support: N/A
    details: It changes nothing.
  idempotent:
    description: A second run with the same input changes nothing.
    support: full
notes:
  - The calls to agy were tested only against a stand-in that follows public reports on agy 1.1 to 1.5.
seealso:
  - module: devfleet.antigravity.agy_smoke
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Fail if agy would ignore anything
  devfleet.antigravity.agy_doctor:
  register: doctor
  failed_when: doctor is failed or not doctor.healthy

- name: Check the files only
  devfleet.antigravity.agy_doctor:
    run_agy: false
  register: doctor

- name: Show what still needs the Claude folder
  ansible.builtin.debug:
    var: doctor.source_folders.claude.needed_by
"""

RETURN = r"""
healthy:
  description:
    - Whether no finding is V(invalid) and, with O(policy.fail_on_lost_guardrail), no guardrail is lost.
    - A lost guardrail whose reason is in O(policy.accept_lost_guardrails) does not count.
  type: bool
  returned: success
msg:
  description: The verdict, and whether each source folder can be deleted.
  type: str
  returned: always
  sample: "Healthy. Keep the Claude folder /home/ana/.claude. Left behind (include_repos): db."
changes:
  description: Always empty.
  type: list
  elements: dict
  returned: success
findings:
  description: What is wrong or worth knowing, gravest first. A sound file has no finding.
  type: list
  elements: dict
  returned: success
  contains:
    resource: {description: "The resource, or V(other) for what belongs to none.", type: str, sample: mcp}
    kind: {description: What sort of item it is., type: str, sample: server}
    name: {description: Its name., type: str, sample: github}
    source: {description: The file that was checked., type: str, sample: /home/ana/.gemini/config/mcp_config.json}
    target: {description: The same file., type: str}
    outcome:
      description:
        - V(invalid) for what agy ignores or what is unsafe, V(conflict) for a change since the migration, and
          V(adapted) for what works but is worth knowing.
        - A guardrail that could not be migrated has the outcome that it had then.
      type: str
      choices: [invalid, conflict, held, unsupported, adapted]
    reason: {description: A stable code for why., type: str, sample: script_missing}
    detail: {description: "The reason in words, and what to do.", type: str}
    option: {description: Always empty., type: str}
    lost_guardrail: {description: Whether it blocked something in the source tool and no longer does., type: bool}
source_folders:
  description:
    - For each of O(sources), its folder and the agy files that lead into it.
    - C(can_be_deleted) is true when none does, nothing that could move is left behind, and the home is migrated and
      healthy. Otherwise C(keep_because) says why. What cannot move, such as transcripts, goes with the folder.
  type: dict
  returned: success
  sample:
    claude:
      path: /home/ana/.claude
      exists: true
      needed_by: [/home/ana/.gemini/config/skills.json]
      detached: false
      keep_because: ["It is used by 1 of agy's files: set the state to detached."]
      can_be_deleted: false
agy:
  description: What agy says of itself. A value is null where agy was not asked or did not tell.
  type: dict
  returned: success
  contains:
    found: {description: Whether there is an agy program., type: bool}
    path: {description: Where it is., type: str}
    version: {description: Its version., type: str, sample: 1.5.18}
    models: {description: The C(id) and C(name) of each model listed without a login., type: list, elements: dict}
    plugins: {description: "The C(name), C(path) and C(valid) of each enabled plugin.", type: list, elements: dict}
    mcp_servers: {description: The enabled global servers that it lists., type: list, elements: str}
    agents: {description: "The agents that it lists, without those of plugins.", type: list, elements: str}
    hooks_loaded: {description: "The named hooks that its log counts, without those of plugins.", type: int}
always_on_tokens:
  description: An estimate of the tokens in the global always-on rules. agy has 20,000 for these and a repository's.
  type: int
  returned: success
migrated:
  description: Whether a migration is recorded in this home.
  type: bool
  returned: success
repositories:
  description: The migrated repositories that were checked.
  type: list
  elements: str
  returned: success
account:
  description: The C(user) that the module ran as, and what the C(host) calls itself.
  type: dict
  version_added: 2.0.0
  returned: success
  sample: {user: ana, host: ana-laptop}
home:
  description: The home that was checked.
  type: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._base.errors import MigrationError
from ..module_utils._entry.arguments import DOCTOR_SPEC
from ..module_utils._entry.doctor import run_doctor
from ..module_utils._entry.no_log import take_params
from ..module_utils._entry.workdir import leave_closed_folder
from ..module_utils._formats.values import printable


def main() -> None:
    leave_closed_folder()
    module = AnsibleModule(
        argument_spec={
            **DOCTOR_SPEC,
            "run_agy": {"type": "bool", "default": True},
            "timeout": {"type": "int", "default": 30},
            "extra_path": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    try:
        module.exit_json(**run_doctor(take_params(module)))
    except MigrationError as error:
        module.fail_json(msg=printable(str(error)))


if __name__ == "__main__":
    main()
