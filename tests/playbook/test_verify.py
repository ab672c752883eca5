"""verify.yml, on one machine and on a fleet."""

from tests.support.ansible import run_playbook
from tests.support.fake_agy import ACCOUNT, FakeAgy
from tests.support.home import CONFIG
from tests.support.sample import SECRET, furnish


def test_a_healthy_machine_passes_and_check_mode_sends_no_prompt(home, tmp_path):
    furnish(home)
    home.run(include_repos=True)
    agy = FakeAgy(home / "bin/agy", tmp_path)
    before = home.snapshot()
    run = run_playbook(home, "--check", "-vv", playbook="verify.yml", agy_path=agy.path, smoke=True)
    assert (run.changed, home.snapshot()) == (0, before)
    assert f"{home.path}: healthy" in run.report
    assert "Keep the Claude folder" in run.report
    assert "agy: 1.5.18" in run.report
    assert SECRET not in run.output
    assert not any("-p" in call["arguments"] for call in agy.calls)


def test_a_fleet_is_reported_once_and_each_bad_host_fails(fleet):
    modes = {"good": [], "bad-rule": [], "deaf": ["loads_nothing"], "no-agy": None, "untouched": []}
    for name, mode in modes.items():
        home = fleet.add(name)
        home.write(".claude.json", {})
        home.write(".claude/CLAUDE.md", "Answer briefly.\n")
        if name != "untouched":
            home.run(only="memory")
        if mode is not None:
            FakeAgy(home / home.arguments["agy_path"], fleet.folder, *mode)
    fleet.hosts["bad-rule"].write(f"{CONFIG}/rules/mine.md", "---\ndescription: No trigger\n---\n")
    run = fleet.run(playbook="verify.yml", code=2, smoke=True, run_agy=False)
    assert fleet.statuses == {
        "good": "healthy",
        "bad-rule": "unhealthy",
        "deaf": "unhealthy",
        "no-agy": "failed",
        "untouched": "nothing",
    }
    assert {name for name, counts in run.recap.items() if counts["failed"]} == {"bad-rule", "deaf", "no-agy"}
    assert run.output.count("Antigravity health check") == 1
    assert "Ready to delete the source folder: 1 of 5 users" in run.report
    report = fleet.report
    users = {host["name"]: host["users"][0] for host in report["hosts"]}
    assert {it["reason"]: it["hosts"] for it in report["attention"]} == {
        "agy_rejects": ["bad-rule"],
        "smoke_not_loaded": ["deaf"],
    }
    assert users["good"]["doctor"]["smoke"]["loads_git_excluded_rules"] is True
    assert "There is no agy program" in users["no-agy"]["error"]
    page = (fleet.folder / "report/report.html").read_text()
    assert "it can be deleted" in page
    assert ACCOUNT not in page + run.output
