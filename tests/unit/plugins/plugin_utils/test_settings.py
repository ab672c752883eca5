import json
import re
import sys

import pytest
import yaml

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import MIGRATION_SPEC
from ansible_collections.devfleet.antigravity.plugins.module_utils._model.options import ALIASES, RESOURCES
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout import settings as _settings
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.tags import is_selected
from tests.support.ansible import CHECKOUT, role_variables


def role_file(name):
    return yaml.safe_load((CHECKOUT / "roles/agy_migrate" / name).read_text())


def read(**options):
    return _settings.read_settings(role_variables(**options), lambda value: value)


NOT_FOR_USERS = {
    "brief",
    "require_source",
    "return_proposal",
    "approved_permissions",
    "toml_library",
    "removal_stopped",
    "subfolders",
}
OPTIONS = role_file("meta/argument_specs.yml")["argument_specs"]["main"]["options"]


def test_the_defaults_are_those_of_the_argument_spec():
    assert role_file("defaults/main.yml") == {name: option.get("default") for name, option in OPTIONS.items()}


@pytest.mark.parametrize("name", sorted(MIGRATION_SPEC.keys() - NOT_FOR_USERS))
def test_every_module_option_has_a_variable_like_it(name):
    option, variable = MIGRATION_SPEC[name], OPTIONS[f"agy_migrate_{name}"]
    for key in ("type", "elements", "choices", "default"):
        assert (variable.get(key) or None) == (option.get(key) or None)


def test_the_policy_schema_has_the_modules_keys():
    schema = json.loads((CHECKOUT / "schemas/policy.schema.json").read_text())
    assert schema["properties"].keys() == MIGRATION_SPEC["policy"]["options"].keys()


def test_every_resource_has_a_task_in_order_and_a_tag():
    registered = [task["register"] for task in role_file("tasks/apply.yml")[0]["block"]]
    assert registered == [f"__agy_migrate_{name}" for name in RESOURCES]
    for name, task in zip(RESOURCES, role_file("tasks/apply.yml")[0]["block"]):
        assert set(re.findall("|".join(RESOURCES), task["when"])) == {name}
    assert role_file("tasks/users.yml")[-1]["tags"][2:] == [f"agy_migrate_{it}" for it in (*RESOURCES, *ALIASES)]


def test_strings_from_the_command_line_are_converted():
    settings = read(include_repos="false", only="mcp,settings", min_uid="500", home="", users="all")
    assert [settings[it] for it in ("include_repos", "only", "min_uid", "home", "users")] == [
        *(False, ["mcp", "settings"], 500, None, ["all"])
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"state": "gone"}, "agy_migrate_state must be one of"),
        ({"include_repos": "maybe"}, "agy_migrate_include_repos"),
        ({"policy": {"block_plugins": "all"}}, "agy_migrate_policy.block_plugins: 'all' is not of type 'array'"),
        ({"policy": {"allow_plugins": None}}, "agy_migrate_policy.allow_plugins"),
        ({"policy": {"never_allow_rules": ["Bash(curl:*)"]}}, r"never_allow_rules\[0\]"),
    ],
)
def test_a_bad_value_is_named(options, message):
    with pytest.raises(MigrationError, match=message):
        read(**options)


def test_only_a_policy_needs_jsonschema(monkeypatch):
    monkeypatch.setitem(sys.modules, "jsonschema", None)
    assert read(policy={})["policy"] == {}
    with pytest.raises(MigrationError, match=r"jsonschema.*to check agy_migrate_policy"):
        read(policy={"block_plugins": ["x"]})


@pytest.mark.parametrize(
    ("inherited", "only", "skip", "expected"),
    [
        ([], ["all"], [], RESOURCES),
        ([], ["agy_migrate"], [], RESOURCES),
        ([], ["unrelated"], [], ()),
        ([], ["untagged"], [], ()),
        ([], ["agy_migrate_settings", "agy_migrate_mcp"], ["agy_migrate_trust"], ("permissions", "mcp")),
        ([], ["all"], ["agy_migrate"], ()),
        ([], ["all"], ["all"], ()),
        (["mine"], ["mine"], [], RESOURCES),
        (["never", "mine"], ["all"], [], ()),
        (["never", "mine"], ["mine"], [], RESOURCES),
        (["always"], ["always"], [], ()),
    ],
)
def test_tags(inherited, only, skip, expected):
    assert tuple(name for name in RESOURCES if is_selected(name, inherited, only, skip)) == expected
