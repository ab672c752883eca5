#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_memory_rules
short_description: Turn memory and instructions into agy rules
version_added: 1.0.0
description:
  - Turns auto-memory, the user's C(CLAUDE.md), rules, C(@) imports, and the project instructions that an C(AGENTS.md)
    link cannot carry, into rule files.
  - The user's go to the plugin C(claude-code-memory). A repository's go to its C(.agents/rules/) with
    O(include_repos=true), and the text of private ones stays outside it.
  - Without that option a repository's memory is still migrated, to the plugin, limited by a glob on the repository's
    path.
  - Text over 12,000 bytes is split. Notes that do not fit agy's budget for rules load on demand, through an index.
  - Its own options are O(include_repos), O(register_projects), O(include_orphan_memory). Those that are for other
    resources are marked as having no effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.projects
  - devfleet.antigravity._common.memory
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.claude_agents_symlink
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Migrate memory without writing in any repository
  devfleet.antigravity.agy_memory_rules:

- name: Put each repository's memory in it, and keep what has lost its folder
  devfleet.antigravity.agy_memory_rules:
    include_repos: true
    include_orphan_memory: true

- name: Roll back
  devfleet.antigravity.agy_memory_rules:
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
from ..module_utils._resources import memory


def main() -> None:
    run_module({"memory": memory.translate})


if __name__ == "__main__":
    main()
