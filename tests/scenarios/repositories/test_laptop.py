"""What git and npm make of a repository that a laptop run has written in."""

import os
import shutil
import subprocess

import pytest

from tests.support import release
from tests.support.agy import decision
from tests.support.home import STATE, git, markdown, snapshot
from tests.support.sample import SECRET
from tests.support.team import Team, commit, ignored, packed, status, work_tree

SERVERS = ".agents/mcp_config.json"
NOTE = ".agents/rules/memory-staging.md"
RELEASE = ".agents/skills/release/SKILL.md"
UUID = "550e8400-e29b-41d4-a716-446655440000"
REMOTE = {"url": "https://a.test", "headers": {"Authorization": SECRET}}


def start(home, project, name="db", file=SERVERS):
    """Start a server as agy would."""
    server = home.json(project / file)["mcpServers"][name]
    command, environment = [server["command"], *server["args"]], {"PATH": os.environ["PATH"], **server["env"]}
    done = subprocess.run(command, cwd=server.get("cwd", project), env=environment, capture_output=True, text=True)
    return (done.stdout or done.stderr).split()


def with_secret(project):
    return [name for name, (_, it) in work_tree(project).items() if isinstance(it, bytes) and SECRET.encode() in it]


def problems(result):
    """Trust is given to a path, so it is rightly withdrawn from one that is gone."""
    found = (it for it in result["findings"] if it["resource"] != "trust")
    return [(it["name"], it["reason"]) for it in found if it["outcome"] == "conflict" or it["reason"] == "withdrawn"]


def test_git_status_stays_as_it_was_and_rollback_is_exact(home, shop):
    home.write(shop / "draft.txt", "Mine.\n")
    home.write(shop / ".agents/skills.json", {"entries": [{"path": "my-skills"}]})
    before, files = status(shop), home.snapshot()

    assert problems(home.apply(include_repos=True)) == []

    assert status(shop) == before == "?? .agents/skills.json\n?? draft.txt\n"
    assert {"AGENTS.md", RELEASE, NOTE, SERVERS, ".agents/skills/flaky/notes.txt"} <= set(ignored(shop))
    home.write(shop / ".agents/rules/mine.md", "A new file beside ours.\n")
    assert "mine.md" in status(shop)
    (shop / ".agents/rules/mine.md").unlink()
    home.roll_back()
    assert home.snapshot() == files


@pytest.mark.parametrize("how", ["--ff-only", "--no-rebase", "--rebase"])
def test_a_pull_brings_the_teams_files_and_ours_give_way(home, team, shop, how):
    home.apply(include_repos=True)
    if how != "--ff-only":
        commit(shop, home.write(shop / "work.txt", "Local.\n"))
    theirs = {"AGENTS.md": "The team's.\n", RELEASE: "The team's.\n", ".agents/agents/reviewer/agent.md": "Theirs.\n"}
    team.push(theirs)

    git(shop, "pull", "-q", how)
    result = home.apply()

    assert (problems(result), status(shop)) == ([], "")
    assert (result.reason("release"), result.reason("reviewer")) == ("teams_version", "teams_version")
    assert home.names(shop / ".agents/agents") == ["reviewer"]
    assert "/AGENTS.md" not in home.text(shop / ".git/info/exclude").split()
    home.roll_back()
    assert {name: home.text(shop / name) for name in theirs} == theirs
    assert (status(shop), ignored(shop)) == ("", [])


def test_a_stash_with_untracked_files_pops_after_another_run(home, shop):
    home.apply(include_repos=True)
    home.write(shop / "draft.txt", "Mine.\n")
    git(shop, "stash", "-u")
    assert not home.apply(include_repos=True)["changed"]
    git(shop, "stash", "pop")
    assert status(shop) == "?? draft.txt\n"


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_stash_with_ignored_files_pops_after_another_run(home, shop, state):
    home.write(shop / "CLAUDE.local.md", "Private.\n")
    home.run(include_repos=True)
    files = work_tree(shop).keys()
    git(shop, "stash", "-a")
    home.write(shop / ".claude/commands/new.md", "New.\n")
    result = home.apply(include_repos=True, state=state)
    assert result.reason("release" if state == "present" else "shop") == "stashed"

    git(shop, "stash", "pop")
    (shop / ".claude/commands/new.md").unlink()
    assert (work_tree(shop).keys(), status(shop)) == (files, "?? CLAUDE.local.md\n")
    assert problems(home.run(state=state)) == []
    assert (shop / RELEASE).exists() == (state == "present")


