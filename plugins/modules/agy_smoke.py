#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_smoke
short_description: Show that a logged-in agy loads a rule, a skill, an agent and a hook
version_added: 1.0.0
description:
  - Makes a throwaway git repository with one of each, sends agy three prompts there, and removes the repository.
  - The evidence is random codewords that no prompt holds, a file that the hook writes, and agy's listing and log.
    A rule with no trigger and a hook that is switched off are the negative controls.
  - Also finds out whether this agy loads a rule, an C(AGENTS.md) link, a skill, an MCP file and a plugin that git is
    told to exclude, as all that a migration writes in a repository is. It warns of each that does not load.
  - Fails if agy is missing or not logged in, or a check fails.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
options:
  model:
    description: The id or name of a model, as C(agy models) prints it. By default, agy's own choice.
    type: str
  timeout:
    description: The seconds that each call to agy may take.
    type: int
    default: 120
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: none
    details: The task is skipped, and agy is not started.
  diff_mode:
    description: Can show what it changes.
    support: none
  idempotent:
    description: A second run with the same input changes nothing.
    support: none
    details: Each run uses model quota and adds to agy's history.
notes:
  - It needs git. agy runs with the user's login and settings, so the user's own hooks and MCP servers start too.
  - It was tested only against a stand-in that follows public reports on agy 1.1 to 1.5.
seealso:
  - module: devfleet.antigravity.agy_doctor
  - module: devfleet.antigravity.agy_prompt
"""

EXAMPLES = r"""
- name: Prove that agy loads a repository's files
  devfleet.antigravity.agy_smoke:
  register: smoke

- name: Require that private memory loads too
  ansible.builtin.assert:
    that: smoke.loads_git_excluded_rules
"""

RETURN = r"""
passed:
  description: Whether the rule, the skill, the agent and the hook loaded, and the controls did not.
  type: bool
  returned: always
msg:
  description: The verdict, or why there is none.
  type: str
  returned: always
checks:
  description:
    - The result and evidence for C(rule), C(skill), C(agent), C(hook), C(control), C(server) and C(plugin), and for
      each key of RV(loads_git_excluded) with C(git_excluded_) before it.
  type: dict
  returned: when agy answered
  sample: {hook: {passed: true, evidence: "it wrote its file, and the log counts 2 named hooks"}}
loads_git_excluded_rules:
  description: Whether a rule listed in C(.git/info/exclude) loads. Null if the other rule or a control failed.
  type: bool
  returned: when agy answered
loads_git_excluded:
  description:
    - Whether each of C(rule), C(instructions), C(skill), C(server) and C(plugin) loads when C(.git/info/exclude) lists
      it. Null if a control failed, or if its like did not load without that line either.
  type: dict
  version_added: 2.0.0
  returned: when agy answered
  sample: {rule: true, instructions: true, skill: true, server: null, plugin: true}
findings:
  description: One for each check that failed, as M(devfleet.antigravity.agy_doctor) returns them.
  type: list
  elements: dict
  returned: when agy answered
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._base.errors import MigrationError
from ..module_utils._entry.arguments import HOME_SPEC, options_from
from ..module_utils._entry.workdir import leave_closed_folder
from ..module_utils._model.findings import ADAPTED
from ..module_utils._verify.headless import Agy
from ..module_utils._verify.smoke import smoke


def main() -> None:
    spec = {**HOME_SPEC, "model": {"type": "str"}, "timeout": {"type": "int", "default": 120}}
    leave_closed_folder()
    module = AnsibleModule(argument_spec=spec)
    try:
        result = smoke(Agy(options_from(module.params)), module.params["model"], module.params["timeout"])
    except MigrationError as error:
        module.fail_json(msg=str(error), passed=False)
    for finding in result["findings"]:
        if finding["outcome"] == ADAPTED:
            module.warn(finding["detail"])
    if not result["passed"]:
        module.fail_json(changed=True, **result)
    module.exit_json(changed=True, **result)


if __name__ == "__main__":
    main()
