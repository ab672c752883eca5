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
  - SSE servers, and remote servers that use variables, are held unless O(bridge_remote_mcp=true).
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.migration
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
msg:
  description: The number of changes, or V(up to date), V(nothing to migrate) or V(nothing to roll back).
  type: str
  returned: always
  sample: 3 changes
changes:
  description: What was changed or, in check mode, would be. Empty with O(brief=true).
  type: list
  elements: dict
  returned: success
  contains:
    action: {description: What happens to the path., type: str, choices: [create, update, remove]}
    path: {description: The absolute path., type: str}
    type: {description: What is at the path., type: str, choices: [file, link, folder]}
change_count:
  description: The number of changes, with O(brief=true) too.
  type: int
  returned: success
findings:
  description: One for each source item, and one for each thing of ours that could not be removed.
  type: list
  elements: dict
  returned: success
  contains:
    resource: {description: "The resource, or V(other) for what belongs to none.", type: str, sample: mcp}
    kind: {description: What sort of item it is., type: str, sample: server}
    name: {description: Its name in the source., type: str, sample: github}
    source: {description: Where it comes from., type: str, sample: /home/ana/.claude.json}
    target: {description: "Where it goes, or empty.", type: str, sample: /home/ana/.gemini/config/mcp_config.json}
    outcome:
      description: What became of it.
      type: str
      choices: [migrated, adapted, held, conflict, unsupported, invalid]
    reason: {description: A stable code for why., type: str, sample: needs_include_repos}
    detail: {description: "The reason in words, and what to do.", type: str}
    option: {description: "The option that releases a held item, or empty.", type: str, sample: include_repos}
    lost_guardrail: {description: Whether it blocked something in the source and does not under agy., type: bool}
resources:
  description: By resource, whether it has changes, whether it was migrated before, and its count of findings.
  type: dict
  returned: success
  sample: {mcp: {changed: true, migrated_before: false, outcomes: {migrated: {server: 3}}}}
projects:
  description: Each repository with migrated content, and the id to give to C(agy --project).
  type: list
  elements: dict
  returned: success
  sample: [{path: /home/ana/src/shop, id: 7c1f0d52-3b7e-5a55-9c11-0e5d2a6b8f40}]
home:
  description: The home that the module worked on.
  type: str
  returned: success
sources:
  description: The source tools that were found. Empty with O(state=absent), which reads none.
  type: list
  elements: str
  returned: success
  sample: [claude]
"""

from ..module_utils._module import run_module
from ..module_utils._resources import mcp


def main() -> None:
    run_module({"mcp": mcp.wishes})


if __name__ == "__main__":
    main()