def test_a_stash_that_was_applied_or_dropped_holds_nothing_back(home, shop):
    home.run(include_repos=True)
    git(shop, "stash", "-a")
    git(shop, "stash", "apply")
    (shop / RELEASE).unlink()
    assert home.run().reason("release") != "stashed"
    git(shop, "stash", "-a")
    git(shop, "stash", "clear")
    home.run()
    assert (shop / RELEASE).exists()


def test_switching_branches_hands_the_files_back_and_forth(home, team, shop):
    git(team.colleague, "switch", "-qc", "agy")
    team.push({RELEASE: "The team's.\n", SERVERS: {"mcpServers": {"docs": {"command": "docs"}}}})
    git(shop, "fetch", "-q")
    home.apply(include_repos=True)
    ours = work_tree(shop)

    git(shop, "switch", "-q", "agy")
    result = home.apply()
    assert (problems(result), status(shop)) == ([], "")
    assert (result.reason("docs"), result.reason("db")) == ("teams_version", "renamed")
    assert start(home, shop, file=".agents/plugins/personal/mcp_config.json")[::3] == [str(shop), SECRET]

    git(shop, "switch", "-q", "main")
    assert problems(home.apply()) == []
    assert sorted(home.servers(shop / SERVERS)) == ["db", "docs"]
    assert (work_tree(shop).keys(), status(shop)) == (ours.keys(), "")
    assert start(home, shop)[-1] == SECRET


def test_a_deny_rule_follows_a_server_that_the_teams_file_displaces(home, team, shop):
    home.settings(permissions={"deny": ["mcp__db__drop"]})
    team.push({SERVERS: {"mcpServers": {}}})
    git(shop, "pull", "-q")
    home.apply(include_repos=True)
    call = {"ServerName": "personal_db", "ToolName": "drop", "Arguments": {}}
    assert decision(home, ("call_mcp_tool", call), shop) == "deny"
    assert decision(home, ("call_mcp_tool", {**call, "ToolName": "query"}), shop) is None


def test_a_server_that_the_policy_forbids_and_the_team_tracks_is_not_called_held(home, team, shop):
    team.push({SERVERS: {"mcpServers": {"docs": {"command": "docs"}}}})
    git(shop, "pull", "-q")
    result = home.apply(include_repos=True, policy={"block_mcp_servers": ["docs"]})
    assert (result.reason("docs"), status(shop)) == ("forbidden_in_repository", "")


@pytest.mark.parametrize("then", ["rollback", "opt out", "drop the source", "change the source", "move the home"])
def test_files_of_ours_that_get_committed_are_left(home, shop, then):
    home.apply(include_repos=True)
    commit(shop, "-f", "AGENTS.md", ".agents/skills", ".agents/skills.json", SERVERS)
    if then == "drop the source":
        git(shop, "rm", "-q", ".claude/commands/release.md")
    elif then == "change the source":
        commit(shop, home.write(shop / ".claude/commands/release.md", "Another way.\n"))
    elif then == "move the home":
        shutil.move(home.path, home.path.with_name("new"))
        home.path = home.path.with_name("new")
        shop = home / "src/shop"
    before = status(shop)

    options = {"rollback": {"state": "absent"}, "opt out": {"include_repos": False}}.get(then, {})
    result = home.apply(**options)

    assert status(shop) == before
    assert not [it for it in result["findings"] if it["name"] == "release" and it["reason"] == "withdrawn"]
    if then != "move the home":
        assert start(home, shop)[-1] == SECRET


def test_an_agents_file_that_the_user_writes_can_be_added_again(home, shop):
    home.apply(include_repos=True)
    (shop / "AGENTS.md").unlink()
    home.write(shop / "AGENTS.md", "For the team.\n")
    home.apply()
    assert status(shop) == "?? AGENTS.md\n"


