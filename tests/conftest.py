"""Settings that every test shares."""

import os
from pathlib import Path

import pytest
from ansible.plugins.loader import init_plugin_loader
from hypothesis import HealthCheck, settings

# Before any conftest imports the collection: once pytest-ansible has started, only Ansible's own loader will do.
init_plugin_loader([str(Path(__file__).parents[1] / "collections")])
pytest.register_assert_rewrite("tests.support")

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def away_from_the_real_home(tmp_path_factory, monkeypatch):
    """Nothing that a test starts can find the developer's own setup."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("unused-home")))
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "ANTHROPIC", "GEMINI", "GIT_", "XDG_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def no_remembered_listings(monkeypatch):
    """Whether a folder is old enough to be remembered would depend on how fast the test runs."""
    from ansible_collections.devfleet.antigravity.plugins.module_utils._sources import listings

    monkeypatch.setattr(listings, "MARGIN_NS", 24 * 3600 * 10**9)


@pytest.fixture
def home(tmp_path):
    """An empty home in which Claude Code has been started once."""
    from tests.support.home import Home

    home = Home(tmp_path / "home")
    home.state()
    home.settings()
    return home
