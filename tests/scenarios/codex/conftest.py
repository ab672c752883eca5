import pytest


@pytest.fixture
def home(tmp_path):
    from tests.support.codex_home import CodexHome

    home = CodexHome(tmp_path / "home")
    home.config("# Codex")
    return home
