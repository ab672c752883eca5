"""The collection as users get it: installed elsewhere, and called by its full name."""

import json
import sys
import tarfile

import pytest

from tests.support.ansible import CHECKOUT, role_variables, run, run_playbook
from tests.support.home import MCP
from tests.support.sample import furnish


def test_the_tarball_holds_only_what_users_need(tarball):
    with tarfile.open(tarball) as archive:
        members = archive.getmembers()
    assert {member.name.split("/")[0] for member in members} == {
        *("MANIFEST.json", "FILES.json", "README.md", "LICENSE", "CHANGELOG.md"),
        *("changelogs", "docs", "meta", "playbooks", "plugins", "roles", "schedules", "schemas"),
    }
    assert not any(member.issym() or "__pycache__" in member.name for member in members)


@pytest.mark.third_party
@pytest.mark.parametrize("source", ["tarball", "git"])
@pytest.mark.parametrize("controller", ["oldest", "newest"])
def test_the_five_installed_playbooks_run(home, tmp_path, repository, tarball, controller, source):
    outside = {"cwd": tmp_path, "bin_dir": CHECKOUT / f".tools/ansible-{controller}/bin"}
    location = tarball if source == "tarball" else f"git+{repository.as_uri()}"
    run(["ansible-galaxy", "collection", "install", location], tmp_path / "controller", **outside)
    shop = furnish(home)
    before = home.snapshot()

    def play(*arguments, name="migrate", **options):
        # Each controller runs in both modes, once.
        options.update(include_repos=True, one_pass=source == "git", playbook=f"devfleet.antigravity.{name}")
        return run_playbook(home, *arguments, **outside, **options)

    assert play("--check").changed
    assert home.snapshot() == before
    applied = play()
    assert '"github"' in home.text(MCP)
    assert "DEPRECATION" not in applied.output
    report, kit = tmp_path / "report", tmp_path / "kit.pyz"
    assert "Healthy" in play(name="verify", report_dir=report).report
    (report / "report.html").unlink()
    play(name="report", report_dir=report)
    assert (report / "report.html").exists()
    play(state="absent")
    assert home.snapshot() == before

    play(name="repository", repository=shop)
    assert (shop / ".agents/skills/release/SKILL.md").exists()
    variables = json.dumps(role_variables(kit=str(kit)))
    run(["ansible-playbook", "devfleet.antigravity.kit", "-e", variables], tmp_path / "controller", **outside)
    assert "rollback" in run([sys.executable, kit, "--help"], tmp_path / "controller").output
