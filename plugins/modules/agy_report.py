#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_report
short_description: Report on a run of the agy_migrate role
version_added: 1.0.0
description:
  - A task of the role C(devfleet.antigravity.agy_migrate), and not meant for use outside it.
  - Once for all hosts, it prints the report and fills C(agy_migrate_report_dir) on the controller, in check mode too.
  - A host that did not answer is unreachable from here on.
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  rebuild:
    description: Only make the report again from the records in C(agy_migrate_report_dir), as C(report.yml) does.
    type: bool
    version_added: 2.0.0
    default: false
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
- name: Show the outcome
  devfleet.antigravity.agy_report:
"""

RETURN = r"""
msg:
  description: Why the report could not be written, or why the host did not answer.
  type: str
  returned: failure
"""
