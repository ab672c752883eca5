"""What a skill, command or agent refers to is still there for it under agy."""

import re
import subprocess
import sys

import pytest

from tests.support.home import CONFIG, git, markdown


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Follow @~/notes.md today.", "Read each such file first."),
        ("Follow @docs/style.md today.", "Read each such file first."),
        ("Log to ${CLAUDE_SESSION_ID}.log.", "the ID of this conversation"),
    ],
)
def test_what_claude_code_fills_in_is_explained(home, text, note):
    home.write(".claude/commands/a.md", f"{text}\n")
    home.write(".claude/skills/b/SKILL.md", markdown(f"{text}\n", name="b", description="B"))
    assert home.apply().reason("a") == "placeholders_explained"
    for name in "ab":
        assert note in home.text(f"{CONFIG}/skills/{name}/SKILL.md").removesuffix(f"\n\n{text}\n")


def test_an_address_a_package_or_code_is_no_file_mention(home):
    home.write(".claude/commands/a.md", "Mail me@a.md, install @types/node, and keep `@./x.md`.\n")
    assert home.apply().reason("a") == "migrated"


BODY = "Read ../common/x.md. Not ../missing.md.\n"
NEEDS_REPAIR = markdown(BODY, description="A")


@pytest.mark.parametrize("place", ["user", "project", "plugin", "detached"])
def test_a_path_out_of_a_copied_skill_still_resolves(home, place):
    files = {"skills/a/SKILL.md": NEEDS_REPAIR, "skills/common/x.md": "Shared.\n"}
    top = home.project("app") if place == "project" else home.path
    if place == "plugin":
        home.plugin("kit@mk", files)
    for name, text in files.items() if place != "plugin" else ():
        home.write(top / ".claude" / name, text)
    home.apply(include_repos=True, state="detached" if place == "detached" else "present")
    if place == "detached":
        (home / ".claude").rename(home / "gone")
    folder = {"project": top / ".agents", "plugin": home / CONFIG / "plugins/kit"}.get(
        place, home / CONFIG
    ) / "skills/a"
    (path,) = re.findall(r"Read (\S+)\. Not \.\./missing\.md\.", (folder / "SKILL.md").read_text())
    assert (folder / path).read_text() == "Shared.\n"


@pytest.mark.parametrize("declared", ["./skills/web/lint", "./skills/web"])
def test_a_folder_that_groups_a_plugins_skills_is_no_finding(home, declared):
    manifest = {"name": "kit", "skills": [declared]}
    skill = markdown(name="lint", description="Lint")
    home.plugin("kit@mk", {".claude-plugin/plugin.json": manifest, "skills/web/lint/SKILL.md": skill})
    assert {it["name"]: it["outcome"] for it in home.apply(only="plugins")["findings"]} == {
        "kit@mk": "migrated",
        "kit:lint": "migrated",
    }


def test_an_agent_keeps_what_agy_has_and_each_loss_is_named(home, front):
    home.write(".claude/agents/a.md", markdown(name="a", description="A", tools="Read, Grep, WebFetch, Task, Task(b)"))
    finding = home.apply().finding("a")
    assert front(home / f"{CONFIG}/agents/a.md")["tools"] == ["read_file", "invoke_subagent"]
    assert finding["detail"].startswith("It goes without Grep, WebFetch, Task(…):")
    assert finding["notice"]


def test_an_agents_skills_move(home, front):
    home.write(".claude/skills/linked/SKILL.md", markdown(name="linked", description="L"))
    home.write(".claude/skills/copied/SKILL.md", NEEDS_REPAIR)
    home.plugin("kit@mk", {"skills/lint/SKILL.md": markdown(name="lint", description="Lint")})
    home.write(".claude/agents/a.md", markdown(name="a", description="A", skills="linked, copied, kit:lint, gone"))
    assert "the skills gone," in home.apply().finding("a")["detail"]
    agent = front(home / f"{CONFIG}/agents/a.md")
    assert [path.rpartition("/")[2] for path in agent["skills"]] == ["linked", "copied", "lint"]
    for path in agent["skills"]:
        assert (home / path / "SKILL.md").is_file()
        assert f"`{path}/SKILL.md`" in agent["body"]


def test_a_diff_shows_text_that_git_shares_and_the_runtime_as_one_line(home):
    app = home.project("app")
    home.write(app / ".claude/commands/shared.md", "Ship $ARGUMENTS.\n")
    git(app, "add", "-A")
    home.write(app / ".claude/commands/own.md", "My password is marmot.\n")
    home.settings(statusLine={"type": "command", "command": "date"})
    diff = {it["after_header"]: it for it in home.apply(include_repos=True)["diff"]}
    assert "Ship <arguments>." in diff[f"{app}/.agents/skills/shared/SKILL.md"]["after"]
    assert "marmot" not in str(diff)
    assert [it["after"].count("\n") for path, it in diff.items() if "/runtime" in path] == [1]
    home.write(app / ".claude/commands/shared.md", "Ship it.\n")
    (change,) = (it for it in home.apply()["diff"] if it["after_header"].endswith("SKILL.md"))
    assert ("Ship <arguments>." in change["before"], "Ship it." in change["after"]) == (True, True)


def test_a_plugins_server_starts_in_the_project(home):
    server = {"command": "sh", "args": ["-c", 'echo "$(pwd -P) $CLAUDE_PROJECT_DIR"']}
    home.plugin("kit@mk", {".mcp.json": {"artisan": server}})
    app = home.project("app")
    home.apply()
    entry = home.json(f"{CONFIG}/plugins/kit/mcp_config.json")["mcpServers"]["artisan"]
    # As agy does: it runs in the project, and starts the server in the plugin's folder.
    as_agy = "import subprocess, sys; subprocess.run(sys.argv[2:], cwd=sys.argv[1], check=True)"
    command = [sys.executable, "-c", as_agy, home / CONFIG / "plugins/kit", entry["command"], *entry["args"]]
    printed = subprocess.check_output(command, cwd=app, env={"PATH": "/usr/bin:/bin", **entry["env"]}, text=True)
    assert printed == f"{app} {app}\n"
