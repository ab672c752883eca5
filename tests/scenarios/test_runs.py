"""One run after another: updates, partial rollbacks, and homes and repositories that move."""

import os
import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.support.home import CONFIG, MCP, RULES, SETTINGS, STATE, Home, git, snapshot
from tests.support.sample import SECRET, furnish

TOOL = f"{CONFIG}/plugins/tool"


def server(token):
    return {"command": "serve", "env": {"TOKEN": token}}


def untracked(repository):
    return git(repository, "ls-files", "-o", "--exclude-standard").splitlines()


def test_a_rotated_token_leaves_no_copy_of_the_old_one(home):
    home.write(MCP, {"mcpServers": {"mine": {"command": "mine"}}})
    home.state(mcpServers={"github": server(SECRET)})
    home.apply()
    home.state(mcpServers={"github": server("rotated")})
    home.apply()
    assert home.json(MCP)["mcpServers"]["github"] == server("rotated")
    assert SECRET not in str(home.snapshot())


def test_a_rollback_of_one_resource_leaves_the_others(home):
    furnish(home)
    home.apply(skip="mcp", include_repos=True)
    without = home.snapshot()
    home.apply(include_repos=True)
    home.roll_back(only="mcp")
    after, ledger = home.snapshot(), f"{STATE}/ledger.json"
    assert {**after, ledger: None} == {**without, ledger: None}


@pytest.mark.parametrize("path", [MCP, "src/shop/.agents/mcp_config.json", f"{STATE}/backups"])
def test_a_rollback_that_meets_a_broken_file_fails_and_works_once_it_is_fixed(home, path):
    furnish(home)
    untouched = home.snapshot()
    home.apply(include_repos=True)
    file = next((home / path).glob("*.json"), home / path)
    whole = file.read_bytes()
    file.write_bytes(whole[:-5])
    broken = home.snapshot()
    with pytest.raises(MigrationError, match=f"{file}: line"):
        home.run(state="absent")
    assert home.snapshot() == broken
    file.write_bytes(whole)
    home.roll_back()
    assert home.snapshot() == untouched


def test_a_rollback_needs_no_source(home):
    furnish(home)
    untouched = snapshot(home / ".gemini"), snapshot(home / "src")
    home.apply(include_repos=True)
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()
    assert not home.apply(include_repos=True)["changed"]
    home.roll_back()
    assert (snapshot(home / ".gemini"), snapshot(home / "src")) == untouched


@pytest.mark.parametrize("transfer", [shutil.move, lambda old, new: shutil.copytree(old, new, symlinks=True)])
def test_a_moved_or_copied_home_rolls_back_in_its_new_place_alone(home, tmp_path, transfer):
    furnish(home)
    home.project("", is_repository=False)
    untouched = home.snapshot()
    home.apply(include_repos=True)
    assert home.text(f"{STATE}/ledger.json").count(f'"{home.path}"') == 1
    transfer(home.path, tmp_path / "new")
    left_behind, new = home.snapshot(), Home(tmp_path / "new")
    assert new.roll_back()["findings"] == []
    assert (new.snapshot(), home.snapshot()) == (untouched, left_behind)


def test_a_rollback_says_so_when_a_repository_is_gone(home):
    shop = furnish(home)
    home.apply(include_repos=True)
    shop.rename(home / "elsewhere")
    result = home.roll_back(only="memory")
    assert result.reason("shop") == "project_out_of_reach"
    assert "left in place" in result["msg"]


def test_a_file_is_rolled_back_although_the_user_deleted_another_resources_entry_in_it(home):
    home.project("shop", is_repository=False)
    home.settings(permissions={"deny": ["Bash(sudo:*)"]})
    untouched = home.snapshot()
    home.apply()
    home.write(SETTINGS, {"trustedWorkspaces": [str(home / "shop")]})
    home.roll_back(only="trust")
    home.roll_back(only="permissions")
    assert home.snapshot() == untouched


def test_an_edit_is_seen_even_if_the_files_size_and_times_hide_it(home, monkeypatch):
    home.write(".claude/CLAUDE.md", "Be brief.\n")
    home.apply()
    (path,) = (home / RULES).iterdir()
    status, lstat = path.lstat(), os.lstat
    path.write_text(path.read_text().replace("brief", "funny"))
    os.utime(home / STATE / "ledger.json", ns=(status.st_ctime_ns + 1,) * 2)
    monkeypatch.setattr(os, "lstat", lambda it, **options: status if it == str(path) else lstat(it, **options))
    home.write(".claude/CLAUDE.md", "Be kind.\n")
    assert home.run().reason("CLAUDE.md") == "edited"
    home.run(state="absent")
    assert "funny" in path.read_text()