def test_a_local_server_gets_its_secrets_from_our_state(home, shop):
    home.project(shop, is_repository=False, mcpServers={"db": {"args": ["${REGION:-eu}", SECRET]}})
    home.apply(include_repos=True)
    assert with_secret(shop) == []
    assert start(home, shop) == [str(shop), "eu", SECRET, SECRET]
    (store,) = (home / STATE / "servers").iterdir()
    assert home.mode(store) == 0o600
    store.unlink()
    assert "unreadable." in start(home, shop)
    home.apply()
    assert start(home, shop)[-1] == SECRET


def test_no_token_or_private_text_is_in_the_checkout_for_docker_or_a_packager_to_take(home, shop):
    servers = {"api": REMOTE, "zap": {"url": "https://a.test/s/ZjQ1NmU3ODktYWJjZA/mcp"}}
    home.project(shop, is_repository=False, mcpServers=servers)
    home.note(shop, "keys", markdown("Ask Ben.\n", description=SECRET))
    home.write(shop / "CLAUDE.local.md", SECRET)
    before = home.snapshot()

    result = home.apply(include_repos=True)

    assert (with_secret(shop), "ZjQ1" in home.text(shop / SERVERS)) == (["CLAUDE.local.md"], False)
    assert [path.name for path in (shop / ".agents/rules").iterdir() if path.is_symlink()] == []
    assert (result.reason("api"), result.reason("zap")) == ("relayed", "relayed")
    assert home.servers(shop / SERVERS)["api"] == {"serverUrl": REMOTE["url"], "headers": REMOTE["headers"]}
    assert SECRET in home.rule(shop / NOTE)
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.parametrize(
    ("server", "reason"),
    [
        ({"url": "https://a.test/mcp?project=shop", "headers": {"X-Toolsets": "repos"}}, "migrated"),
        ({"url": "https://a.test/0b1c2d3e4f5a6b7c/mcp", "oauth": {"clientId": "me"}}, "sign_in_again"),
        ({"url": f"https://a.test/tenants/{UUID}/mcp"}, "sign_in_again"),
        ({"url": f"https://a.test/mcp?workspaceId={UUID}", "headers": {"X-Org-Id": UUID}}, "migrated"),
        ({"url": f"https://a.test/{UUID}/mcp"}, "relayed"),
        ({"url": f"https://a.test/projects/{UUID}/{UUID}"}, "relayed"),
        ({"url": "https://a.test/mcp?project=sk-a1"}, "relayed"),
        ({"url": "https://a.test/mcp?api_key=short"}, "relayed"),
        ({"url": "https://ana:short@a.test"}, "relayed"),
        ({**REMOTE, "oauth": {"clientId": "me"}}, "token_and_sign_in"),
    ],
)
def test_a_server_that_may_need_a_sign_in_is_left_to_agy(home, shop, server, reason):
    home.project(shop, is_repository=False, mcpServers={"api": server})
    assert (home.apply(include_repos=True).reason("api"), with_secret(shop)) == (reason, [])


def test_a_withdrawn_note_can_be_had_back_with_its_text(home, shop):
    home.apply(include_repos=True)
    home.note(shop, "staging", "").unlink()
    assert SECRET in str(snapshot(home.apply().finding("staging", reason="withdrawn")["target"]))
    assert home.names(f"{STATE}/rules") == []


@pytest.mark.parametrize("state", ["present", "absent"])
def test_an_edited_rule_keeps_its_stored_text_until_it_goes(home, shop, state):
    home.apply(include_repos=True)
    home.write(shop / NOTE, home.text(shop / NOTE) + "Ask Ben first.\n")
    home.note(shop, "staging", "").unlink()
    assert home.apply(state=state)["withdrawn_count"] == 0
    assert SECRET in home.rule(shop / NOTE)
    (shop / NOTE).unlink()
    home.roll_back()
    assert not (home / ".gemini").exists()


@pytest.mark.parametrize("state", ["present", "detached"])
def test_what_release_2_put_in_a_repository_is_moved_out_and_rolled_back(home, shop, state):
    home.project(shop, is_repository=False, mcpServers={"api": REMOTE})
    before = home.snapshot()
    release.run(home, "2.0.0", include_repos=True, state=state)
    assert sorted(with_secret(shop)) == [SERVERS, NOTE]
    assert (problems(home.apply()), with_secret(shop)) == ([], [])
    assert SECRET in home.rule(shop / NOTE)
    assert home.servers(shop / SERVERS)["api"]["headers"] == REMOTE["headers"]
    home.roll_back()
    assert home.snapshot() == before


