#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_hooks_import
short_description: Run Claude Code hooks under agy
version_added: 1.0.0
description:
  - agy starts one process for each event, which runs the unmodified scripts. A trusted project's hooks run in that
    project alone, and nothing is written in its repository.
  - Command and C(http) handlers are migrated, for each event that can be told from agy's own. Others are reported.
  - Its own options are O(promote_project_mcp). Those that are for other resources are marked as having no effect.
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
  - devfleet.antigravity._common.sources
  - devfleet.antigravity._common.scope
  - devfleet.antigravity._common.migration
  - devfleet.antigravity._common.promotion
  - devfleet.antigravity._common.without_effect
seealso:
  - module: devfleet.antigravity.agy_permissions_proposal
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Import the hooks of the user and of trusted projects
  devfleet.antigravity.agy_hooks_import:

- name: Roll back
  devfleet.antigravity.agy_hooks_import:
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
from ..module_utils._resources import hooks


def main() -> None:
    run_module({"hooks": hooks.translate})


if __name__ == "__main__":
    main()
