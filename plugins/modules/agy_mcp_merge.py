#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_mcp_merge
short_description: Merge MCP servers into agy's configuration
version_added: 1.0.0
description:
  - Merges the user's and Claude Desktop's servers into C(~/.gemini/config/mcp_config.json), which becomes mode 0600.
    Comments and the user's own servers stay.
  - A project's servers go to its C(.agents/mcp_config.json) with O(include_repos=true), or to the global file with
    O(promote_project_mcp=true). Those from C(.mcp.json) move only if they were approved.
  - agy expands no variables, so a local server that uses C(${VAR}) starts through a launcher that does. No value is
    resolved onto disk.
  - The servers of O(policy.mcp_servers) are added for everyone.
  - SSE servers, and remote servers that use variables, are held unless O(bridge_remote_mcp=true).
  - Its own options are O(include_repos), O(register_projects), O(promote_project_mcp), O(bridge_remote_mcp). Those that
    are for other resources are marked as having no effect.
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
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_plugin_import
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Merge the user's servers
  devfleet.antigravity.agy_mcp_merge:

- name: Make approved project servers global, and bridge SSE servers
  devfleet.antigravity.agy_mcp_merge:
    promote_project_mcp: true
    bridge_remote_mcp: true

- name: Roll back
  devfleet.antigravity.agy_mcp_merge:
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
from ..module_utils._resources import mcp


def main() -> None:
    run_module({"mcp": mcp.translate})


if __name__ == "__main__":
    main()