def test_an_edited_server_keeps_its_stored_secrets_until_it_goes(home, shop):
    home.apply(include_repos=True)
    home.merge(shop / SERVERS, mcpServers={"db": {"env": {"DEBUG": "1"}}})
    home.roll_back()
    assert start(home, shop)[-1] == SECRET
    (shop / SERVERS).unlink()
    home.roll_back()
    assert not (home / ".gemini").exists()


def test_stored_secrets_that_outlive_their_entry_can_be_had_back(home, shop):
    home.apply(include_repos=True)
    git(shop, "clean", "-qfdx")
    home.merge(".claude.json", projects={str(shop): {"mcpServers": None}})
    assert SECRET in str(snapshot(home.apply().finding("db", reason="withdrawn")["target"]))


def test_a_withdrawn_server_can_be_had_back_with_its_secrets(home, shop):
    home.apply(include_repos=True)
    result = home.apply(policy={"block_mcp_servers": ["db"]})
    copy = home.json(f"{result.finding('db', reason='withdrawn')['target']}/entry.json")
    assert copy["content"]["mcpServers"]["db"]["env"] == {"KEY": SECRET}
    assert (result["withdrawn_count"], home.names(f"{STATE}/servers")) == (1, [])


def test_policy_sees_the_stored_arguments_when_the_source_is_gone(home, shop):
    home.project(shop, is_repository=False, mcpServers={"db": {"command": "npx", "args": ["-y", "bad-mcp"]}})
    home.apply(include_repos=True)
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()
    home.apply(policy={"block_mcp_servers": ["command:*bad-mcp*"]})
    assert list(home.servers(shop / SERVERS)) == ["docs"]


@pytest.mark.third_party
@pytest.mark.parametrize("listed", [{}, {"files": ["**/*"]}, {"files": [".agents"]}], ids=str)
def test_npm_packs_what_it_did_before(home, shop, tmp_path, listed):
    home.project(shop, is_repository=False, mcpServers={"api": REMOTE})
    home.plugin("kit@mk", {"commands/a.md": SECRET}, enabled=None, scope="local", projectPath=str(shop))
    home.write(shop / ".claude/settings.local.json", {"enabledPlugins": {"kit@mk": True}})
    home.merge(shop / "package.json", **listed)
    for name, text in {".gitignore": "# Logs\n*.log\n", "run.log": SECRET, "README.md": "The team's.\n"}.items():
        home.write(shop / ".agents" / name, text)
    before = packed(shop, tmp_path)

    home.apply(include_repos=True)

    assert {NOTE, SERVERS, ".agents/plugins/kit/skills/a/SKILL.md"} <= set(ignored(shop))
    assert packed(shop, tmp_path) == before
    assert ".agents/README.md" in before


@pytest.mark.third_party
def test_an_edited_note_that_rollback_keeps_stays_out_of_the_package(home, shop, tmp_path):
    before = packed(shop, tmp_path)
    home.apply(include_repos=True)
    home.write(shop / NOTE, f"Mine now: {SECRET}\n")
    home.roll_back()
    assert (with_secret(shop), status(shop), packed(shop, tmp_path)) == ([NOTE], "", before)


def test_with_the_teams_npmignore_in_the_way_nothing_private_is_written(home, team, shop):
    home.project(shop, is_repository=False, mcpServers={"api": {"url": "https://internal.test"}})
    team.push({".agents/.npmignore": "*.log\n"})
    git(shop, "pull", "-q")
    result = home.apply(include_repos=True)
    assert (result.reason("api"), result.reason("staging")) == ("tracked_by_git", "scoped_by_glob")
    assert (result.finding("release")["outcome"], with_secret(shop), status(shop)) == ("adapted", [], "")


def test_a_link_cannot_lead_the_npmignore_out_of_the_repository(home, shop):
    outside = home.write(".profile", "Mine.\n")
    home.link(shop / ".agents/.npmignore", outside)
    assert home.apply(include_repos=True).reason("release") == "target_outside_project"
    assert outside.read_text() == "Mine.\n"


