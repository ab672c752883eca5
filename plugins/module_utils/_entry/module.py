"""The one place where a migration meets Ansible."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from .._base.errors import MigrationError, MissingLibraryError
from .._formats.values import printable
from .._migrate.run import LostGuardrailError, migrate
from .._model.options import select_resources
from .._resources.common.context import Resource
from . import fast_import  # noqa: F401
from .arguments import MIGRATION_SPEC, options_from
from .no_log import take_params
from .result import as_result
from .workdir import leave_closed_folder


def run_module(resources: Mapping[str, Resource]) -> None:
    """A module of several resources also takes `only` and `skip`."""
    choice = {"type": "list", "elements": "str", "default": []}
    spec = {**MIGRATION_SPEC, **({"only": choice, "skip": choice} if len(resources) > 1 else {})}
    leave_closed_folder()
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True)
    params = take_params(module)
    describe = partial(as_result, brief=params["brief"], with_proposal=params["return_proposal"])
    try:
        names = select_resources(params.get("only") or (), params.get("skip") or ())
        selected = {name: resources[name] for name in names if name in resources}
        run = migrate(options_from(params), selected, dry_run=module.check_mode)
        result = describe(run, diff=module._diff)
    except LostGuardrailError as error:
        unchanged = {"changed": False, "changes": [], "change_count": 0, "msg": printable(str(error))}
        module.fail_json(**{**describe(error.run, diff=False), **unchanged})
    except MissingLibraryError as error:
        module.fail_json(msg=missing_required_lib(error.library, reason=error.purpose))
    except MigrationError as error:
        module.fail_json(msg=printable(str(error)))
    module.exit_json(**result)
