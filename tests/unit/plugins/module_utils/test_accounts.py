import os
from pwd import struct_passwd

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.accounts import accounts_with_setup

UID = os.geteuid()


def names(home, *, uid=UID, shell="/bin/zsh", min_uid=0, exclude=(), extra_paths=(), logins=("ana",)):
    entries = [struct_passwd((login, "x", uid, uid, "", str(home), shell)) for login in logins]
    return [account["name"] for account in accounts_with_setup(entries, min_uid, exclude, extra_paths)]


@pytest.mark.parametrize("sign", [".claude", ".claude.json", ".codex", ".gemini/.agy-migrate", ".config/claude"])
def test_an_account_is_found_by_a_setup_or_an_earlier_migration(tmp_path, sign):
    extra_paths = ["~/.config/claude", str(tmp_path)]
    assert names(tmp_path, extra_paths=extra_paths) == []
    (tmp_path / sign).mkdir(parents=True)
    assert names(tmp_path, extra_paths=extra_paths) == ["ana"]


@pytest.mark.parametrize(
    "limit", [{"min_uid": UID + 1}, {"exclude": ["a*"]}, {"shell": "/usr/sbin/nologin"}, {"uid": UID + 1}]
)
def test_accounts_that_are_left_out(home, limit):
    assert names(home.path, **limit) == []


def test_two_names_for_one_account_count_once(home):
    assert names(home.path, logins=["ana", "ana2"]) == ["ana"]


def test_an_account_is_found_by_a_folder_that_only_its_profile_names(tmp_path):
    (tmp_path / ".zshrc").write_text("export CLAUDE_CONFIG_DIR=~/work\n")
    assert names(tmp_path) == []
    (tmp_path / "work").mkdir()
    assert names(tmp_path) == ["ana"]
