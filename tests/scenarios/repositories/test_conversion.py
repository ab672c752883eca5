"""Converting a checkout once, for a commit."""

import json
import os
import subprocess

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.launcher import expand
from tests.support.home import Home, git, markdown, snapshot
from tests.support.sample import SECRET
from tests.support.team import Team, commit, convert, ignored, status, work_tree

MANIFEST = ".agents/converted.json"
SERVERS = ".agents/mcp_config.json"
RELEASE = ".agents/skills/release/SKILL.md"
COMMAND = ".claude/commands/release.md"


def changes(result):
    return {it["path"]: it["action"] for it in result["changes"] if it["path"] != MANIFEST}


def servers(checkout):
    return json.loads((checkout / SERVERS).read_text())["mcpServers"]


@pytest.fixture
def converted(team, tmp_path):
    """A fresh clone, after a colleague has committed the conversion."""
    convert(team.colleague)
    team.push()
    return Home(team.clone(tmp_path / "ci"))


def test_everything_tracked_is_converted_and_absent_takes_it_out(team):
    before = snapshot(team.colleague)
    result = convert(team.colleague)

    written = {line[3:] for line in status(team.colleague).splitlines()}
    assert written == {*changes(result), MANIFEST}
    assert written >= {"AGENTS.md", "api/AGENTS.md", RELEASE, SERVERS, ".agents/agents/reviewer.md"}
    assert written >= {".agents/rules/instructions-import-style.md", ".agents/rules/instructions-rules-sql.md"}
    assert (team.colleague / ".agents/skills/flaky/notes.txt").read_text() == "Run it twice.\n"
    assert servers(team.colleague) == {"docs": {"command": "npx", "args": ["docs-mcp"]}}
    assert result.finding("permission rules")["detail"].startswith("It is not converted, and stays in .claude/settings")

    convert(team.colleague, state="absent")
    assert snapshot(team.colleague) == before


def test_the_output_is_the_same_on_any_machine(team, tmp_path, monkeypatch):
    first = team.clone(tmp_path / "one/shop")
    convert(first)

    machine = Home(tmp_path / "other {home}")
    machine.write(".claude/CLAUDE.md", SECRET)
    machine.write("CLAUDE.md", SECRET)
    machine.write(".mcp.json", {"mcpServers": {"mine": {"command": SECRET}}})
    machine.write("bin/agy", "#!/bin/sh\necho 1.1.0\n", 0o755)
    second = team.clone(machine / "work dir/[x]")
    for name in ("CLAUDE.local.md", ".claude/commands/mine.md", ".claude/skills/flaky/mine.txt", "web/CLAUDE.md"):
        machine.write(second / name, SECRET)
    machine.write(second / ".claude/skills/mine/README.md", SECRET)
    machine.write(second / ".claude/settings.local.json", {"skillOverrides": {"release": "off"}})
    monkeypatch.setenv("HOME", str(machine.path))
    monkeypatch.setenv("PATH", f"{machine / 'bin'}:{os.environ['PATH']}")
    before, umask = work_tree(second), os.umask(0o077)
    try:
        convert(second)
    finally:
        os.umask(umask)

    def files(tree):
        return {name: it for name, it in tree.items() if it[1] is not None and (".agents" in name or "AGENTS" in name)}

    assert files(work_tree(second)) == files(work_tree(first))
    assert {name: it for name, it in work_tree(second).items() if name in before} == before
    assert str(tmp_path) not in str(files(work_tree(first))) and "agy-repository" not in str(files(work_tree(first)))


def test_another_clone_updates_removes_and_keeps(converted):
    assert convert(converted.path)["msg"].startswith("up to date")
    converted.write(COMMAND, "Another way.\n")
    git(converted.path, "rm", "-qr", ".claude/skills/flaky", "api/CLAUDE.md", ".claude/rules/sql.md")
    converted.write(".mcp.json", {"mcpServers": {"new": {"command": "new"}}})
    converted.merge(SERVERS, mcpServers={"theirs": {"command": "theirs"}})
    converted.write(".claude/agents/reviewer.md", markdown(name="reviewer", description="Reviews harder"))
    for name in (".agents/agents/reviewer.md", ".agents/rules/instructions-rules-sql.md"):
        converted.write(name, "Edited.\n")

    result = convert(converted.path)

    assert changes(result) == {
        **dict.fromkeys([RELEASE, SERVERS, ".agents/skills.json"], "update"),
        **dict.fromkeys(["api/AGENTS.md", ".agents/rules/instructions-api-claude.md"], "remove"),
        **dict.fromkeys([".agents/skills/flaky/SKILL.md", ".agents/skills/flaky/notes.txt"], "remove"),
    }
    assert (result.reason("reviewer"), result.reason("instructions-rules-sql.md")) == ("edited", "kept_edited")
    assert list(servers(converted.path)) == ["theirs", "new"]

    convert(converted.path, state="absent")
    left = [name for name, (_, it) in snapshot(converted / ".agents").items() if it is not None]
    assert sorted(left) == ["agents/reviewer.md", "mcp_config.json", "rules/instructions-rules-sql.md"]
    assert list(servers(converted.path)) == ["theirs"]


