"""The folder in which a module starts."""

from __future__ import annotations

import os


def leave_closed_folder() -> None:
    """Call before `AnsibleModule`. Under become, a module starts in the login user's home. If that is closed to it,
    Ansible makes ~/.ansible/tmp to work in, in check mode too."""
    if not os.access(os.curdir, os.R_OK):
        os.chdir("/")
