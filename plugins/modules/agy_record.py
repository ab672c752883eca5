#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_record
short_description: Record what the agy_migrate role did for one user
version_added: 2.0.0
description:
  - A task of the role C(devfleet.antigravity.agy_migrate), and not meant for use outside it.
  - Adds one user to the host's record or, outside the loop over users, what stopped the host.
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
"""

EXAMPLES = r"""
- name: Record the outcome
  devfleet.antigravity.agy_record:
  register: __agy_migrate_host
"""

RETURN = r"""
record:
  description: The host's record so far, as a C(host) in C(schemas/report.schema.json). Its users may be packed.
  type: dict
  returned: success
problems:
  description: What failed or is unhealthy on this host, or empty.
  type: str
  returned: success
"""