@pytest.mark.parametrize("setting", ["core.autocrlf=true", "core.symlinks=false"])
def test_a_clone_as_windows_checks_it_out_is_up_to_date(team, tmp_path, setting):
    (team.colleague / ".claude/rules/style.md").symlink_to("../../docs/style.md")
    team.push()
    convert(team.colleague)
    team.push()
    git(tmp_path, "clone", "-q", "-c", setting, team.remote, "windows")
    result = convert(tmp_path / "windows")
    assert (result["changed"], [it for it in result["findings"] if it["outcome"] == "conflict"]) == (False, [])


def test_the_teams_own_files_stay_theirs(team):
    (team.colleague / "AGENTS.md").symlink_to("CLAUDE.md")
    own = '{\n  // Ours.\n  "mcpServers": {"wiki": {"command": "wiki"}}\n}\n'
    team.push({SERVERS: own, ".agents/skills/release/notes.md": "Ours.\n", ".agents/agents/reviewer.md": "Ours.\n"})
    result = convert(team.colleague)
    assert [result.reason(name) for name in ("CLAUDE.md", "release", "reviewer")] == [
        "already_there",
        "exists",
        "exists",
    ]
    convert(team.colleague, state="absent")
    assert status(team.colleague) == ""


def test_reformatted_json_is_up_to_date_and_an_empty_manifest_is_refused(converted):
    for name in (MANIFEST, SERVERS, ".agents/skills.json"):
        converted.write(name, "\ufeff" + json.dumps(converted.json(name), sort_keys=True, indent="\t"))
    assert not convert(converted.path)["changed"]
    converted.write(MANIFEST, "")
    refused(converted.path, "is damaged")


def test_a_broken_source_takes_nothing_away(converted):
    converted.write(".mcp.json", "{")
    result = convert(converted.path)
    assert (result.reason(".mcp.json"), result["changed"]) == ("unreadable", False)


def test_a_subfolder_with_its_own_setup_gets_its_own_output(team):
    team.push({"web/.claude/commands/build.md": "Build.\n", "web/.mcp.json": {"mcpServers": {"ui": {"command": "ui"}}}})
    assert "web/.agents/skills/build/SKILL.md" in changes(convert(team.colleague))
    assert (list(servers(team.colleague)), list(servers(team.colleague / "web"))) == (["docs"], ["ui"])


def test_what_git_does_not_track_is_not_read(team, tmp_path):
    files = Home(team.colleague)
    files.link(".claude/commands/outside.md", Home(tmp_path).write("outside.md", SECRET))
    files.link(".claude/commands/untracked.md", "../../mine.md")
    files.link(".claude/commands/tracked.md", "../../docs/style.md")
    git(team.colleague, "-c", "protocol.file.allow=always", "submodule", "add", "-q", team.remote, ".claude/skills/sub")
    team.push({"CLAUDE.md": "See @mine.md\n", "CLAUDE.local.md": SECRET, ".gitignore": "mine.md\n"})
    files.write("mine.md", SECRET)

    result = convert(team.colleague)

    assert SECRET not in str(snapshot(files / ".agents")) and "plainly" in files.text(".agents/skills/tracked/SKILL.md")
    assert [result.reason(name) for name in ("outside", "untracked", "mine.md", "CLAUDE.local.md")] == [
        *("source_outside_project", "unreadable", "import_not_tracked", "personal_file")
    ]
    assert result.reason(".claude/skills/sub") == "in_submodule"


