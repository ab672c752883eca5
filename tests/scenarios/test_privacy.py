import shutil

import pytest

from tests.support.home import MCP, git
from tests.support.sample import SECRET, furnish

REMOTE = {"url": "https://a.test", "headers": {"Authorization": SECRET}}


def staged_text(repository):
    git(repository, "add", "-A")
    return git(repository, "diff", "--cached")


def test_git_add_stages_no_memory_and_no_token(home):
    shop = furnish(home)
    home.write(shop / "CLAUDE.local.md", f"{SECRET}\n")
    home.write(shop / ".claude/rules/mine.md", f"{SECRET}\n")
    home.write(shop / ".gitignore", "CLAUDE.local.md\n.claude/rules/\n")
    home.apply(include_repos=True)
    assert sum(SECRET in home.rule(path) for path in (shop / ".agents").rglob("*.*")) == 3
    staged = staged_text(shop)
    assert SECRET not in staged
    assert ".agents" not in staged


@pytest.fixture
def app(home):
    return home.project("my [app]", mcpServers={"db": REMOTE})


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_tracked_file_gets_no_secret(home, app, is_deleted):
    file = home.write(app / ".agents/mcp_config.json", {"mcpServers": {"db": {"command": "theirs"}}})
    git(app, "add", "-A")
    if is_deleted:
        file.unlink()
    assert home.apply(include_repos=True).reason("db") == ("renamed" if is_deleted else "tracked_by_git")
    assert SECRET not in staged_text(app)


@pytest.mark.parametrize(
    ("ignore", "reason"),
    [("*\n!*/\n!*.json\n", "not_ignorable"), ("!.agents/**\n", "not_ignorable"), ("!.keep\n", "relayed")],
)
def test_a_gitignore_that_outranks_the_exclude_file_is_noticed(home, app, ignore, reason):
    home.write(app / ".gitignore", ignore)
    assert home.apply(include_repos=True).reason("db") == reason
    assert SECRET not in staged_text(app)


def test_without_git_a_private_file_that_it_might_track_is_held(home, app, monkeypatch):
    home.write(app / ".agents/skills.json", "{}")
    git(app, "add", "-A")
    git(app, "update-index", "--split-index")
    monkeypatch.setenv("PATH", "/nowhere")
    assert home.apply(include_repos=True).reason("db") == "git_unavailable"


def test_a_tracked_file_is_seen_in_a_folder_that_a_sparse_index_has_folded(home, app):
    home.write(app / "api/AGENTS.md", "The team's.\n")
    git(app, "add", "-A")
    git(app, "commit", "-qm", "Add instructions")
    git(app, "sparse-checkout", "set", "--cone", "--sparse-index", "web")
    home.write(app / "api/CLAUDE.md", "Mine.\n")
    home.run(include_repos=True)
    assert not (app / "api/AGENTS.md").is_symlink()


@pytest.mark.parametrize("form", ["--index-version=4", "--split-index"])
def test_a_tracked_file_is_seen_in_any_form_of_index(home, app, form):
    home.write(app / ".a", "")
    home.write(app / ".agents/mcp_config.json", {"mcpServers": {"db": {"command": "theirs"}}})
    git(app, "add", "-A")
    git(app, "update-index", form)
    assert home.apply(include_repos=True).reason("db") == "tracked_by_git"


def test_a_plugin_folder_that_gitignore_brings_back_is_held(home, app):
    home.plugin("kit@mk", {"commands/a.md": SECRET}, enabled=None, scope="project", projectPath=str(app))
    home.write(app / ".claude/settings.json", {"enabledPlugins": {"kit@mk": True}})
    home.write(app / ".gitignore", "!*/\n")
    assert home.apply(only="plugins", include_repos=True).reason("kit@mk") == "not_ignorable"


def test_a_worktree_is_covered_by_its_main_checkouts_exclude_file(home, app):
    git(app, "commit", "--allow-empty", "-m", "Start")
    git(app, "worktree", "add", str(home / "fix"))
    home.project("fix", is_repository=False, mcpServers={"other": REMOTE})
    before = home.snapshot()
    home.apply(include_repos=True)
    assert home.servers("fix/.agents/mcp_config.json")["db"]["headers"] == REMOTE["headers"]
    assert git(home / "fix", "--no-optional-locks", "status", "--porcelain") == ""
    home.roll_back()
    assert home.snapshot() == before


def test_an_edited_note_that_rollback_keeps_stays_out_of_git(home, app):
    home.note(app, "keys", SECRET)
    home.apply(include_repos=True)
    home.write(app / ".agents/rules/memory-keys.md", f"Mine now: {SECRET}")
    assert home.roll_back().reason("memory-keys.md") == "kept_edited"
    assert staged_text(app) == ""


@pytest.mark.parametrize("layout", ["the home is a repository", "~/.gemini links into one"])
def test_dotfiles_under_git_take_in_no_secret(home, layout):
    furnish(home)
    repository = home.path if layout == "the home is a repository" else home / "dotfiles"
    if repository != home.path:
        repository.mkdir()
        shutil.move(home / ".gemini", repository / "gemini")
        home.link(".gemini", "dotfiles/gemini")
    git(repository, "init", "-q")
    home.write(repository / ".git/info/exclude", ".claude*\nsrc\n")
    before = home.snapshot()
    home.apply()
    assert SECRET in home.text(MCP)
    assert SECRET not in "".join(
        home.text(repository / name) for name in git(repository, "ls-files", "-o", "--exclude-standard").splitlines()
    )
    home.roll_back()
    assert home.snapshot() == before


def test_a_tracked_dotfile_gets_no_secret(home):
    home.state(mcpServers={"db": {"command": "db", "env": {"KEY": SECRET}}})
    home.link(MCP, home.write("dotfiles/mcp.json", {}))
    git(home / "dotfiles", "init", "-q")
    git(home / "dotfiles", "add", "-A")
    assert home.apply().reason("db") == "tracked_by_git"
    assert SECRET not in home.text(MCP)