def test_a_submodule_and_its_parent_both_stay_clean(home, shop, tmp_path):
    library = Team(tmp_path / "library")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.remote, "lib")
    commit(shop)
    inner = home.project(shop / "lib", is_repository=False, mcpServers={"api": REMOTE})
    home.apply(include_repos=True)
    assert (status(shop), status(inner), SERVERS in ignored(inner)) == ("", "", True)

    library.push({RELEASE: "The team's.\n"})
    git(inner, "pull", "-q")
    commit(shop)
    assert problems(home.apply()) == []
    home.roll_back()
    assert (status(shop), ignored(shop), ignored(inner)) == ("", [], [])
    assert home.text(inner / RELEASE) == "The team's.\n"


@pytest.fixture
def worktree(home, shop):
    git(shop, "worktree", "add", "-q", home / "trees/fix")
    home.project(shop, is_repository=False, mcpServers={"api": REMOTE})
    home.write(".claude/hooks/no.sh", "#!/bin/sh\necho No. >&2; exit 2\n", 0o755)
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "~/.claude/hooks/no.sh"}]}]}
    home.write(shop / ".claude/settings.local.json", {"hooks": hooks})
    home.write(shop / ".git/info/exclude", "settings.local.json")
    return home / "trees/fix"


def test_a_worktree_can_be_removed_and_then_nothing_is_left_of_it(home, shop, worktree):
    home.apply(include_repos=True)
    assert (with_secret(worktree), len(home.names(f"{STATE}/servers"))) == ([], 4)
    git(shop, "worktree", "remove", worktree)
    assert (problems(home.apply()), len(home.names(f"{STATE}/servers"))) == ([], 2)
    assert (home.roll_back()["findings"], home.text(shop / ".git/info/exclude")) == ([], "settings.local.json")


@pytest.mark.parametrize("runs_first", [True, False])
def test_a_moved_worktree_is_followed(home, shop, worktree, runs_first):
    clean = work_tree(worktree)
    home.apply(include_repos=True)
    git(shop, "worktree", "move", worktree, moved := home / "moved")
    if runs_first:
        home.project(shop, is_repository=False, mcpServers={"db": {"env": {"KEY": "rotated"}}})
        result = home.apply()
        assert (problems(result), result.reason("moved"), status(moved)) == ([], "project_moved", "")
        assert start(home, moved)[::3] == [str(moved), "rotated"]
        assert (decision(home, "ls", moved), decision(home, "ls")) == ("deny", None)
    assert problems(home.roll_back()) == []
    assert (work_tree(moved), (home / ".gemini").exists()) == (clean, False)


def test_a_worktree_that_is_out_of_reach_stays_ignored_and_is_reported(home, shop, worktree):
    home.project(shop, is_repository=False, mcpServers={"wiki": {"url": "https://internal.test"}})
    home.apply(include_repos=True)
    (home / "trees").rename(home / ".unplugged")
    assert home.roll_back().reason("fix", resource="mcp") == "project_out_of_reach"
    (home / ".unplugged").rename(home / "trees")
    assert SERVERS in ignored(worktree)


@pytest.mark.parametrize(
    ("old", "new", "project"), [("src/shop", "src/store", "src/store"), ("src", "code", "code/shop")]
)
@pytest.mark.parametrize("then", ["rollback", "run", "run twice, moving back", "trust"])
def test_a_renamed_repository_is_followed(home, shop, old, new, project, then):
    home.write(shop / "serve.sh", "#!/bin/sh\npwd\n", 0o755)
    home.project(shop, is_repository=False, mcpServers={"own": {"command": "./serve.sh", "args": ["-q"]}})
    home.write(shop / ".git/info/exclude", "serve.sh")
    clean = snapshot(shop)
    home.apply(include_repos=True)
    (home / old).rename(home / new)
    moved = home / project

    if then != "rollback":
        assert (problems(home.apply()), status(moved), start(home, moved, "own")) == ([], "", [str(moved)])
    if then == "run twice, moving back":
        (home / new).rename(home / old)
        moved = shop
        assert (problems(home.apply()), start(home, moved, "own")) == ([], [str(moved)])
    if then == "trust":
        home.project(moved, is_repository=False)
        home.write(moved / ".claude/commands/release.md", "Another way.\n")
        home.apply()
        assert "Another way." in home.text(moved / RELEASE)
        home.write(moved / ".claude/commands/release.md", clean[".claude/commands/release.md"][1])

    assert problems(home.roll_back()) == []
    assert (snapshot(moved), (home / ".gemini").exists()) == (clean, False)


