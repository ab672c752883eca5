import os

import pytest

from tests.support.home import git


def links(home):
    return sorted(str(path.relative_to(home.path)) for path in home.path.rglob("AGENTS.md") if path.is_symlink())


def test_links_go_only_into_the_users_own_trusted_repositories(home):
    home.project(".", is_repository=False)
    home.project("app")
    home.project("cloned", trusted=False)
    git(home / "app", "init", "-q", "nested")
    home.write("app/env3/pyvenv.cfg", "")
    elsewhere = (".", ".cache/pkg", "go/pkg/mod/x", "cloned", "app/node_modules/x", "app/env3/lib", "app/nested")
    for folder in ("app", "app/src/api", *elsewhere):
        home.write(f"{folder}/CLAUDE.md", "Text.")
    assert not home.apply(only="claudemd")["changed"]
    home.apply(include_repos=True)
    assert links(home) == ["app/AGENTS.md", "app/src/api/AGENTS.md"]
    assert os.readlink(home / "app/src/api/AGENTS.md") == "CLAUDE.md"

    (home / "app/src/api/CLAUDE.md").unlink()
    home.apply(include_repos=True)
    assert links(home) == ["app/AGENTS.md"]


@pytest.mark.parametrize(
    ("claude", "agents", "reason"),
    [
        ("Same.", "Same.", "already_there"),
        ("@AGENTS.md\n", "Text.", "already_there"),
        ("-> AGENTS.md", "Text.", "already_there"),
        ("Text.", "-> CLAUDE.md", "already_there"),
        ("One.", "Another.", "carried_as_rule"),
        ("Text.", "-> nowhere", "carried_as_rule"),
    ],
)
def test_an_existing_agents_file_is_never_touched(home, claude, agents, reason):
    app = home.project("app")
    for name, text in (("CLAUDE.md", claude), ("AGENTS.md", agents)):
        home.link(app / name, text[3:]) if text.startswith("->") else home.write(app / name, text)
    result = home.apply(only="claudemd", include_repos=True)
    assert (result.reason("app/CLAUDE.md"), result["changed"]) == (reason, False)


def test_a_file_that_is_too_long_only_with_its_windows_line_ends_is_not_linked(home):
    home.write(home.project("app") / "CLAUDE.md", "Keep tidy.\r\n" * 2100 + "The end.\r\n")
    assert home.apply(include_repos=True).reason("app/CLAUDE.md") == "carried_as_rule"
    assert links(home) == []
    assert any("The end." in home.rule(path) for path in (home / "app/.agents/rules").iterdir())


def test_roots_narrow_a_run_and_leave_earlier_links_alone(home):
    for name in ("work/a", "play/b"):
        home.write(home.project(name) / "CLAUDE.md", "Text.")
    home.apply(include_repos=True, roots=["~/work"])
    assert links(home) == ["work/a/AGENTS.md"]
    home.apply(include_repos=True, roots=["~/play"])
    assert links(home) == ["play/b/AGENTS.md", "work/a/AGENTS.md"]
    home.roll_back(roots=["~/work"])
    assert links(home) == ["play/b/AGENTS.md"]
