"""Stands between the product and every call that changes the disk, and puts a home back as it was."""

import builtins
import io
import json
import os
import shutil
import stat
import tempfile
from contextlib import contextmanager
from functools import partial

import pytest

from tests.support.home import STATE, Home

LEDGER = f"{STATE}/ledger.json"
STAGING = ".agy-migrate.tmp"
# It is empty and no part of a plan. test_races.py covers it.
LOCK = ".agy-migrate.lock"
WITHDRAWN = f"{STATE}/withdrawn"

NEED_SPACE = ("open", "write", "fsync", "mkdir", "symlink", "link")
CALLS = (*NEED_SPACE, "replace", "rename", "unlink", "rmdir", "chmod", "fchmod")


@contextmanager
def home_in_memory():
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        home = Home(f"{folder}/home")
        home.state()
        home.settings()
        yield home


@contextmanager
def intercepted(handler, calls=CALLS):
    """Each call becomes `handler(name, arguments, proceed)`. A write is two calls, so that it can stop half way."""
    real_open = builtins.open

    def through(name, function, *arguments, **options):
        proceed = partial(function, *arguments, **options)
        return handler(name, arguments, proceed) if name in calls and LOCK not in str(arguments[0]) else proceed()

    class Stream(io.FileIO):
        def write(self, data):
            halves = (data[: len(data) // 2], data[len(data) // 2 :])
            return sum(through("write", super(Stream, self).write, half) for half in halves)

    def opened(path, mode="r", *arguments, **options):
        if "r" in mode:
            return real_open(path, mode, *arguments, **options)
        return through("open", Stream, path, mode, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builtins, "open", opened)
        for name in set(CALLS) - {"open", "write"}:
            patch.setattr(os, name, partial(through, name, getattr(os, name)))
        yield


def read(home):
    """As `Home.snapshot`, in a quarter of the time."""
    found, folders, start = {}, [str(home.path)], len(str(home.path)) + 1
    for folder in folders:
        for entry in (it for it in os.scandir(folder) if it.name != LOCK):
            mode, content = entry.stat(follow_symlinks=False).st_mode, None
            if stat.S_ISDIR(mode):
                folders.append(entry.path)
            elif stat.S_ISLNK(mode):
                content = os.readlink(entry)
            else:
                with io.FileIO(entry) as stream:
                    content = stream.readall()
            found[entry.path[start:]] = (mode, content)
    return found


def restore(home, wanted):
    actual = read(home)
    for name in sorted((name for name in actual if actual[name] != wanted.get(name)), reverse=True):
        (shutil.rmtree if actual[name][1] is None else os.unlink)(f"{home.path}/{name}")
    for name, (mode, content) in sorted(wanted.items()):
        path = f"{home.path}/{name}"
        if os.path.lexists(path):
            continue
        if isinstance(content, str):
            os.symlink(content, path)
            continue
        if content is None:
            os.mkdir(path)
        else:
            with io.FileIO(path, "w") as stream:
                stream.write(content)
        os.chmod(path, stat.S_IMODE(mode))


def comparable(files):
    """Without what depends on the clock and on the order of runs: the ledger's hints, and the order of our lines."""
    if LEDGER not in files:
        return files
    lists = [name for name in files if name.endswith(("info/exclude", ".npmignore"))]
    files = {**files, **{name: (files[name][0], b"".join(sorted(files[name][1].splitlines(True)))) for name in lists}}
    mode, content = files[LEDGER]
    ledger = json.loads(content)
    ledger.update(artifacts=[[*row[:6], *row[8:]] for row in ledger["artifacts"]], staging=None, checksum=None)
    return {**files, LEDGER: (mode, json.dumps(ledger))}


def run_as_the_role(home, **options):
    """A dry run of all, then one run for each resource that has something to change. Detaching takes one pass."""
    if options.get("state") == "detached":
        home.run(**options)
        return
    plan = home.run(check=True, **options)
    for name, resource in plan["resources"].items():
        if resource["changed"]:
            home.run(**{**options, "only": name, **{key: plan[key] for key in ("removal_stopped", "subfolders")}})
