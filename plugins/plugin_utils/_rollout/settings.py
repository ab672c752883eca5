"""The role's variables, checked and converted as its argument spec says."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import missing_required_lib
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.yaml import yaml_load

from ...module_utils._base.errors import MigrationError
from ...module_utils._entry.arguments import policy_from
from ...module_utils._report.names import PREFIX

PLAYBOOK_VARIABLES = (
    "agy_migrate_waves",
    "agy_migrate_max_fail_percentage",
    "agy_migrate_kit",
    "agy_migrate_kit_pythons",
)

_COLLECTION = Path(__file__).resolve().parents[3]
# Read on import, which Ansible does once, before it forks a worker for each host.
_ROLE_SPEC = yaml_load((_COLLECTION / "roles/agy_migrate/meta/argument_specs.yml").read_bytes())
_OPTIONS: dict[str, Any] = _ROLE_SPEC["argument_specs"]["main"]["options"]


def read_settings(variables: Mapping[str, Any], template: Callable[[Any], Any]) -> dict[str, Any]:
    """By name without the prefix. `-e` gives every value as a string, so types are converted."""
    given = {name: template(variables[name]) for name in _OPTIONS if variables.get(name) is not None}
    checked = ArgumentSpecValidator(_OPTIONS).validate({name: it for name, it in given.items() if it not in (None, "")})
    if checked.error_messages:
        raise MigrationError("; ".join(checked.error_messages))
    settings = {name.removeprefix(PREFIX): value for name, value in checked.validated_parameters.items()}
    if settings["policy"]:
        _check_policy(settings["policy"])
    return settings


def misspellings(names: Iterable[str]) -> list[str]:
    """A warning for each variable that is nearly one of ours: a misspelt policy would be no policy."""
    known = [name.removeprefix(PREFIX) for name in (*_OPTIONS, *PLAYBOOK_VARIABLES)]
    return [
        f"{name} has no effect. Did you mean {PREFIX}{close}?"
        for name in names
        if name.startswith(PREFIX) and name.removeprefix(PREFIX) not in known
        for close in get_close_matches(name.removeprefix(PREFIX), known, n=1, cutoff=0.75)
    ]


def _check_policy(policy: Mapping[str, Any]) -> None:
    try:
        import jsonschema  # It takes a tenth of a second, which a run with no policy is spared.
    except ImportError:
        raise MigrationError(missing_required_lib("jsonschema", reason="to check agy_migrate_policy")) from None
    schema = json.loads((_COLLECTION / "schemas/policy.schema.json").read_bytes())
    errors = jsonschema.Draft202012Validator(schema).iter_errors(policy)
    if problems := [f"agy_migrate_policy{error.json_path[1:]}: {_problem(error)}" for error in errors]:
        raise MigrationError(f"{'; '.join(problems)}. See schemas/policy.schema.json.")
    policy_from(plain(policy))


def plain(values: Any) -> Any:
    """As a module would get them: without Ansible's own types, or a date that YAML has made."""
    return json.loads(json.dumps(values, default=str))


def _problem(error: Any) -> str:
    """The library quotes the value, which may be a server with its token."""
    is_given_to_all = not {"mcp_servers", "settings"}.isdisjoint(error.path)
    return "it is not a mapping by name" if is_given_to_all else str(error.message)
