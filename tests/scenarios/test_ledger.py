"""A ledger that cannot be trusted is refused, and one that an earlier release wrote is opened."""

import dataclasses
import json
import stat
from pathlib import Path

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.paths import Paths
from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile import ledger
from tests.support.home import MCP, STATE, Home
from tests.support.sample import SECRET

LEDGER = f"{STATE}/ledger.json"


@pytest.fixture
def whole(home):
    home.write(MCP, "{}")
    home.state(mcpServers={"github": {"command": "serve", "env": {"TOKEN": SECRET}}})
    home.write(".claude/commands/sync.md", "Sync.\n")
    home.apply()
    return (home / LEDGER).read_bytes()


def assert_refused(home, forms, message=r"ledger\.json is damaged\. Nothing was changed"):
    before = {**home.snapshot(), LEDGER: None}
    for form in forms:
        home.write(LEDGER, form)
        for state in ("present", "absent"):
            with pytest.raises(MigrationError, match=message):
                home.run(state=state)
        assert (home / LEDGER).read_bytes() == form
    assert {**home.snapshot(), LEDGER: None} == before


def test_it_holds_no_values(whole):
    assert b"github" in whole
    assert SECRET.encode() not in whole


def test_every_truncation_is_refused(home, whole):
    assert_refused(home, (whole[:length] for length in range(len(whole.rstrip()))))


def test_a_flipped_bit_in_any_byte_is_refused(home, whole):
    flipped = (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole)))
    assert_refused(home, flipped, "(is damaged|from a newer release.*)\\. Nothing was changed")


def variants(value):
    """The value, with each of its members in turn left out or replaced by something else."""
    yield from (other for other in (None, True, 0, -1, "1", [], {}) if json.dumps(other) != json.dumps(value))
    if isinstance(value, dict):
        for key, member in value.items():
            yield {name: it for name, it in value.items() if name != key}
            yield from ({**value, key: other} for other in variants(member))
    elif isinstance(value, list):
        for at, member in enumerate(value):
            yield [*value[:at], *value[at + 1 :]]
            yield from ([*value[:at], other, *value[at + 1 :]] for other in variants(member))


def test_a_wrong_type_or_a_gap_anywhere_is_refused(home, whole):
    assert_refused(home, [*(json.dumps(it).encode() for it in variants(json.loads(whole))), b"[" * 100_000])


def test_one_from_a_newer_release_is_refused(home, whole):
    newer = json.dumps({"format": ledger.FORMAT + 1, "anything": "else"}).encode()
    assert_refused(home, [newer], "from a newer release.*Nothing was changed. Upgrade")


@pytest.mark.parametrize("replace", [Path.mkdir, lambda path: path.symlink_to("nowhere")])
def test_something_else_in_its_place_is_refused(home, whole, replace):
    (home / LEDGER).unlink()
    replace(home / LEDGER)
    with pytest.raises(MigrationError, match=r"ledger\.json cannot be read"):
        home.run(state="absent")


def test_reformatting_does_it_no_harm(home, whole):
    home.write(LEDGER, json.dumps(json.loads(whole), indent=2, sort_keys=True))
    home.roll_back()
    assert home.names(".gemini/config") == ["mcp_config.json"]


def unpack(files, home):
    for name, (mode, content) in files.items():
        mode = int(mode, 8)
        if stat.S_ISLNK(mode):
            home.link(name, content)
        elif stat.S_ISDIR(mode):
            (home / name).mkdir(stat.S_IMODE(mode))
        else:
            home.write(name, content, stat.S_IMODE(mode))
    return home


@pytest.mark.parametrize("number", range(1, ledger.FORMAT + 1))
def test_a_home_that_was_migrated_in_any_format_is_opened_whole_and_rolled_back(tmp_path, number):
    """A sample is a home before and after a migration. It is never regenerated: a new format gets a new one."""
    sample = json.loads(Path(__file__).with_name(f"format-{number}.json").read_text())
    home = unpack(sample["after"], Home(tmp_path / "after"))
    opened = ledger.load(Paths(str(home.path)))
    assert len(opened.records) == len(home.json(LEDGER)["artifacts"])
    assert {key.kind for key in opened.records} == {"node", "entry", "member", "line"}
    assert home.roll_back()["findings"] == []
    assert home.snapshot() == unpack(sample["before"], Home(tmp_path / "before")).snapshot()


def test_the_newest_sample_has_every_field_and_is_written_back_as_it_was_read(tmp_path):
    sample = json.loads(Path(__file__).with_name(f"format-{ledger.FORMAT}.json").read_text())
    home = unpack(sample["after"], Home(tmp_path))
    opened = ledger.load(Paths(str(home.path)))
    assert [it.name for it in dataclasses.fields(opened) if not getattr(opened, it.name)] == ["removed"]
    for rows in (opened.records.values(), opened.claims(), opened.pages):
        assert all(map(any, zip(*rows)))
    assert json.loads(ledger.encode(opened, str(home.path))) == home.json(LEDGER)
