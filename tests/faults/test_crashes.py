"""Stops each kind of run at every call that changes the disk. `pytest -s` prints how many."""

import errno
import itertools
import os
import re

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.paths import Paths
from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile import ledger
from tests.faults import stories
from tests.faults.disk import (
    CALLS,
    LEDGER,
    LOCK,
    NEED_SPACE,
    STAGING,
    comparable,
    intercepted,
    read,
    restore,
    run_as_the_role,
)
from tests.support.home import CONFIG, git
from tests.support.sample import SECRET

pytestmark = pytest.mark.usefixtures("one_script")

PRESENT = stories.EVERYTHING
ABSENT = {"state": "absent"}
DETACHED = {**PRESENT, "state": "detached"}
KILLED = 77

# Who it is, what changes in the source after a first migration, and the run that is stopped.
STORIES = {
    "first-apply": (stories.newcomer, None, PRESENT),
    "apply": (stories.veteran, None, PRESENT),
    "update": (stories.veteran, stories.move_on, PRESENT),
    "withdrawal": (stories.collector, stories.clear_out, PRESENT),
    "detach": (stories.collector, lambda home: None, DETACHED),
    "rollback": (stories.veteran, lambda home: None, ABSENT),
    "last-rollback": (stories.newcomer, lambda home: None, ABSENT),
}


def is_staged(name):
    return STAGING in name.split("/")


class Story:
    def __init__(self, home, name):
        furnish, change, self.options = STORIES[name]
        self.home, self.name = home, name
        furnish(home)
        self.untouched = read(home)
        if change:
            change(home)
            original, self.untouched = self.untouched, read(home)
            restore(home, original)
            home.run(**PRESENT)
            change(home)
        self.start = read(home)
        self._repositories = [name.removesuffix(".git") for name in self.start if os.path.basename(name) == ".git"]
        self._public = self._seen_by_git()

        self.calls = []
        with intercepted(lambda name, _, proceed: (self.calls.append(name), proceed())[1]):
            self.run()
        self.end = read(home)
        self._public |= self._seen_by_git()
        self._check_hidden(self.end)

        # What a single undisturbed migration makes of this source, with no history behind it.
        restore(home, self.untouched)
        self.migration = DETACHED if self.options == DETACHED else PRESENT
        home.run(**self.migration)
        # Only a withdrawal leaves a trace.
        self.migrated = comparable(self.end if name == "withdrawal" else read(home))
        self._checked = set()

    def run(self):
        return self.home.run(**self.options)

    def points(self):
        for point in range(len(self.calls)):
            restore(self.home, self.start)
            yield point

    def _seen_by_git(self):
        listings = {root: git(self.home / root, "ls-files", "-oz", "--exclude-standard") for root in self._repositories}
        return {root + name for root, listing in listings.items() for name in listing.split("\0")[:-1]} - {LOCK}

    def check(self, files, each_staged_file=True):
        """Holds what a stopped run left to the promises. Many points leave the same, and one check does for those."""
        if self._is_new(files):
            self._check_whole(files)
            self._check_hidden(files)
        # No run reads a staged file, so a folder of them is one case however far its last file got.
        by_staged_names = {name: None if is_staged(name) else it for name, it in files.items()}
        by_staging_folders = {name: it for name, it in files.items() if not is_staged(os.path.dirname(name))}
        if each_staged_file and self._is_new(by_staged_names, "one pass"):
            self._check_recovery(files, self.home.run)
        if self._is_new(by_staging_folders, "role"):
            self._check_recovery(files, lambda **options: run_as_the_role(self.home, **options))

    def _is_new(self, files, purpose=""):
        count = len(self._checked)
        self._checked.add((purpose, frozenset(comparable(files).items())))
        return len(self._checked) > count

    def _check_whole(self, files):
        ledger.load(Paths(str(self.home.path)))
        for name in {*files, *self.start} - {LEDGER}:
            now, old, new = files.get(name), self.start.get(name), self.end.get(name)
            if is_staged(name) or now in (old, new):
                continue
            if name.endswith(("info/exclude", ".npmignore")):
                assert set(now[1].splitlines()) == {*old[1].splitlines(), *new[1].splitlines()}
            else:
                assert now is None and (old[1] is None) != (new[1] is None), f"{name} is neither old nor new"
        # A hook whose script or settings are missing would let every call through.
        hooks = files.get(f"{CONFIG}/hooks.json", (0, b""))[1].decode()
        assert set(re.findall(r"\.gemini/\.agy-migrate/[\w./-]+", hooks)) <= files.keys()

    def _check_hidden(self, files):
        for name in self._seen_by_git():
            is_harmless = name in self._public or (name.endswith("/.gitignore") and not files[name][1])
            assert is_harmless and SECRET not in str(files[name]), f"git add -A would take {name}"

    def _check_recovery(self, files, run):
        for options, expected in ((self.migration, self.migrated), (ABSENT, self.untouched)):
            restore(self.home, files)
            run(**options)
            assert comparable(read(self.home)) == expected


