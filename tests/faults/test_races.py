"""Two runs at once, and agy writing while we do."""

import itertools
import multiprocessing
import os
import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._formats import jsonc
from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile import lock, writer
from tests.faults import stories
from tests.faults.disk import comparable, intercepted, read, restore
from tests.support.home import CONFIG, SETTINGS, STATE

pytestmark = [pytest.mark.usefixtures("one_script"), pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")]

processes = multiprocessing.get_context("fork")
PATIENCE = 60
THEIRS = '{\n  "theme": "dark"\n}\n'


def start(work, *arguments):
    process = processes.Process(target=work, args=arguments, daemon=True)
    process.start()
    return process


def finish(*started):
    for process in started:
        process.join(PATIENCE)
    assert [process.exitcode for process in started] == [0] * len(started)


@pytest.mark.parametrize("second", [{}, {"check": True}, {"state": "absent"}], ids=["apply", "dry-run", "rollback"])
def test_a_second_run_waits_for_the_first(home, second):
    stories.veteran(home)
    untouched = read(home)
    is_writing, is_waiting = processes.Event(), processes.Event()

    def pause_until_the_other_waits(_name, _arguments, proceed):
        is_writing.set()
        assert is_waiting.wait(PATIENCE)
        return proceed()

    def first_run():
        with intercepted(pause_until_the_other_waits):
            assert home.run(**stories.EVERYTHING)["changed"]

    def second_run():
        assert is_writing.wait(PATIENCE)
        lock.time.sleep = lambda _seconds: is_waiting.set()
        assert home.run(**stories.EVERYTHING, **second)["changed"] == ("state" in second)

    finish(start(first_run), start(second_run))
    home.roll_back()
    assert read(home) == untouched


def test_runs_of_single_resources_at_once_add_up_to_one_of_all(home):
    stories.veteran(home)
    untouched = read(home)
    names = ("permissions", "mcp", "plugins", "memory", "claudemd", "trust")
    gate = processes.Barrier(len(names))

    def run(name, state):
        gate.wait(PATIENCE)
        assert home.run(only=name, state=state, **stories.EVERYTHING)["changed"]

    finish(*(start(run, name, "present") for name in names))
    assert home.run(check=True, **stories.EVERYTHING)["changes"] == []
    finish(*(start(run, name, "absent") for name in names))
    assert read(home) == untouched


def test_waiting_has_an_end(home, monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0)
    with lock.locked(str(home.path), exclusive=True), pytest.raises(MigrationError, match="Another run has held"):
        home.run()


def interfering(home, options, interfere, target):
    """Runs once for each call up to the rename that changes `target`, with `interfere` just before that call."""
    begin, calls = read(home), []
    with intercepted(lambda name, arguments, proceed: (calls.append((name, *arguments)), proceed())[1]):
        home.run(**options)
    # Between the last look and the rename itself, no program can notice another.
    last = next(point for point, call in enumerate(calls) if call[0] == "replace" and str(home / target) in call)
    assert last > 5
    for point in range(last):
        restore(home, begin)
        with before_call(point, interfere):
            home.run(**options)
        yield


def before_call(point, action):
    numbers = itertools.count()

    def handler(_name, _arguments, proceed):
        if next(numbers) == point:
            action()
        return proceed()

    return intercepted(handler)


@pytest.mark.parametrize("before", [None, '{\n  "theme": "pale"\n}\n'], ids=["creates", "rewrites-at-equal-size"])
def test_agy_writes_its_settings_during_an_apply(home, before):
    home.project("shop", is_repository=False)
    home.write(SETTINGS, before) if before else (home / SETTINGS).parent.mkdir(parents=True)
    for _ in interfering(home, {}, lambda: home.write(SETTINGS, THEIRS), SETTINGS):
        assert home.json(SETTINGS) == {"theme": "dark", "agentMode": "", "trustedWorkspaces": [str(home / "shop")]}
        assert [path.read_text() for path in (home / STATE / "backups").iterdir()] == [THEIRS]
        home.run(state="absent")
        assert home.text(SETTINGS) == THEIRS
        assert home.names(".gemini") == ["antigravity-cli"]


def test_agy_starts_for_the_first_time_during_an_apply(home):
    home.project("shop", is_repository=False)
    for _ in interfering(home, {}, lambda: home.write(SETTINGS, THEIRS), SETTINGS):
        assert home.json(SETTINGS) == {"theme": "dark", "agentMode": "", "trustedWorkspaces": [str(home / "shop")]}
        home.run(state="absent")
        assert home.text(SETTINGS) == THEIRS


def test_agy_writes_its_settings_during_a_rollback(home):
    home.project("shop", is_repository=False)
    home.run()
    theirs = jsonc.edit(home.text(SETTINGS), (), put={"theme": "dark"})
    for _ in interfering(home, {"state": "absent"}, lambda: home.write(SETTINGS, theirs), SETTINGS):
        assert home.json(SETTINGS) == {"theme": "dark"}
        assert home.names(".gemini") == ["antigravity-cli"]


def test_a_file_that_arrives_in_a_folder_that_we_are_removing_stays(home):
    home.write(".claude/commands/sync.md", "Sync.\n")
    home.run()
    folder = home / CONFIG / "skills/sync"

    def arrive_at_the_last_moment(name, arguments, proceed):
        if name == "replace" and arguments[0] == str(folder):
            (folder / "mine.txt").touch()
        return proceed()

    with intercepted(arrive_at_the_last_moment):
        home.run(state="absent")
    assert home.names(folder) == ["mine.txt"]


def test_a_file_that_never_holds_still_fails_the_run_and_keeps_what_agy_wrote(home, monkeypatch):
    home.project("shop", is_repository=False)
    home.write(".claude/commands/sync.md", "Sync.\n")
    home.write(SETTINGS, THEIRS)
    apply, numbers = writer.apply, itertools.count()
    monkeypatch.setattr(writer, "apply", lambda *it: (home.write(SETTINGS, {"n": next(numbers)}), apply(*it)))
    with pytest.raises(MigrationError, match=r"settings\.json keeps changing"):
        home.run()
    assert home.json(SETTINGS) == {"n": next(numbers) - 1}
    assert home.names(".gemini") == ["antigravity-cli"]


@pytest.mark.parametrize("change", ["rewritten", "deleted"])
def test_a_plugin_changes_while_we_copy_it(home, monkeypatch, change):
    source = home.plugin("tool@shop", {"run.sh": "one\n", "other.sh": "same\n"}) / "run.sh"
    apply, changes = writer.apply, [source.unlink if change == "deleted" else lambda: source.write_text("three\n")]
    monkeypatch.setattr(writer, "apply", lambda *it: (changes and changes.pop()(), apply(*it)))
    home.run()
    disturbed = comparable(read(home))
    shutil.rmtree(home / ".gemini")
    home.run()
    assert comparable(read(home)) == disturbed
    assert os.path.exists(home / CONFIG / "plugins/tool/source/run.sh") == (change == "rewritten")


def test_the_lock_file_of_a_killed_run_goes_with_the_next(home):
    home.write(".claude/commands/go.md", "Go.\n")
    home.apply()
    home.write(lock.LOCK_FILE, "")
    assert home.apply()["changes"] == [{"action": "remove", "path": str(home / lock.LOCK_FILE), "type": "file"}]
