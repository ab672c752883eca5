"""migrate.yml with no inventory."""

import re
import shutil

import pytest

from tests.support.ansible import CHECKOUT, copy_checkout, run, run_playbook
from tests.support.home import MCP
from tests.support.sample import SECRET, furnish


def diff_of(run):
    return re.findall(r"^[-+@].*", run.output, re.MULTILINE)


def test_both_modes_show_the_same_dry_run_and_leave_the_same_home(home):
    furnish(home)
    before = home.snapshot()
    dry, dry_in_one = (run_playbook(home, "-CD", "-e", f"agy_migrate_one_pass={it}") for it in ("false", "true"))
    assert home.snapshot() == before
    assert dry.changed == dry_in_one.changed == 1
    assert diff_of(dry) == diff_of(dry_in_one) != []
    assert "To enable: -e agy_migrate_include_repos=true" in dry.report
    assert len(dry.report.splitlines()) < 55
    assert "[WARNING]" not in dry.output
    assert "[DEPRECATION" not in dry.output

    applied = run_playbook(home, "-vvv", "--diff", include_repos=True)
    assert applied.changed == 11, "each resource is a task of its own"
    assert SECRET not in applied.output
    assert "skill triage" in applied.report
    assert "agy --project " in applied.report
    # The state folder's backups and ledger depend on the order of the writes.
    stepwise = {path: it for path, it in home.snapshot().items() if ".agy-migrate" not in path}
    assert run_playbook(home, include_repos=True).changed == 0

    assert "rolled back" in run_playbook(home, state="absent").report
    assert home.snapshot() == before

    assert run_playbook(home, include_repos=True, one_pass=True).changed == 1
    assert {path: it for path, it in home.snapshot().items() if ".agy-migrate" not in path} == stepwise


def test_a_clone_of_any_name_works_from_any_folder_with_values_given_as_strings(home, tmp_path):
    shop = furnish(home)
    clone = copy_checkout(tmp_path / "my clone")
    strings = (
        "agy_migrate_include_repos=false agy_migrate_only=mcp,settings agy_migrate_one_pass=yes "
        "agy_migrate_include_repo=true agy_migrate_roots=~/scr,~/src"
    )
    run = run_playbook(home, "-e", strings, playbook=clone / "migrate.yml", cwd=tmp_path)
    assert re.findall(r"^  (\w+) +changed", run.report, re.MULTILINE) == ["permissions", "mcp", "trust"]
    assert not (shop / ".agents").exists()
    assert "agy_migrate_include_repo has no effect. Did you mean agy_migrate_include_repos?" in run.report
    assert f"root {home.path}/scr: roots names it, and there is no such folder" in " ".join(run.report.split())


def test_a_home_without_claude_code_has_nothing_to_migrate(home, tmp_path):
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()
    env = {"ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / "collections")}
    run = run_playbook(home, playbook="devfleet.antigravity.migrate", cwd=tmp_path, env=env)
    assert "nothing to migrate" in run.report
    assert home.snapshot() == {}


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (None, ["--limit", "ana"], "does not exist"),
        ("", [], "is empty or does not parse"),
        ("localhost ansible_connection=local\n[all:vars\nagy_migrate_only=trust\n", [], "does not parse"),
    ],
)
def test_a_bad_inventory_never_migrates_the_controller(home, tmp_path, content, arguments, message):
    home.state(mcpServers={"wiki": {"command": "wiki"}})
    (tmp_path / "ansible.cfg").write_text("[defaults]\n")
    if content is not None:
        (tmp_path / "fleet.ini").write_text(content)
    run = run_playbook(home, "-i", "fleet.ini", *arguments, playbook=CHECKOUT / "migrate.yml", cwd=tmp_path, code=None)
    assert run.code != 0
    assert message in " ".join(run.output.split())
    assert not (home / MCP).exists()


def test_the_tags_are_listed(home):
    assert "agy_migrate_settings" in run_playbook(home, "--list-tags").output


def test_a_first_dry_run_ends_with_one_command_for_all_that_is_safe(home, tmp_path):
    shop = furnish(home)
    report = run_playbook(home, "--check").report
    command = report.partition("To migrate all that is safe to migrate:\n")[2].partition("\n")[0]
    assert command.endswith(" -e agy_migrate_include_repos=true -e agy_migrate_apply_permissions=true")
    assert "That leaves out what needs bridge_remote_mcp (1)" in report

    run(["/bin/sh", "-c", command], tmp_path / "controller")
    assert (shop / "AGENTS.md").is_symlink()
    assert "command(git diff)" in home.allowed()
    assert "tracker" not in home.text(MCP)

    home.roll_back()
    assert "include_repos=true -e" not in run_playbook(home, "--check", include_repos=False).report


@pytest.mark.parametrize("playbook", ["migrate.yml", "verify.yml"])
def test_no_line_of_verbose_output_is_longer_than_a_screen(home, playbook):
    furnish(home)
    home.run()
    output = run_playbook(home, "-v", playbook=playbook, include_repos=True, one_pass=True).output
    assert max(map(len, output.splitlines())) < 80 * 24
