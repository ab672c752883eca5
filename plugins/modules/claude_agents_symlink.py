#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: claude_agents_symlink
short_description: Link AGENTS.md to CLAUDE.md in repositories
version_added: 1.0.0
description:
  - Makes a relative link C(AGENTS.md) beside each C(CLAUDE.md) of a trusted repository, nested ones too. It needs
    O(include_repos=true).
  - It never replaces a file, and never enters dependency folders, caches or other repositories.
  - Its own option is O(include_repos). Those that are for other resources are marked as having no effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_memory_rules
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Link the instructions of every trusted repository
  devfleet.antigravity.claude_agents_symlink:
    include_repos: true

- name: Roll back
  devfleet.antigravity.claude_agents_symlink:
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
from ..module_utils._resources import claudemd


def main() -> None:
    run_module({"claudemd": claudemd.translate})


if __name__ == "__main__":
    main()
