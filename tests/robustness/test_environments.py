"""Homes, names and disks that are not the developer's."""

import json
import os
import subprocess
import sys
import unicodedata

import pytest
import yaml

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.faults.disk import home_in_memory
from tests.faults.test_permissions import run as run_unprivileged
from tests.robustness import files
from tests.support import ansible
from tests.support.home import CONFIG, MCP, SETTINGS, Home, git, markdown
from tests.support.sample import furnish

AWKWARD = "a b'c\"$(touch pwned)`x`$HOME,*?[d]{e}\\#!é\n---\n{{ 6 * 7 }}\x1b[31m"
TEMPLATE = "{{ 1111 * 3 }}{% endif %}$(id)\x1b[31m"
needs_any_bytes_in_names = pytest.mark.skipif(sys.platform == "darwin", reason="macOS takes only UTF-8 file names")


def outcomes(result):
    return sorted((it["resource"], it["kind"], it["reason"]) for it in result["findings"])


def test_an_awkward_home_migrates_as_a_plain_one(home, tmp_path):
    awkward = Home(tmp_path / AWKWARD)
    furnish(home)
    furnish(awkward)
    before = awkward.snapshot()
    assert outcomes(awkward.apply(include_repos=True)) == outcomes(home.run(check=True, include_repos=True))

    (hook,) = awkward.json(f"{CONFIG}/hooks.json")["agy-migrate-PreToolUse"]["PreToolUse"][0]["hooks"]
    arguments = {"CommandLine": "git push origin --force", "Cwd": str(tmp_path)}
    call = json.dumps({"toolCall": {"name": "run_command", "args": arguments}})
    done = subprocess.run(["sh", "-c", hook["command"]], input=call, cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(done.stdout)["decision"] == "deny"
    assert not (tmp_path / "pwned").exists()
    awkward.roll_back()
    assert awkward.snapshot() == before


@pytest.mark.parametrize("include_repos", [True, False])
def test_awkward_names_stay_text_in_frontmatter_and_out_of_git(home, include_repos):
    app = home.project("app")
    inner = home.project(app / AWKWARD, is_repository=False)
    home.note(inner, AWKWARD, "Private.")
    home.write(f".claude/agents/{AWKWARD}.md", markdown(name="a", description=json.dumps(AWKWARD.replace("---", ""))))
    home.write(f".claude/commands/{AWKWARD}.md", "")
    result = home.apply(include_repos=include_repos)
    targets = [it["target"] for it in result["findings"] if it["target"].endswith(".md")]
    headers = [yaml.safe_load(home.text(path).split("---")[1]) for path in targets]
    assert sum("Private." in home.rule(path) for path in targets) == 1
    assert AWKWARD.replace("---", "") in [it["description"] for it in headers]
    assert len(headers) == 3
    assert git(app, "status", "--porcelain") == ""


def test_a_home_behind_a_link_is_the_same_home(home, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(home.path)
    git(home.write("app/CLAUDE.md", "Text.").parent, "init", "-q")
    home.state(projects={str(link / "app"): {"hasTrustDialogAccepted": True}})
    home.note(link / "app", "staging", "Staging.")
    assert home.apply(home=str(link), include_repos=True).reason("staging") == "migrated"
    assert home.names("app/.agents/rules") == ["memory-staging.md"]
    assert not home.run(include_repos=True)["changed"]


@needs_any_bytes_in_names
def test_no_two_targets_are_one_file_on_a_mac(home):
    names = ["Deploy", "deploy", "DEPLOY", "caf\u00e9", "cafe\u0301", "\uac00", "\u1100\u1161"]
    for name in names:
        text = markdown("Use $ARGUMENTS.", name=name, description="d")
        prompts = {f"skills/{name}/SKILL.md": text, f"commands/x{name}.md": text, f"agents/{name}.md": text}
        for path in (*prompts, f"rules/{name}.md"):
            home.write(f".claude/{path}", text)
        home.note(home.path, name, text)
        home.plugin(f"{name}@shelf", prompts)
    home.write(".claude/skills/deploy/skill.md", "What a Mac opens as SKILL.md.")
    result = home.apply(skip="permissions")
    assert sum(it["outcome"] in ("migrated", "adapted") for it in result["findings"]) == 9 * len(names)
    paths = [unicodedata.normalize("NFD", change["path"]).casefold() for change in result["changes"]]
    assert len(set(paths)) == len(paths)


@pytest.mark.parametrize("obstacle", ["fifo", "loop", "folder"])
def test_what_stands_in_place_of_a_file_is_named(home, obstacle):
    files.fill(home)
    for path, text in files.every_file(home).items():
        place = home / path
        place.unlink(missing_ok=True)
        {"fifo": os.mkfifo, "loop": lambda it: it.symlink_to(it.name), "folder": os.mkdir}[obstacle](place)
        try:
            findings = home.run(check=True, **files.EVERYTHING)["findings"]
            said = str([it for it in findings if it["outcome"] in ("invalid", "conflict")])
        except MigrationError as error:
            said = str(error)
        # A folder among Markdown files is a subfolder, and a mention of what is no file is only text.
        is_harmless = path == ".claude/style.md" or (obstacle == "folder" and path.endswith(".md"))
        assert is_harmless or place.name in said, path
        (os.rmdir if obstacle == "folder" else os.unlink)(place)
        home.write(path, text)
        (home / files.OLD_MANIFEST).unlink(missing_ok=True)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "folder",
    [
        *(f".claude/{name}" for name in ("skills", "skills/triage", "commands", "agents", "rules", "projects")),
        *(".claude/plugins", files.MARKETPLACE, files.PLUGIN, f"{files.PLUGIN}/more", ".config", "notes"),
        *("app", "app/.claude", "app/.git"),
    ],
)
def test_an_unreadable_folder_withdraws_nothing(folder):
    with home_in_memory() as home:
        files.fill(home)
        home.run(**files.EVERYTHING)
        result = run_unprivileged(home, {folder: 0}, **files.EVERYTHING)
    assert [change for change in result["changes"] if change["action"] == "remove"] == []
    assert any(it["outcome"] in ("invalid", "conflict") for it in result["findings"])


def test_without_git_a_note_that_may_be_tracked_stays_out_of_the_repository(home, monkeypatch):
    app = home.project("app")
    home.write(app / ".agents/rules/team.md", "Ours.")
    git(app, "add", "-A")
    git(app, "update-index", "--index-version=4")
    home.note(app, "staging", "Private.")
    home.write(".claude/commands/sync.md", "Sync.")
    monkeypatch.setenv("PATH", str(home / "no-programs"))
    result = home.apply(include_repos=True)
    assert result.reason("staging") == "scoped_by_glob"
    assert home.names(app / ".agents/rules") == ["team.md"]
    assert result.reason("sync") == "migrated"


@needs_any_bytes_in_names
def test_names_stay_text_through_the_playbook_in_a_c_locale(home):
    app = home.project(f"Zürich {TEMPLATE}")
    home.state(mcpServers={TEMPLATE: {"command": "wiki"}, "\ud800": {"command": "x"}})
    home.settings(**{TEMPLATE: 1}, permissions={"allow": [f"Read(//{TEMPLATE})"], "deny": [f"Read({TEMPLATE})"]})
    home.write(".claude/commands/caf\udce9.md", "Latin-1 in its name.")
    home.write(".claude/agents/caf\udce9.md", "No frontmatter.")
    home.write(app / "caf\udce9/CLAUDE.md", "Nested.")
    home.note(app, TEMPLATE, "Private.")
    # Ansible itself needs UTF-8, so only the host's Python gets the C locale.
    python = home.write("../python", f'#!/bin/sh\nLC_ALL=C exec "{sys.executable}" "$@"\n', 0o755)
    report = home.path.parent / "report"
    arguments = ("--diff", "-v", "-e", f"ansible_python_interpreter={python}")
    run = ansible.run_playbook(home, *arguments, include_repos=True, report_dir=report)

    assert list(home.json(MCP)["mcpServers"]) == [TEMPLATE, "\ud800"]
    assert home.json(SETTINGS)["trustedWorkspaces"] == [str(app)]
    assert os.readlink(app / "caf\udce9/AGENTS.md") == "CLAUDE.md"
    assert r"caf\udce9" in run.output
    assert "\x1b" not in run.output
    for text in (run.output, (report / "report.json").read_text(), (report / "report.html").read_text()):
        assert "{{ 1111 * 3 }}" in text
        assert "3333{" not in text
