#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_migration
short_description: Plan or apply a whole migration to agy in one run
version_added: 1.0.0
description:
  - Does the work of every resource's module in one process, with the same result.
  - Everything is read and planned before the first write, so bad input changes nothing. If a write fails, the earlier
    ones are taken back.
  - When every resource is selected, it also reports what has no counterpart in agy.
  - It keeps the developer's own note, C(~/.gemini/MIGRATION.md), up to date, as each resource's module does.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.projects
  - devfleet.antigravity._common.memory
  - devfleet.antigravity._common.promotion
  - devfleet.antigravity._common.bridge
  - devfleet.antigravity._common.allow_rules
  - devfleet.antigravity._common.permissions
  - devfleet.antigravity._common.agents
options:
  only:
    description:
      - The resources to work on; all if empty. What an earlier run did for the others is left alone.
      - They are V(permissions), V(hooks), V(skills), V(commands), V(subagents), V(mcp), V(plugins), V(memory),
        V(claudemd), V(preferences) and V(trust). V(settings) stands for V(trust) and V(permissions).
    type: list
    elements: str
    default: []
  skip:
    description: The resources to leave alone, named as in O(only).
    type: list
    elements: str
    default: []
seealso:
  - module: devfleet.antigravity.agy_skills_link
  - module: devfleet.antigravity.agy_mcp_merge
  - module: devfleet.antigravity.agy_memory_rules
  - module: devfleet.antigravity.agy_plugin_import
  - module: devfleet.antigravity.agy_trust
  - module: devfleet.antigravity.agy_permissions_proposal
  - module: devfleet.antigravity.claude_agents_symlink
  - module: devfleet.antigravity.agy_commands_import
  - module: devfleet.antigravity.agy_subagents_import
  - module: devfleet.antigravity.agy_hooks_import
  - module: devfleet.antigravity.agy_preferences
"""

EXAMPLES = r"""
- name: Migrate everything outside repositories
  devfleet.antigravity.agy_migration:

- name: Migrate servers, trust and permissions only
  devfleet.antigravity.agy_migration:
    only: [mcp, settings]

- name: Make agy independent of the Claude folder
  devfleet.antigravity.agy_migration:
    state: detached

- name: Roll back
  devfleet.antigravity.agy_migration:
    state: absent
"""

RETURN = r"""
msg:
  description: The number of changes, or why there are none, such as V(up to date), V(paused) or V(nothing to migrate).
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
withdrawn_count:
  description: The number of items that are removed from agy. Each has a finding with the reason V(withdrawn).
  type: int
  version_added: 2.0.0
  returned: success
removal_stopped:
  description:
    - For each source from which nothing is withdrawn, why not. It is V(gone), V(replaced), V(emptied) or
      V(elsewhere), or V(most) of what came from it would go.
  type: dict
  version_added: 2.0.0
  returned: success
  sample: {claude: replaced}
subfolders:
  description: For each repository that was searched, the subfolders that hold a source tool's files.
  type: dict
  version_added: 3.0.0
  returned: success
  sample: {/home/dev/shop: [api, web/admin]}
detached:
  description: The source tools that the home is detached from. One that any migrated resource follows is not listed.
  type: list
  version_added: 2.0.0
  elements: str
  returned: success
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
    option: {description: "The option that enables a held item, or empty.", type: str, sample: include_repos}
    lost_guardrail: {description: Whether it blocked something in the source and does not under agy., type: bool}
    notice:
      description: Whether it is adapted and has lost something or needs something of the user.
      type: bool
      version_added: 2.0.0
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
moved:
  description: By kind, the names of the items that are migrated or adapted, at most 200. Also with O(brief=true).
  type: dict
  version_added: 2.0.0
  returned: success
  sample: {server: [github], skill: [triage]}
uses:
  description:
    - What the source has, whether or not it moves. Servers and hooks are named by program or address, without arguments
      or paths. At most 200 of each kind, and only the kinds of the resources in this run.
  type: dict
  version_added: 2.0.0
  returned: success
  sample: {mcp_servers: ["https://mcp.example.com", npx wiki-mcp], hooks: ["Stop: notify.sh"]}
account:
  description: The C(user) that the module ran as, and what the C(host) calls itself.
  type: dict
  version_added: 2.0.0
  returned: success
  sample: {user: ana, host: ana-laptop}
home:
  description: The home that the module worked on.
  type: str
  returned: success
sources:
  description: The source tools that were found and read. Empty with O(state=absent), and in a detached home.
  type: list
  elements: str
  returned: success
  sample: [claude]
proposal:
  description: The proposed allow rules under C(allow), and under C(rules) where each came from and how well it matches.
  type: dict
  returned: when O(return_proposal=true)
  sample: {allow: [command(git diff)], rules: {command(git diff): {from: "Bash(git diff:*)", match: equal}}}
"""

from ..module_utils._entry.module import run_module
from ..module_utils._resources.all_resources import ALL_RESOURCES


def main() -> None:
    run_module(ALL_RESOURCES)


if __name__ == "__main__":
    main()
