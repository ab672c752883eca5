#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_commands_import
short_description: Turn slash commands into agy skills
version_added: 1.0.0
description:
  - Each command becomes a skill named after its path, so C(git/sync.md) is C(/git-sync).
  - Argument placeholders and inline shell become instructions to the model. C(disable-model-invocation) is kept.
  - Its own options are O(include_repos), O(register_projects). Those that are for other resources are marked as having
    no effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.projects
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_skills_link
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Import the user's commands
  devfleet.antigravity.agy_commands_import:

- name: Import those of trusted repositories too
  devfleet.antigravity.agy_commands_import:
    include_repos: true

- name: Roll back
  devfleet.antigravity.agy_commands_import:
    state: absent
"""

RETURN = r"""
findings:
  description: What became of each source item. M(devfleet.antigravity.agy_migration) describes the whole result.
  type: list
  elements: dict
  returned: success
"""

from ..module_utils._entry.module import run_module
from ..module_utils._resources import commands


def main() -> None:
    run_module({"commands": commands.translate})


if __name__ == "__main__":
    main()