@pytest.mark.parametrize(
    ("server", "reason"),
    [
        ({"command": "a", "env": {"API_KEY": SECRET}}, "not_portable"),
        ({"command": "a", "env": {"API_KEY": f"${{API_KEY:-{SECRET}}}"}}, "not_portable"),
        ({"command": "a", "env": {"PASSWORD": f"pa$s{SECRET}"}}, "not_portable"),
        ({"command": "a", "args": ["--token", SECRET]}, "not_portable"),
        ({"command": "a", "args": ["postgres://${NAME}:${PASSWORD}@db/shop"]}, "starts_for_everyone"),
        ({"command": "a", "args": [f"postgres://app:{SECRET}@db/shop"]}, "not_portable"),
        ({"command": "a", "args": [f"postgres://app:{SECRET}@${{HOST}}/shop"]}, "not_portable"),
        ({"url": "https://a.test", "headers": {"Authorization": f"Bearer {SECRET}"}}, "not_portable"),
        ({"url": f"https://a.test/mcp?key={SECRET}"}, "not_portable"),
        ({"command": "/Users/ana/bin/a"}, "not_portable"),
        ({"command": "a", "args": ["--root=/home/ana/shop"]}, "not_portable"),
        ({"command": "a", "args": ["C:\\Users\\ana"]}, "not_portable"),
        ({"url": "https://a.test", "headers": {"Authorization": "Bearer ${TOKEN}"}}, "needs_bridge"),
        ({"command": "/bin/bash", "args": ["./tools/serve.sh"]}, "starts_for_everyone"),
        ({"command": "a", "args": ["${HOME}/data", "https://a.test/x"], "env": {"KEY": "${K}"}}, "starts_for_everyone"),
        ({"command": "npx", "args": ["-y", "@scope/server@1.2.3"], "env": {"LOG": "debug"}}, "starts_for_everyone"),
        ({"url": "https://mcp.a.test/v1/mcp"}, "starts_for_everyone"),
    ],
    ids=str,
)
def test_a_server_moves_only_if_it_is_portable(tmp_path, server, reason):
    team = Team(tmp_path, {".mcp.json": {"mcpServers": {"it": server}}})
    result = convert(team.colleague)
    assert (result.reason("it"), result["changed"]) == (reason, reason == "starts_for_everyone")
    assert SECRET not in str([result, snapshot(team.colleague / ".agents")])


def test_a_server_that_the_team_rejects_stays_out(team):
    team.push({".claude/settings.json": {"disabledMcpjsonServers": ["docs"]}})
    assert convert(team.colleague).reason("docs") == "not_approved"


@pytest.mark.parametrize("variables", [{}, {"A": ""}, {"A": "it's $(x) * ", "B": '"b"\n'}], ids=str)
def test_a_shell_expands_variables_as_the_launcher_does(tmp_path, variables):
    texts = ["${A}", "a ${A:-it's $(no)} `b`", "$B${B:-}'", "", "*"]
    script = '#!/bin/sh\nprintf "%s\\0" "$@" "$A" "$COPY" "$CLAUDE_PROJECT_DIR"\n'
    server = {"command": "./show.sh", "args": texts, "env": {"A": "own", "COPY": "${A:-none}"}}
    team = Team(tmp_path, {".mcp.json": {"mcpServers": {"it": server}}, "show.sh": script})
    (team.colleague / "show.sh").chmod(0o755)
    convert(team.colleague)

    entry, environment = servers(team.colleague)["it"], {"PATH": os.environ["PATH"], **variables}
    shown = subprocess.check_output([entry["command"], *entry["args"]], cwd=team.colleague, env=environment, text=True)
    expected = [expand(text, variables) for text in (*texts, "own", "${A:-none}")]
    assert shown.split("\0")[:-1] == [*expected, str(team.colleague)]


def test_a_laptop_adds_nothing_twice_and_takes_nothing_away(home, team, shop):
    home.apply(include_repos=True)
    convert(team.colleague)
    team.push()
    git(shop, "pull", "-q")

    result = home.apply(include_repos=True)

    assert [it for it in result["findings"] if it["outcome"] == "conflict"] == []
    assert (result["withdrawn_count"], status(shop)) == (0, "")
    assert ignored(shop) == [
        *(".agents/.npmignore", ".agents/plugins/personal/mcp_config.json", ".agents/plugins/personal/plugin.json"),
        ".agents/rules/memory-staging.md",
    ]
    assert not convert(shop)["changed"]
    home.roll_back()
    assert (status(shop), ignored(shop)) == ("", [])