def test_a_folder_with_bytecode_in_it_becomes_a_file(home):
    home.plugin("tool@shop", {"lib/main.py": "1\n"})
    home.apply()
    home.write(f"{TOOL}/source/lib/__pycache__/main.pyc", b"\0")
    home.plugin("tool@shop", {"lib": "2\n"}, version="2")
    home.apply()
    assert home.text(f"{TOOL}/source/lib") == "2\n"


@pytest.mark.parametrize(
    ("theirs", "update"),
    [("old.sh", {"old.sh/part": "2\n"}), ("lib/mine.txt", {"lib": "2\n"})],
)
def test_a_plugin_whose_update_meets_a_file_of_the_users_stays_whole(home, theirs, update):
    home.plugin("tool@shop", {"old.sh": "1\n", "other.sh": "1\n", "lib/part": "1\n"})
    home.apply()
    home.write(f"{TOOL}/source/{theirs}", "Mine.\n")
    before = snapshot(home / TOOL)
    home.plugin("tool@shop", update, version="2")
    assert home.apply().finding("tool@shop")["outcome"] == "conflict"
    assert snapshot(home / TOOL) == before


def test_an_item_in_conflict_takes_no_share_in_what_others_need(home):
    shop = home.project("shop", mcpServers={"db": server(SECRET)})
    home.write(shop / ".agents/mcp_config.json", {"mcpServers": {"db": {"command": "mine"}}})
    note = home.note(shop, "staging", "It is slow.\n")
    assert home.apply(include_repos=True).reason("db") == "exists"
    note.unlink()
    home.apply(include_repos=True)
    assert home.names(f"{CONFIG}/projects") == []


def test_a_link_to_the_original_in_place_of_our_copy_is_not_followed(home):
    original = home.plugin("tool@shop", {"run.sh": "1\n", "lib/part": "1\n"})
    home.apply()
    shutil.rmtree(home / TOOL / "source")
    home.link(f"{TOOL}/source", original)
    before = snapshot(original)
    assert home.roll_back().reason("run.sh") == "kept_edited"
    assert snapshot(original) == before


def test_private_files_stay_hidden_when_git_is_gone(home, monkeypatch):
    shop = furnish(home)
    home.apply(include_repos=True)
    home.write(shop / ".agents/README.md", "Ours.\n")
    git(shop, "add", "-A")
    git(shop, "update-index", "--index-version=4")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert home.apply(include_repos=True).reason("staging") == "git_unavailable"
    assert untracked(shop) == []


def test_an_edited_server_stays_hidden_in_a_file_that_was_the_users(home):
    shop = home.project("shop", mcpServers={"one": {"url": "https://a.test"}, "two": server("other")})
    file = home.write(shop / ".agents/mcp_config.json", "{}")
    home.apply(include_repos=True)
    home.merge(file, mcpServers={"one": {"headers": {"Authorization": SECRET}}})
    home.write(".claude.json", {})
    home.project("shop", mcpServers={"two": server("other")})
    assert home.apply(include_repos=True).reason("one") == "kept_edited"
    home.roll_back()
    assert SECRET in file.read_text()
    assert untracked(shop) == []


def test_an_edited_note_stays_hidden_in_dotfiles_behind_a_link(home):
    dotfiles = home / "dotfiles"
    (dotfiles / "gemini").mkdir(parents=True)
    git(dotfiles, "init", "-q")
    home.link(".gemini", "dotfiles/gemini")
    home.write(".claude/CLAUDE.md", f"It is {SECRET}.\n")
    home.apply()
    (path,) = (home / RULES).iterdir()
    path.write_text(path.read_text() + "More.\n")
    home.roll_back()
    assert path.exists()
    assert untracked(dotfiles) == ["gemini/config/plugins/.gitignore"]


def test_our_state_stays_out_of_a_repository_that_is_made_later(home):
    home.write(MCP, {"mcpServers": {"mine": server(SECRET)}})
    home.state(mcpServers={"github": server("other")})
    home.apply()
    git(home / ".gemini", "init", "-q")
    assert untracked(home / ".gemini") == ["antigravity-cli/settings.json", "config/mcp_config.json"]
