#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_plugin_import
short_description: Convert Claude Code plugins into agy plugins
version_added: 1.0.0
description:
  - Each enabled plugin, at the version in use, becomes a folder in C(~/.gemini/config/plugins/) with its skills,
    commands, agents, MCP servers, hooks and supporting files.
  - A plugin that is enabled for one project goes to that repository, with O(include_repos=true).
  - The module converts plugins itself, and does not run C(agy plugin import).
  - Its own options are O(include_repos), O(register_projects), O(promote_project_mcp), O(bridge_remote_mcp),
    O(agy_version). Those that are for other resources are marked as having no effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.projects
  - devfleet.antigravity._common.promotion
  - devfleet.antigravity._common.bridge
  - devfleet.antigravity._common.agents
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_commands_import
  - module: devfleet.antigravity.agy_subagents_import
  - module: devfleet.antigravity.agy_hooks_import
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Import the enabled plugins
  devfleet.antigravity.agy_plugin_import:

- name: Import only the company's plugins
  devfleet.antigravity.agy_plugin_import:
    policy:
      allow_plugins: ["*@company"]

- name: Roll back
  devfleet.antigravity.agy_plugin_import:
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
from ..module_utils._resources.plugins import resource as plugins


def main() -> None:
    run_module({"plugins": plugins.translate})


if __name__ == "__main__":
    main()
