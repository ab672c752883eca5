#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_skills_link
short_description: Make Claude Code skills available to agy
version_added: 1.0.0
description:
  - Adds one entry to agy's C(skills.json) that points at the skills folder. Nothing is copied, so an edit shows in
    both tools.
  - Skills that are switched off are excluded from that entry.
  - A skill that agy would drop or misread is excluded too, and gets a repaired C(SKILL.md) with its other files
    linked.
  - With O(include_repos=true), a trusted repository's skills get a relative entry in its C(.agents/skills.json).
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
  - module: devfleet.antigravity.agy_commands_import
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Link the user's skills
  devfleet.antigravity.agy_skills_link:

- name: Link the skills of the repositories under ~/src too
  devfleet.antigravity.agy_skills_link:
    include_repos: true
    roots: [~/src]

- name: Roll back
  devfleet.antigravity.agy_skills_link:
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
from ..module_utils._resources import skills


def main() -> None:
    run_module({"skills": skills.translate})


if __name__ == "__main__":
    main()
