"""As root, on a stand-in for the account list."""

import os
import tempfile
from pathlib import Path

import pytest

from tests.support import kit
from tests.support.home import MCP, Home

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become other accounts")

UIDS = {"ana": 64201, "broken": 64202, "cy": 64203, "new": 64204}
STAND_IN = """
import pwd
entries = [pwd.struct_passwd((name, "", uid, uid, "", f"{folder}/{{name}}", "/bin/sh")) for name, uid in {uids}.items()]
pwd.getpwall = lambda: entries
pwd.getpwnam = {{entry.pw_name: entry for entry in entries}}.__getitem__
pwd.getpwuid = {{entry.pw_uid: entry for entry in entries}}.__getitem__
"""


@pytest.fixture
def folder():
    """Other accounts cannot enter pytest's own temporary folders."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture
def homes(folder):
    homes = {name: Home(folder / name) for name in UIDS}
    for name in ("ana", "cy"):
        homes[name].state(mcpServers={name: {"command": "sh"}})
    homes["broken"].write(".claude.json", "{")
    homes["ana"].write("bin/agy", '#!/bin/sh\necho "$(id -u) $(id -G) $TOKEN" > "$0.log"; echo 1.5.18\n', 0o755)
    homes["cy"].write("bin/agy", "#!/bin/sh\necho 1.5.18\n", 0o755)
    for name, home in homes.items():
        for path in (home.path, *home.path.rglob("*")):
            os.chown(path, UIDS[name], UIDS[name])
        home.path.chmod(0o700)
    return homes


@pytest.fixture
def run(folder, homes, tmp_path):
    """The kit lies where only root can read it."""
    (tmp_path / "sitecustomize.py").write_text(STAND_IN.format(folder=folder, uids=UIDS))
    options = {"home": None, "agy_path": "~/bin/agy", "min_uid": UIDS["ana"], "policy": {"min_agy_version": "1.5"}}
    path = kit.build(tmp_path / "kit.pyz", Home(folder / "unused"), **options)
    env = {"PYTHONPATH": str(tmp_path), "TOKEN": "root's"}
    return lambda *words, code=0: kit.run(path, *words, code=code, env=env)


def test_each_account_is_migrated_as_itself_and_a_failure_stops_no_other(homes, run, tmp_path):
    run("apply", "--record", tmp_path / "record.json", code=1)

    statuses = {user["name"]: user["status"] for user in kit.record_in(tmp_path / "record.json")["users"]}
    assert statuses == {"ana": "changed", "broken": "failed", "cy": "changed"}
    for name in ("ana", "cy"):
        assert list(homes[name].json(MCP)["mcpServers"]) == [name]
        assert {(it.lstat().st_uid, it.lstat().st_gid) for it in homes[name].path.rglob("*")} == {(UIDS[name],) * 2}
    assert homes["ana"].text("bin/agy.log").split() == [str(UIDS["ana"])] * 2
    assert homes["new"].snapshot() == {}


def test_one_account_is_chosen_by_its_name_or_its_home(homes, run):
    assert "This host has no account nobody-here" in run("apply", "--user", "nobody-here", code=1).output
    run("apply", "--user", "cy")
    assert [(homes[name] / MCP).exists() for name in ("ana", "cy")] == [False, True]
    run("rollback", "--home", homes["cy"].path)
    assert not (homes["cy"] / MCP).exists()