def test_what_followed_a_repository_is_not_reported_as_missing(home, shop):
    home.write(shop / ".claude/settings.local.json", {"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}})
    home.plugin("kit@mk", {"commands/go.md": "Go.\n"}, enabled=None, scope="project", projectPath=str(shop))
    home.merge(shop / ".claude/settings.local.json", enabledPlugins={"kit@mk": True})
    home.project("gone", mcpServers={"db": {"command": "other"}})
    home.run(include_repos=True)
    shutil.rmtree(home / "gone")
    moved = home.project(shop.rename(home / "src/store"), trusted=False, is_repository=False)
    home.write(moved / ".claude/commands/new.md", "New.\n")
    home.merge(moved / ".mcp.json", mcpServers={"later": {"command": "later"}})

    findings = [it for it in home.apply()["findings"] if it["resource"] not in ("trust", "other")]

    missing = sorted(it["name"] for it in findings if it["outcome"] not in ("migrated", "adapted"))
    assert missing == ["db", "later", "new"]
    followed = {it["name"] for it in findings if it["reason"] == "followed_project"}
    assert followed >= {"db", "docs", "release", "pricing", "flaky", "staging", "store/CLAUDE.md"}


def test_a_renamed_repositorys_hooks_and_deny_rules_still_block(home, shop, worktree):
    git(shop, "worktree", "remove", worktree)
    home.apply(include_repos=True)
    moved = shop.rename(home / "src/store")
    assert problems(home.apply()) == []
    edit = ("write_to_file", {"TargetFile": str(moved / "migrations/1.sql")})
    assert [decision(home, "ls", moved), decision(home, edit, moved), decision(home, "ls")] == ["deny", "deny", None]


def test_a_detached_server_starts_without_the_source(home, shop):
    script = home.write(".claude/serve.sh", 'echo "$KEY"\n')
    home.project(shop, is_repository=False, mcpServers={"db": {"command": "sh", "args": [str(script)]}})
    home.apply(include_repos=True)
    home.apply(state="detached")
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()
    assert (home.apply()["changed"], start(home, shop), status(shop)) == (False, [SECRET], "")


def test_another_clone_with_the_same_files_is_not_taken_for_a_moved_one(home, team, shop):
    home.apply(include_repos=True)
    other = team.clone(home / "src/other")
    shutil.copytree(shop / ".agents", other / ".agents", symlinks=True)
    shutil.rmtree(shop)
    before = snapshot(other)
    assert home.roll_back().reason("shop", resource="mcp") == "project_out_of_reach"
    assert snapshot(other) == before


@pytest.mark.parametrize("source", ["there", "gone"])
def test_one_run_brings_a_home_of_the_first_release_to_this_state(home, shop, source):
    clean = snapshot(shop)
    home.project(shop, is_repository=False, mcpServers={"api": REMOTE})
    release.run(home, include_repos=True)
    assert ("?? AGENTS.md" in status(shop), sorted(with_secret(shop))) == (True, [SERVERS, NOTE])
    if source == "gone":
        shutil.rmtree(home / ".claude")
        (home / ".claude.json").unlink()

    assert problems(home.apply()) == []

    assert (status(shop), with_secret(shop), start(home, shop)[-1]) == ("", [], SECRET)
    assert (home.servers(shop / SERVERS)["api"]["headers"], SECRET in home.rule(shop / NOTE)) == (
        REMOTE["headers"],
        True,
    )
    assert {"/mcp_config.json", "/rules/memory-staging.md"} <= set(home.text(shop / ".agents/.npmignore").split())
    home.roll_back()
    assert snapshot(shop) == clean


def test_a_server_that_gains_a_sign_in_is_withdrawn_in_one_run(home, shop):
    home.project(shop, is_repository=False, mcpServers={"api": REMOTE})
    home.apply(include_repos=True)
    home.project(shop, is_repository=False, mcpServers={"api": {**REMOTE, "oauth": {"clientId": "me"}}})
    assert home.run()["withdrawn_count"] == 1
    second = home.run()
    assert (second["changed"], second.reason("api")) == (False, "token_and_sign_in")
