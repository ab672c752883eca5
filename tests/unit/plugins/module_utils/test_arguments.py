import os

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._model.options import RESOURCES, select_resources
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.claude.locations import state_file_of
from tests.support.home import Home


def test_only_and_skip_take_lists_comma_strings_and_the_settings_alias():
    assert select_resources([], []) == list(RESOURCES)
    assert select_resources(["MCP, settings", "skills"], ["trust"]) == ["permissions", "skills", "mcp"]


def test_a_module_refuses_a_home_that_its_user_does_not_own(home, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: home.path.stat().st_uid + 1)
    with pytest.raises(MigrationError, match="become_user"):
        options_from(home.arguments)


def test_the_environment_counts_only_when_no_home_is_given(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert state_file_of(options_from({})) == str(home / "work/.claude.json")
    assert state_file_of(options_from(home.arguments)) == str(home / ".claude.json")


def test_paths_start_from_the_given_home_and_stay_text(home):
    options = options_from({**home.arguments, "roots": ["~/src", "$HOME"], "claude_dir": "~/.claude"})
    assert options.roots == [str(home / "src"), str(home / "$HOME")]
    assert state_file_of(options) == str(home / ".claude.json")


def test_a_home_without_claude_code_has_nothing_to_migrate(tmp_path):
    result = Home(tmp_path / "bare").apply()
    assert (result["changed"], result["msg"]) == (False, "nothing to migrate")
