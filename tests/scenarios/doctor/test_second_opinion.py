"""The doctor with an agy on the host. The fake rewrites settings.json and writes a log at every start."""

import os

import pytest

from tests.support.fake_agy import MODELS
from tests.support.home import CONFIG, MCP, markdown
from tests.support.sample import SECRET

HOOK = {"mine": {"Stop": [{"command": "true"}]}}


@pytest.fixture
def own_files(home):
    home.write(MCP, {"mcpServers": {"my wiki": {"serverUrl": f"https://example.com/{SECRET}"}}}, 0o600)
    home.write(f"{CONFIG}/hooks.json", HOOK)
    home.write(f"{CONFIG}/agents/a.md", markdown(name="a", description="A"))
    home.write(f"{CONFIG}/agents/b/agent.md", markdown(name="b", description="B", mainAgent="false"))


def test_agy_confirms_the_sample_without_seeing_the_home(home, shop, install, doctor, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", SECRET)
    home.write(shop / ".agents/hooks.json", HOOK)
    agy = install()
    result = doctor()
    assert result.news == []
    plugins = [home / CONFIG / "plugins" / name for name in ("claude-code-memory", "format")]
    assert result["agy"] == {
        "found": True,
        "path": str(agy.path),
        "version": "1.5.18",
        "models": [{"id": slug, "name": name} for slug, name in MODELS.items()],
        "plugins": [{"name": path.name, "path": str(path), "valid": True} for path in plugins],
        "mcp_servers": ["github", "notes", "search"],
        "agents": ["reviewer"],
        "hooks_loaded": 3,
    }
    for call in agy.calls:
        assert "-p" not in call["arguments"]
        assert "GEMINI_API_KEY" not in call["environment"]
        assert call["environment"]["AGY_CLI_DISABLE_AUTO_UPDATE"] == "true"
        assert not os.path.exists(call["environment"]["HOME"])


def test_an_agy_that_loads_nothing_is_caught(own_files, install, doctor):
    install("loads_nothing")
    found = {(it["name"], it["reason"]) for it in doctor()["findings"] if it["outcome"] == "invalid"}
    assert found == {
        ("my wiki", "agy_does_not_list"),
        ("a.md", "agy_does_not_list"),
        ("hooks.json", "agy_hooks_not_loaded"),
    }


@pytest.mark.parametrize(
    ("mode", "fact", "value"),
    [
        ("logged_out", "mcp_servers", ["my wiki"]),
        ("silent_agents", "agents", None),
        ("main_agents_only", "agents", ["a"]),
        ("offline", "models", None),
    ],
)
def test_what_agy_does_not_tell_is_no_fault(own_files, install, doctor, mode, fact, value):
    install(mode)
    result = doctor()
    assert (result.reasons, result["agy"][fact]) == ([], value)


def test_agys_verdict_on_a_plugin_is_reported_without_its_words(home, install, doctor):
    home.write(f"{CONFIG}/plugins/a/plugin.json", {"name": "a", "skills": "./skills", "description": SECRET})
    install()
    result = doctor()
    assert (result.reasons, result["agy"]["plugins"][0]["valid"]) == (["agy_check_failed", "agy_tolerates"], False)


def test_an_agy_that_crashes_is_unhealthy(own_files, install, doctor):
    install("crashes")
    assert doctor().reasons == ["agy_check_failed", "agy_no_answer"]


def test_an_agy_that_hangs_is_left_out_and_asked_once(home, install, doctor):
    for name in "ab":
        home.write(f"{CONFIG}/plugins/{name}/plugin.json", {"name": name})
    install("hangs")
    result = doctor(timeout=0.1)
    assert (result["healthy"], result.reasons) == (True, ["agy_no_answer"] * 2)
    assert [plugin["valid"] for plugin in result["agy"]["plugins"]] == [None, None]


def test_the_version_decides_what_loads(home, install, doctor):
    home.write(f"{CONFIG}/agents/a.md", markdown(name="a", description="A", tools="[read_file]"))
    home.write(f"{CONFIG}/hooks.json", "\ufeff{}")
    agy = install(version="1.1.12")
    assert doctor().reasons == ["agy_cannot_read", "agy_rejects"]
    assert not any("mcp" in call["arguments"] for call in agy.calls)


def test_a_broken_program_is_a_fault_unless_it_is_not_to_be_run(install, doctor):
    agy = install(version="segmentation fault")
    assert (doctor(run_agy=False).reasons, agy.calls) == ([], [])
    assert doctor().reasons == ["agy_broken"]


def test_a_parse_failure_in_the_log_is_reported(own_files, install, doctor):
    install("rejects_hooks")
    result = doctor()
    assert result.reasons == ["agy_hooks_not_loaded"]
    assert "failed to parse" in result["findings"][0]["detail"]
