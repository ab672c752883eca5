#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_prepare
short_description: Check the agy_migrate role's variables and list its users
version_added: 1.0.0
description:
  - The first task of the role C(devfleet.antigravity.agy_migrate), and not meant for use outside it.
  - Checks the variables and the policy, works out which resources the tags select, and reads the approved permissions.
  - It contacts the host only to find its Python, if none is configured, and to list every account, through
    M(devfleet.antigravity.agy_accounts).
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  purpose:
    description: The role's entry point.
    type: str
    choices: [migrate, verify]
    default: migrate
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
    details: It changes nothing on the host.
  diff_mode:
    description: Can show what it changes.
    support: N/A
    details: It changes nothing on the host.
  idempotent:
    description: A second run with the same input changes nothing.
    support: full
  action:
    description: Runs on the controller, as an action plugin.
    support: full
requirements:
  - jsonschema on the controller, if a policy is set
"""

EXAMPLES = r"""
- name: Check the variables and list the users
  devfleet.antigravity.agy_prepare:
  register: __agy_migrate_host
"""

RETURN = r"""
accounts:
  description: For each user, how to become them and the options for the modules.
  type: list
  elements: dict
  returned: success
resources:
  description: The selected resources, in the order in which they are applied.
  type: list
  elements: str
  returned: success
  sample: [permissions, trust]
"""
