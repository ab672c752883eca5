"""What macOS, WSL, NFS and dotfile managers do to a home. All but git is simulated."""

import errno
import fcntl
import os
import sys
import threading

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile import lock, writer
from tests.support.home import MCP, git
from tests.support.sample import SECRET, furnish


@pytest.mark.parametrize("place", [".dotfiles", ".cfg", ".local/share/yadm/repo.git"])
def test_no_token_goes_into_a_file_that_a_bare_repository_tracks(home, place):
    home.state(mcpServers={"db": {"command": "db", "env": {"KEY": SECRET}}})
    home.write(MCP, {"mcpServers": {}})
    git(home.path, "init", "-q", "--bare", place)
    dotfiles = [f"--git-dir={home / place}", f"--work-tree={home.path}"]
    git(home.path, *dotfiles, "add", MCP)
    assert home.apply().reason("db") == "tracked_by_git"

    git(home.path, *dotfiles, "rm", "-q", "--cached", MCP)
    assert home.apply().reason("db") == "migrated"
    assert "mcp_config" not in git(home.path, *dotfiles, "add", "--dry-run", ".gemini")


def test_where_everything_reads_as_0777_runs_converge_and_roll_back(home):
    def as_a_windows_drive():
        for path in (home.path, *home.path.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o777)

    furnish(home)
    as_a_windows_drive()
    before = home.snapshot()
    home.run(include_repos=True)
    as_a_windows_drive()

    result = home.run(include_repos=True)
    assert (result["changes"], [it for it in result["findings"] if it["outcome"] == "conflict"]) == ([], [])
    assert home.run(state="absent")["findings"] == []
    as_a_windows_drive()
    assert home.snapshot() == before


@pytest.mark.parametrize("calls", [("stat", "lstat", "scandir"), ("scandir",)])
def test_a_project_that_may_not_be_looked_at_is_not_called_gone(home, monkeypatch, calls):
    shop = furnish(home)
    home.run(include_repos=True)

    def refusing(function):
        def call(path, **options):
            if str(path).startswith(str(shop)):
                raise PermissionError(errno.EPERM, "Operation not permitted", path)
            return function(path, **options)

        return call

    for name in calls:
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    result = home.run(check=True)

    finding = result.finding("shop", kind="project")
    assert (finding["reason"], finding["lost_guardrail"]) == ("project_unreadable", True)
    assert "Full Disk Access" in finding["detail"]
    assert not {"project_missing", "orphan_memory"} & {it["reason"] for it in result["findings"]}
    assert result.changes_beyond_the_note == []


def test_the_git_stub_of_a_stock_mac_is_not_started(home, tmp_path, monkeypatch):
    shop = home.project("shop", mcpServers={"db": {"command": "db"}})
    home.write(shop / ".agents/README", "Tracked.\n")
    git(shop, "add", "-A")
    git(shop, "update-index", "--index-version", "4")
    home.write(tmp_path / "usr/bin/git", f"#!/bin/sh\n: > {tmp_path}/dialog\n", 0o755)
    home.write(tmp_path / "usr/bin/xcode-select", "#!/bin/sh\nexit 2\n", 0o755)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("PATH", str(tmp_path / "usr/bin"))
    monkeypatch.setattr(
        "shutil.which",
        lambda name, path: it if os.path.exists(it := f"{path}/{name}") and str(tmp_path) in it else None,
    )

    assert "xcode-select --install" in home.run(include_repos=True).finding("db")["detail"]
    assert not (tmp_path / "dialog").exists()


@pytest.fixture
def folder_locks_stay_on_one_host(monkeypatch):
    flock = fcntl.flock
    monkeypatch.setattr(fcntl, "flock", lambda it, kind: None if os.path.isdir(it) else flock(it, kind))


@pytest.mark.usefixtures("folder_locks_stay_on_one_host")
def test_two_hosts_that_share_a_home_take_turns(home, monkeypatch):
    furnish(home)
    before, apply, results = home.snapshot(), writer.apply, []
    other = threading.Thread(target=lambda: results.append(home.run()))
    is_waiting, wait = threading.Event(), lock._wait

    def meet_the_other_host(*arguments):
        if threading.current_thread() is not other:
            monkeypatch.setattr(
                lock, "_wait", lambda at, it, kind: (os.path.isdir(it) or is_waiting.set(), wait(at, it, kind))
            )
            other.start()
            assert is_waiting.wait(30)
        apply(*arguments)

    monkeypatch.setattr(writer, "apply", meet_the_other_host)
    assert home.run()["changed"]
    other.join()

    assert [result["msg"] for result in results] == ["up to date"]
    monkeypatch.setattr(writer, "apply", apply)
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.usefixtures("folder_locks_stay_on_one_host")
def test_a_run_gives_up_on_another_host_that_never_ends(home, monkeypatch):
    furnish(home)
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0)
    with lock.locked_for_other_hosts(str(home.path)), pytest.raises(MigrationError, match="Another run"):
        home.run()