def test_without_include_repos_only_what_the_team_lacks_is_held(home, team, shop):
    convert(team.colleague)
    team.push({".claude/commands/later.md": "Not converted yet.\n"})
    git(shop, "pull", "-q")
    before = snapshot(shop)
    held = [it["name"] for it in home.apply()["findings"] if it["reason"] == "needs_include_repos"]
    assert (sorted(held), snapshot(shop)) == (["db", "later"], before)


def test_a_laptop_does_not_double_a_stale_conversion_that_has_other_files(home, team, shop):
    convert(team.colleague)
    team.push({"docs/style.md": "A long rule.\n\n" * 2000})
    git(shop, "pull", "-q")
    assert home.apply(include_repos=True).reason("import/style.md") == "teams_version"
    assert [name for name in ignored(shop) if "style" in name] == []


def test_claude_codes_tool_names_are_explained_once(home, team, shop):
    team.push(
        {
            COMMAND: "Plan it with TodoWrite. Run /kit:go.\n",
            ".claude/settings.json": {"enabledPlugins": {"kit@mk": True}},
        }
    )
    result = convert(team.colleague)
    assert result.reason("release") == "names_explained"
    assert [it["reason"] for it in result["findings"] if it["resource"] == "plugins"] == ["stays_in_settings"]
    team.push()
    git(shop, "pull", "-q")
    home.apply(include_repos=True)
    assert [it.parent for it in home.path.rglob("rules/*.md") if "TodoWrite" in it.read_text()] == [
        shop / ".agents/rules"
    ]


def test_converted_rules_count_once_against_the_budget(home, team, shop):
    team.push({"CLAUDE.md": "One.\n" * 4000, "docs/style.md": None, ".claude/CLAUDE.md": "Two.\n" * 6000})
    convert(team.colleague)
    team.push()
    git(shop, "pull", "-q")
    for result in (convert(shop), home.apply(include_repos=True)):
        assert {"rules_over_budget", "not_loaded_whole"}.isdisjoint(it["reason"] for it in result["findings"])


def refused(checkout, message):
    before = snapshot(checkout)
    with pytest.raises(MigrationError, match=message):
        convert(checkout)
    assert snapshot(checkout) == before


def test_a_checkout_with_a_laptops_files_is_refused(home, shop):
    home.apply(include_repos=True)
    refused(shop, r"git ignores .* in \.git/info/exclude.*fresh clone")


def test_output_that_git_would_ignore_is_refused(team):
    team.push({".gitignore": ".agents/\n"})
    refused(team.colleague, r"\.agents/ in \.gitignore")


def test_a_sparse_checkout_and_a_subfolder_are_refused(converted):
    refused(converted / "api", "not the top folder")
    git(converted.path, "sparse-checkout", "set", "docs")
    refused(converted.path, "sparse checkout")


def test_a_source_with_a_merge_conflict_is_refused(team, converted):
    team.push({COMMAND: "Theirs.\n"})
    commit(converted.path, converted.write(COMMAND, "Mine.\n"))
    with pytest.raises(subprocess.CalledProcessError):
        git(converted.path, "pull", "--no-rebase")
    refused(converted.path, "merge conflict")


@pytest.mark.parametrize("path", ["../.agents/x", ".git/.agents/x", "/tmp/.agents/x", "package.json", 5])
def test_a_manifest_that_names_another_place_is_refused(converted, path):
    converted.merge(MANIFEST, outputs=[{**converted.json(MANIFEST)["outputs"][0], "path": path}])
    refused(converted.path, "is damaged")


def test_no_link_leads_a_write_or_a_removal_out_of_the_checkout(converted, tmp_path):
    (converted / ".agents/skills").rename(tmp_path / "outside")
    converted.link(".agents/skills", tmp_path / "outside")
    before = snapshot(tmp_path / "outside")
    converted.write(COMMAND, "Another way.\n")
    assert convert(converted.path).reason("release") == "target_outside_project"
    convert(converted.path, state="absent")
    assert snapshot(tmp_path / "outside") == before


def test_a_write_that_fails_leaves_the_checkout_as_it_was(team, monkeypatch):
    def full(source, target, real=os.replace):
        if str(target).endswith(MANIFEST):
            raise OSError(28, "No space left on device")
        real(source, target)

    monkeypatch.setattr(os, "replace", full)
    refused(team.colleague, "no space left on device. Nothing was changed")
