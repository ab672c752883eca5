#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_repository
short_description: Convert a checkout's tracked Claude Code setup into files for a commit
version_added: 2.0.0
description:
  - Converts the instructions, rules, skills, commands, agents and C(.mcp.json) that git tracks into C(AGENTS.md) links
    and C(.agents) folders. It needs no home, trust record or agy, and the output is the same on any machine.
  - C(.agents/converted.json) lists the output. With it, a later run in any clone updates those files, removes what
    the source dropped, and keeps a file that someone edited.
  - Hooks, permission rules and plugins stay in C(.claude/settings.json), for the migration on each laptop.
  - It never stages or commits. It fails, and changes nothing, if git ignores a file that belongs in the commit.
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  path:
    description: The top folder of the checkout.
    type: path
    required: true
  state:
    description: V(absent) removes the output, but for files that were edited.
    type: str
    choices: [present, absent]
    default: present
  agy_version:
    description: The version of agy that the team runs, which decides the tool names in agents. By default, the newest.
    type: str
  bridge_remote_mcp:
    description: Reach SSE servers, and remote servers that use variables, through C(npx mcp-remote).
    type: bool
    default: false
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
    details: It reports a change exactly when the output is stale.
  diff_mode:
    description: Can show what it changes.
    support: partial
    details: A diff describes each file. C(git diff) shows its text.
  idempotent:
    description: A second run with the same input changes nothing.
    support: full
requirements:
  - Python 3.9 or newer, and git
notes:
  - The tracked setup is read from a copy in a temporary folder, which is removed again, in check mode too.
seealso:
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Convert a checkout
  devfleet.antigravity.agy_repository:
    path: ~/src/shop

- name: Fail if the committed output is stale
  devfleet.antigravity.agy_repository:
    path: ~/src/shop
  check_mode: true
  register: conversion
  failed_when: conversion is failed or conversion is changed

- name: Take the output out again
  devfleet.antigravity.agy_repository:
    path: ~/src/shop
    state: absent
"""

RETURN = r"""
msg:
  description: The number of changes, and of findings by outcome.
  type: str
  returned: always
  sample: 9 changes; 5 migrated, 3 adapted, 1 held
changes:
  description: The C(action), C(path) and C(type) of each file that changes. Paths are relative to the checkout.
  type: list
  elements: dict
  returned: success
  sample: [{action: create, path: AGENTS.md, type: link}]
findings:
  description: One for each source item, as M(devfleet.antigravity.agy_migration) returns them, with relative paths.
  type: list
  elements: dict
  returned: success
report:
  description: The same for a person, with a line for each change and for each item that does not simply move.
  type: list
  elements: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._base.errors import MigrationError
from ..module_utils._entry.repository import convert
from ..module_utils._formats.values import printable


def main() -> None:
    spec = {
        "path": {"type": "path", "required": True},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "agy_version": {"type": "str"},
        "bridge_remote_mcp": {"type": "bool", "default": False},
    }
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True)
    try:
        result = convert(module.params, dry_run=module.check_mode, diff=module._diff)
    except MigrationError as error:
        module.fail_json(msg=printable(str(error)))
    module.exit_json(**result)


if __name__ == "__main__":
    main()
