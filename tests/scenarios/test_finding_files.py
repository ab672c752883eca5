"""Repositories are listed as little as possible, and no file that matters is missed."""

import os

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base import git_index
from ansible_collections.devfleet.antigravity.plugins.module_utils._base.git import Repository
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources import listings, walk
from tests.support.home import STATE, git

CACHE = f"{STATE}/folders.json"


@pytest.fixture
def listed(monkeypatch):
    """The folders that are really listed, by their last step."""
    names, scan = [], walk._scan
    monkeypatch.setattr(
        walk, "_scan", lambda folder, wanted: names.append(os.path.basename(folder)) or scan(folder, wanted)
    )
    return names


@pytest.fixture
def app(home):
    app = home.project("app")
    for path in ("api/CLAUDE.md", "é/x y/CLAUDE.md", "vendor/lib/CLAUDE.md", "lib/NOT-CLAUDE.md"):
        home.write(app / path, "Tracked.\n")
    git(app, "add", "-A")
    home.write(app / "web/CLAUDE.local.md", "Mine.\n")
    return app


def found(home, app, **options):
    findings = home.run(check=True, **options)["findings"]
    return {os.path.relpath(it["source"], app) for it in findings if it["kind"] == "instruction"}


TRACKED = {"api/CLAUDE.md", "é/x y/CLAUDE.md"}
ALL = {*TRACKED, "web/CLAUDE.local.md"}


@pytest.mark.parametrize(
    "form",
    [
        ("status",),
        ("update-index", "--index-version", "4"),
        ("update-index", "--split-index"),
        ("update-index", "--skip-worktree", "api/CLAUDE.md"),
        ("update-index", "--assume-unchanged", "api/CLAUDE.md"),
    ],
)
def test_by_default_only_the_index_is_read(home, app, listed, form):
    git(app, *form)
    assert (found(home, app), listed) == (TRACKED, [])
    assert home.run(check=True).finding("untracked files in subfolders")["option"] == "include_repos"
    assert found(home, app, include_repos=True) == ALL


def test_a_path_too_long_for_one_length_byte(home, app):
    home.write(app / (deep := "/".join(["long" * 20] * 4) + "/CLAUDE.md"), "Deep.\n")
    git(app, "add", deep)
    assert found(home, app) == {*TRACKED, deep}


def test_a_large_index_is_read_in_pieces(home, app, monkeypatch):
    deep = {f"packages/p{number}/CLAUDE.md" for number in range(400)}
    for path in deep:
        home.write(app / path, "Text.\n")
    git(app, "add", "packages")
    monkeypatch.setattr(git_index, "MIB", 997)
    assert git_index.paths_through(f"{app}/.git", ["CLAUDE.md"]) == {*TRACKED, *deep, "vendor/lib/CLAUDE.md"}


@pytest.mark.parametrize(
    ("hash_name", "before", "form", "asks_git"),
    [
        *(("sha1", before, ("write-tree",), False) for before in (0, 3, 900)),
        ("sha256", 3, ("write-tree",), True),
        ("sha1", 3, ("update-index", "--index-version", "4"), True),
        ("sha1", 3, ("update-index", "--assume-unchanged", "src/agents.md"), True),
        ("sha1", 3, ("update-index", "--skip-worktree", ".Agents/a"), True),
    ],
)
def test_what_is_tracked_is_read_from_a_usual_index_without_git(home, monkeypatch, hash_name, before, form, asks_git):
    git(home.path, "init", "-q", f"--object-format={hash_name}")
    files = (".Agents/a", "src/agents.md", "lib/NOT-AGENTS.md", "lib/.github/a", "docs/deep/a")
    for path in (*(f".0/{'x' * (number % 9)}{number}" for number in range(before)), *files):
        home.write(path, "")
    git(home.path, "add", "-A")
    git(home.path, *form)
    monkeypatch.setattr(git_index, "MIB", 997)
    repository, asked, run = Repository(str(home.path)), [], Repository._run
    monkeypatch.setattr(Repository, "_run", lambda *arguments: asked.append(arguments) or run(*arguments))
    tracked = {".agents", ".agents/a", "src/AGENTS.md", "lib/.github", "docs", "docs/deep"}
    untracked = {".github", ".agents/b", "AGENTS.md", "lib/AGENTS.md", "deep", "src/deep"}
    assert {path for path in tracked | untracked if repository.tracks(f"{home.path}/{path}")} == tracked
    assert bool(asked) == asks_git


