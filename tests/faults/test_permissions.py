"""Folders and files that the user may not write or read. Root may do anything, so these runs are not root's."""

import multiprocessing
import os
import pwd
from concurrent.futures import ProcessPoolExecutor

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.faults import stories
from tests.faults.disk import LEDGER, read
from tests.support.home import CONFIG, MCP, git
from tests.support.sample import SECRET

pytestmark = [pytest.mark.usefixtures("one_script"), pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")]

NOTE = "shop/.agents/rules/memory-staging.md"


def unprivileged(home, modes, options):
    if os.geteuid() == 0:
        # Loads what Python imports on first use, while it can still read a Python that lies in root's home.
        home.run(check=True, **stories.EVERYTHING)
        nobody = min(set(range(60_000, 61_000)) - {user.pw_uid for user in pwd.getpwall()})
        give_to(nobody, home)
        os.setgroups([])
        os.setgid(nobody)
        os.setuid(nobody)
    earlier = {path: home.mode(path) for path in modes}
    for path, mode in modes.items():
        (home / path).chmod(mode)
    try:
        return home.run(**options)
    except MigrationError as error:
        return str(error)
    finally:
        for path, mode in earlier.items():
            (home / path).chmod(mode)


def give_to(user, home):
    for path in (home.path.parent, *home.path.parent.rglob("*")):
        os.chown(path, user, -1, follow_symlinks=False)


def run(home, modes, **options):
    """The result or the failure's message, of a run in another process, while these paths have these modes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        outcome = pool.submit(unprivileged, home, modes, {**stories.EVERYTHING, **options}).result()
    give_to(os.geteuid(), home)
    return outcome


@pytest.fixture(autouse=True)
def shop(home):
    shop = stories.repository(home / "shop")
    home.project(shop, is_repository=False)
    home.write(shop / ".git/info/exclude", "*.log\n")
    home.note(shop, "staging", f"It is {SECRET}.\n")
    home.state(mcpServers={"github": stories.server(SECRET)})
    home.write(".claude/commands/sync.md", "Sync.\n")
    home.write(MCP, "{}\n")
    return shop


@pytest.mark.parametrize("folder", ["shop", "shop/.git/info"])
def test_a_read_only_repository_is_a_finding_and_the_rest_migrates(home, folder):
    home.project("shop", is_repository=False, mcpServers={"db": stories.server(SECRET)})
    result = run(home, {folder: 0o555})
    assert result.reason("staging") == "scoped_by_glob"
    assert result.reason("db") == "not_writable"
    assert result.reason("github") == "migrated"
    assert home.names("shop") == [".git"]
    assert home.text("shop/.git/info/exclude") == "*.log\n"


@pytest.mark.parametrize(("path", "mode"), [(CONFIG, 0o555), (CONFIG, 0o000), (MCP, 0o000), (".gemini", 0o555)])
@pytest.mark.parametrize("check", [True, False])
def test_agys_own_files_out_of_reach_fail_the_host_before_any_write(home, path, mode, check):
    before = read(home)
    assert str(home / path) in run(home, {path: mode}, check=check, only=["mcp", "commands"])
    assert read(home) == before


def test_read_only_folders_that_need_no_change_are_no_trouble(home):
    home.run(**stories.EVERYTHING)
    result = run(home, dict.fromkeys((CONFIG, "shop/.agents/rules", ".gemini/.agy-migrate"), 0o555))
    assert not result["changed"]
    assert result.reason("staging") == result.reason("github") == "migrated"


def test_a_read_only_skill_of_the_users_is_a_conflict(home):
    home.write(f"{CONFIG}/skills/sync/SKILL.md", "Mine.\n")
    result = run(home, {f"{CONFIG}/skills/sync": 0o555})
    assert result.finding("sync")["outcome"] == "conflict"
    assert result.reason("github") == "migrated"


@pytest.mark.parametrize(
    ("path", "mode"),
    [
        *[("shop", 0o555), ("shop/.agents/rules", 0o555), ("shop/.git/info", 0o555), (CONFIG, 0o555)],
        *[("shop", 0o000), ("shop/.agents", 0o000), (f"{CONFIG}/skills", 0o000), (NOTE, 0o000), (LEDGER, 0o000)],
        *[(".gemini/.agy-migrate", 0o555), (".gemini", 0o555)],
    ],
)
@pytest.mark.parametrize("check", [True, False])
def test_a_rollback_that_cannot_finish_fails_and_works_once_that_is_fixed(home, path, mode, check):
    untouched = read(home)
    home.run(**stories.EVERYTHING)
    migrated = read(home)
    assert str(home / path) in run(home, {path: mode}, state="absent", check=check)
    assert read(home) == migrated
    assert run(home, {}, state="absent")["findings"] == []
    assert read(home) == untouched


@pytest.mark.parametrize(("path", "mode"), [("shop/.agents/rules", 0o555), ("shop/.agents", 0o000), (NOTE, 0o000)])
def test_a_note_that_cannot_be_removed_yet_stays_hidden_and_goes_later(home, shop, path, mode):
    home.run(**stories.EVERYTHING)
    home.note(shop, "staging", "").unlink()
    assert run(home, {path: mode}).finding("memory-staging.md")["outcome"] == "conflict"
    assert (home / NOTE).exists()
    assert git(shop, "ls-files", "-o", "--exclude-standard") == ""
    home.apply(**stories.EVERYTHING)
    assert home.names("shop") == [".git"]
    assert home.text("shop/.git/info/exclude") == "*.log\n"