@pytest.fixture(params=STORIES)
def story(request, home):
    return Story(home, request.param)


def unseen_changes(story, calls):
    """How often the disk changed other than inside an intercepted call."""
    restore(story.home, story.start)
    sights = [story.start]

    def watch(_name, _arguments, proceed):
        sights.append(read(story.home))
        result = proceed()
        sights.append(read(story.home))
        return result

    with intercepted(watch, calls):
        story.run()
    sights.append(read(story.home))
    return sum(left != found for left, found in zip(sights[::2], sights[1::2]))


def test_the_points_are_all_that_change_the_disk(story):
    print(f"\n{story.name}: {len(story.calls)} points")
    assert unseen_changes(story, CALLS) == 0


def test_a_kind_of_call_that_the_points_left_out_would_be_noticed(home):
    story = Story(home, "apply")
    kinds = set(story.calls) - {"fsync"}
    assert kinds >= {"open", "write", "replace", "unlink", "mkdir", "rmdir", "symlink", "fchmod"}
    assert [kind for kind in kinds if not unseen_changes(story, set(CALLS) - {kind})] == []


def die_at(point, story):
    numbers = itertools.count()
    try:
        with intercepted(lambda _name, _, proceed: os._exit(KILLED) if next(numbers) == point else proceed()):
            story.run()
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_killed(story):
    for point in story.points():
        child = os.fork() or die_at(point, story)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == KILLED
        story.check(read(story.home))


def failing_at(point, code, afterwards):
    numbers = itertools.count()

    def handler(name, arguments, proceed):
        number = next(numbers)
        if number == point or (number > point and name in afterwards):
            raise OSError(code, os.strerror(code), arguments[0])
        return proceed()

    return intercepted(handler)


def fail(story, point, code, afterwards):
    """Returns whether the run said that it changed nothing, and what it left."""
    with failing_at(point, code, afterwards), pytest.raises(MigrationError) as failure:
        story.run()
    message, files = str(failure.value), read(story.home)
    assert os.strerror(code).lower() in message
    assert str(story.home.path) in message
    assert SECRET not in message
    return "Nothing was changed" in message, files


@pytest.mark.parametrize(
    ("code", "afterwards"),
    [(errno.ENOSPC, ()), (errno.ENOSPC, NEED_SPACE), (errno.EACCES, ())],
    ids=["no-space-once", "disk-stays-full", "denied-once"],
)
def test_a_failed_run_leaves_the_home_as_it_was(story, code, afterwards):
    """Up to its last write. Then it deletes what it kept for going back, and a failure leaves the work done."""
    last_write = max(point for point, name in enumerate(story.calls) if name in NEED_SPACE)
    done = {name: it for name, it in comparable(story.end).items() if name != LEDGER}
    for point in story.points():
        says_unchanged, files = fail(story, point, code, afterwards)
        if says_unchanged:
            assert files == story.start
        else:
            assert point > last_write
            assert done.items() <= comparable(files).items()
        story.check(files)


def test_a_disk_that_refuses_everything_from_some_point_on(story):
    for point in story.points():
        says_unchanged, files = fail(story, point, errno.EACCES, CALLS)
        assert files == story.start or not says_unchanged
        # The kills have covered recovery from each filling of the staging folders.
        story.check(files, each_staged_file=False)
