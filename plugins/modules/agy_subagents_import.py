#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_subagents_import
short_description: Convert subagents for agy
version_added: 1.0.0
description:
  - Each agent gets a model that agy accepts, and an explicit list of tools under the names of the host's agy version.
  - An agent never gains a tool. One that could only read gets no shell and no MCP servers.
  - Its own options are O(include_repos), O(register_projects), O(agy_version). Those that are for other resources are
    marked as having no effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.projects
  - devfleet.antigravity._common.agents
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_plugin_import
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Import the user's agents
  devfleet.antigravity.agy_subagents_import:

- name: Import them for an agy that is not installed yet
  devfleet.antigravity.agy_subagents_import:
    agy_version: 1.2.11

- name: Roll back
  devfleet.antigravity.agy_subagents_import:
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
from ..module_utils._resources import subagents


def main() -> None:
    run_module({"subagents": subagents.translate})


if __name__ == "__main__":
    main()