def test_an_untracked_file_that_was_migrated_stays_up_to_date(home, app, listed):
    home.apply(include_repos=True)
    home.write(app / "web/CLAUDE.local.md", "Changed.\n")
    listed.clear()
    assert home.apply()["withdrawn_count"] == 0
    assert "Changed." in home.rule(app / ".agents/rules/instructions-web-claude-local.md")
    assert listed == []


def test_ignored_folders_are_not_entered_and_ignored_files_are_found(home, app, listed):
    home.write(app / ".gitignore", "CLAUDE.local.md\n/out*/\napi/\n/cache\n")
    home.write(app / "web/.gitignore", "generated\n")
    for path in ("output/deep", "web/generated/deep", "web/cache"):
        home.write(app / path / "CLAUDE.md", "Text.\n")
    assert found(home, app, include_repos=True) == {*ALL, "web/cache/CLAUDE.md"}
    assert not {"output", "generated", "deep"} & set(listed)


@pytest.fixture
def no_margin(monkeypatch, home):
    monkeypatch.setattr(listings, "MARGIN_NS", 0)
    monkeypatch.setattr(listings, "local_devices", lambda: {home.path.stat().st_dev})


def test_only_changed_folders_are_listed_again_and_a_new_file_is_found(home, app, listed, no_margin):
    before = home.snapshot()
    home.run(include_repos=True)
    listed.clear()
    assert not home.run(include_repos=True)["changed"]
    assert "lib" not in listed

    times = (app / "lib").stat()
    home.write(app / "lib/new/CLAUDE.local.md", "New.\n")
    # As tar and rsync do.
    os.utime(app / "lib", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert found(home, app, include_repos=True) == {*ALL, "lib/new/CLAUDE.local.md"}

    (app / "lib/new/CLAUDE.local.md").unlink()
    (app / "lib/new").rmdir()
    assert (home / CACHE).exists()
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.parametrize("doubt", ["just changed", "network mount", "damaged", "wrong shape"])
def test_what_is_in_doubt_is_listed_again(home, app, listed, no_margin, monkeypatch, doubt):
    if doubt == "just changed":
        monkeypatch.setattr(listings, "MARGIN_NS", 3600 * 10**9)
    home.run(include_repos=True)
    if doubt == "network mount":
        monkeypatch.setattr(listings, "local_devices", set)
    elif doubt != "just changed":
        home.write(CACHE, home.text(CACHE)[:-9] if doubt == "damaged" else dict.fromkeys(home.json(CACHE), 1))
    listed.clear()
    assert not home.run(include_repos=True)["changed"]
    assert "lib" in listed


def test_the_steps_of_a_plan_do_not_search_again(home, app, listed, no_margin, monkeypatch):
    plan = home.run(check=True, include_repos=True)
    assert plan["subfolders"] == {str(app): ["api", "web", "é/x y"]}
    walks, real = [], walk.FolderFinder._walk
    monkeypatch.setattr(walk.FolderFinder, "_walk", lambda *arguments: walks.append(arguments[1]) or real(*arguments))
    for resource in (name for name, it in plan["resources"].items() if it["changed"]):
        home.run(include_repos=True, only=resource, subfolders=plan["subfolders"], removal_stopped={})
    # Once, to remember the folders for later runs.
    assert walks == [str(app)]
    listed.clear()
    assert not home.run(include_repos=True)["changed"]
    assert "lib" not in listed


def test_a_repository_with_an_unreadable_folder_is_left_for_each_step_to_search(home, app, monkeypatch):
    def scan(folder, wanted, real=walk._scan):
        if folder.endswith("/web"):
            raise PermissionError
        return real(folder, wanted)

    monkeypatch.setattr(walk, "_scan", scan)
    assert home.run(check=True, include_repos=True)["subfolders"] == {}


def test_a_kernel_file_system_is_not_taken_for_a_local_disk():
    assert os.stat("/dev/shm").st_dev in listings.local_devices()
    assert os.stat("/proc").st_dev not in listings.local_devices()
