#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_accounts
short_description: List the accounts that have a Claude Code or Codex setup
version_added: 1.0.0
description:
  - Lists the accounts that people log in to, and whose home has a setup of either tool or an earlier migration.
  - It only checks whether paths exist, and needs no privileges. An account whose home it may not look into is listed
    too, as not confirmed.
  - Accounts without a login shell, or that do not own their home, are left out.
author: devfleet.antigravity maintainers (!UNKNOWN)
options:
  min_uid:
    description: The lowest user id to consider. By default 1000, or 501 on macOS.
    type: int
  exclude:
    description: Accounts to leave out. Names may hold the wildcards V(*) and V(?).
    type: list
    elements: str
    default: []
  extra_paths:
    description: More paths within a home that count as a setup, such as V(~/.config/claude).
    type: list
    elements: str
    default: []
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
    details: It changes nothing.
  diff_mode:
    description: Can show what it changes.
    support: N/A
    details: It changes nothing.
  idempotent:
    description: A second run with the same input changes nothing.
    support: full
requirements:
  - Python 3.9 or newer, on Linux, macOS or WSL
notes:
  - A directory service that does not list its accounts, as is the default for SSSD, hides them from this module.
seealso:
  - module: devfleet.antigravity.agy_migration
"""

EXAMPLES = r"""
- name: Find the developers on a shared machine
  devfleet.antigravity.agy_accounts:
    exclude: [ansible, ci-*]
  register: developers
"""

RETURN = r"""
accounts:
  description: The accounts, by name.
  type: list
  elements: dict
  returned: success
  contains:
    name: {description: The login name., type: str, sample: ana}
    uid: {description: The user id., type: int, sample: 1000}
    home: {description: The home., type: str, sample: /home/ana}
    confirmed: {description: Whether a setup was seen. If not then the home is closed to this user., type: bool}
"""

import pwd

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry.accounts import accounts_with_setup


def main() -> None:
    spec = {
        "min_uid": {"type": "int"},
        "exclude": {"type": "list", "elements": "str", "default": []},
        "extra_paths": {"type": "list", "elements": "str", "default": []},
    }
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True)
    module.exit_json(changed=False, accounts=accounts_with_setup(pwd.getpwall(), **module.params))


if __name__ == "__main__":
    main()
