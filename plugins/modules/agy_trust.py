#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_trust
short_description: Trust in agy the folders that Claude Code trusts
version_added: 1.0.0
description:
  - Adds each existing, trusted folder to C(trustedWorkspaces) in agy's C(settings.json).
  - When trust is withdrawn in the source, the next run withdraws it too. Folders that the user trusted in agy stay.
  - It has no options of its own. Those that are for other resources are marked as having no effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_permissions_proposal
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Carry trust over
  devfleet.antigravity.agy_trust:

- name: Carry it over for the folders under ~/work only
  devfleet.antigravity.agy_trust:
    roots: [~/work]

- name: Roll back
  devfleet.antigravity.agy_trust:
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
from ..module_utils._resources import trust


def main() -> None:
    run_module({"trust": trust.translate})


if __name__ == "__main__":
    main()
