#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_preferences
short_description: Give agy Claude Code's status line, editor mode and output style
version_added: 2.0.0
description:
  - The status line's command stays as it is, and gets its input in Claude Code's shape.
  - Vim mode becomes agy's C(editorMode). A status line or mode that the user has set in agy stays.
  - The output style that is in use becomes an always-on rule. A project's own needs O(include_repos).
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
  - module: devfleet.antigravity.agy_memory_rules
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Carry the preferences over
  devfleet.antigravity.agy_preferences:

- name: Roll back
  devfleet.antigravity.agy_preferences:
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
from ..module_utils._resources import preferences


def main() -> None:
    run_module({"preferences": preferences.translate})


if __name__ == "__main__":
    main()
