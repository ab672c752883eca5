#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_permissions_proposal
short_description: Apply deny and ask rules in agy, and propose allow rules
version_added: 1.0.0
description:
  - Deny and ask rules only tighten, so they are applied. A hook enforces them all, and agy its own copy of some.
  - The permission mode, the sandbox and the limits on folders are applied where they tighten, unless the user has
    chosen in agy.
  - Allow rules, and modes that loosen, go to C(~/.gemini/.agy-migrate/proposed-permissions.json). A project's rules
    hold in that project alone.
  - O(apply_permissions=true) applies the C(allow) list of that file as its reviewer left it. An edited file is never
    rewritten.
  - It also applies O(policy.deny_rules), O(policy.allow_rules) and O(policy.settings).
  - It writes in no repository. O(include_repos) makes it search their untracked subfolders for settings.
  - Its own options are O(include_repos), O(promote_project_mcp), O(apply_permissions), O(approved_permissions),
    O(return_proposal), O(require_source), O(agy_version). Those that are for other resources are marked as having no
    effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.repositories
  - devfleet.antigravity._common.promotion
  - devfleet.antigravity._common.allow_rules
  - devfleet.antigravity._common.permissions
  - devfleet.antigravity._common.agents
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_hooks_import
  - module: devfleet.antigravity.agy_trust
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Apply the guardrails and write the proposal
  devfleet.antigravity.agy_permissions_proposal:

- name: Apply the reviewed proposal
  devfleet.antigravity.agy_permissions_proposal:
    apply_permissions: true

- name: Roll back
  devfleet.antigravity.agy_permissions_proposal:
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
from ..module_utils._resources.permissions import resource as permissions


def main() -> None:
    run_module({"permissions": permissions.translate})


if __name__ == "__main__":
    main()
