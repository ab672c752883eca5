"""The one place where a migration meets Ansible."""

from __future__ import annotations

from . import fast_import  # noqa: F401

# isort: split
from collections.abc import Mapping

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from .._base.errors import MigrationError, MissingLibraryError
from .._formats.values import printable
from .._resources.common.context import Resource
from .arguments import MIGRATION_SPEC
from .migration import run_migration
from .no_log import take_params
from .workdir import leave_closed_folder


def run_module(resources: Mapping[str, Resource]) -> None:
    """A module of several resources also takes `only` and `skip`."""
    choice = {"type": "list", "elements": "str", "default": []}
    spec = {**MIGRATION_SPEC, **({"only": choice, "skip": choice} if len(resources) > 1 else {})}
    leave_closed_folder()
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True)
    try:
        result = run_migration(take_params(module), resources, dry_run=module.check_mode, diff=module._diff)
    except MissingLibraryError as error:
        module.fail_json(msg=missing_required_lib(error.library, reason=error.purpose))
    except MigrationError as error:
        module.fail_json(msg=printable(str(error)))
    if result.get("failed"):
        module.fail_json(**result)
    module.exit_json(**result)
