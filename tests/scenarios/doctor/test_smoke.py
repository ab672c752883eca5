import os

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._verify.headless import Agy
from ansible_collections.devfleet.antigravity.plugins.module_utils._verify.smoke import smoke

EVERYTHING = ["rule", "skill", "agent", "hook"]


@pytest.mark.parametrize(
    ("modes", "failed", "loads_excluded"),
    [
        ([], [], True),
        (["silent_agents"], [], True),
        (["reads_files"], [], True),
        (["ignores_git_excluded"], [], False),
        (["loads_nothing"], EVERYTHING, None),
        (["loads_nothing", "reads_files"], ["hook", "control"], None),
        (["ignores_enabled"], ["control"], None),
    ],
    ids=str,
)
def test_the_verdict_follows_what_agy_loads(home, install, modes, failed, loads_excluded):
    agy = install(*modes)
    result = smoke(Agy(options_from(home.arguments)), None, 30)
    assert [it["name"] for it in result["findings"] if it["outcome"] == "invalid"] == failed
    assert (result["passed"], result["loads_git_excluded_rules"]) == (not failed, loads_excluded)
    assert any(it["reason"] == "smoke_excluded_rule_ignored" for it in result["findings"]) == (loads_excluded is False)
    assert not os.path.exists(os.path.dirname(agy.calls[-1]["cwd"]))


@pytest.mark.parametrize(
    ("modes", "model", "message"), [(["login_refused"], None, "not logged in"), ([], "Opus", "no model 'Opus'")]
)
def test_a_test_that_cannot_run_is_an_error_and_leaves_nothing(
    home, install, tmp_path, monkeypatch, modes, model, message
):
    install(*modes)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    with pytest.raises(MigrationError, match=message):
        smoke(Agy(options_from(home.arguments)), model, 30)
    assert os.listdir(tmp_path / "scratch") == []


@pytest.mark.parametrize(
    ("modes", "server", "others"),
    [
        ([], True, True),
        (["ignores_git_excluded"], False, False),
        (["starts_no_servers"], None, True),
        (["ignores_git_excluded", "starts_no_servers"], None, False),
        (["loads_nothing"], None, None),
    ],
    ids=str,
)
def test_it_tells_which_kinds_load_when_git_excludes_them(home, install, modes, server, others):
    install(*modes)
    result = smoke(Agy(options_from(home.arguments)), None, 30)
    expected = {"server": server, **dict.fromkeys(("rule", "instructions", "skill", "plugin"), others)}
    assert result["loads_git_excluded"] == expected
    warned = {it["kind"] for it in result["findings"] if it["outcome"] == "adapted"}
    assert warned == {kind for kind, loads in expected.items() if loads is False}
