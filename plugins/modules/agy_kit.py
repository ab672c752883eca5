#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_kit
short_description: Build the one-file runner for hosts that Ansible cannot reach
version_added: 2.0.0
description:
  - Builds a Python zipapp on the controller. It has the modules' code and the task's C(agy_migrate_*) variables, and
    runs on Python 3.9 or newer with no Ansible and no network.
  - Whoever has the file can read the policy in it. With C(mcp_servers) or C(settings) in that, its mode is V(0700).
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  path:
    description: The file to build.
    type: path
    required: true
  pythons:
    description:
      - Pythons on the controller to compile the kit with. On a host with one of their versions it starts faster.
      - By default the controller's own. With an empty list the file is the same whichever Python builds it.
    type: list
    elements: str
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
  diff_mode:
    description: Can show what it changes.
    support: none
  idempotent:
    description: A second run with the same input changes nothing.
    support: full
  action:
    description: Runs on the controller, as an action plugin.
    support: full
"""

EXAMPLES = r"""
- name: Build a kit that starts quickly on a Mac's Python 3.9
  devfleet.antigravity.agy_kit:
    path: dist/agy-kit.pyz
    pythons: [python3.9]
  vars:
    agy_migrate_policy:
      deny_rules: ["Bash(sudo:*)"]
"""

RETURN = r"""
path:
  description: The file.
  type: str
  returned: success
build:
  description: A digest of its code and variables. Its C(status) and C(--version) print the same.
  type: str
  returned: success
  sample: 3f9a1c07be52
"""
