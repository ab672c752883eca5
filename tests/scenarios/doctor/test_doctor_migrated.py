"""The doctor on a migrated home: drift, repositories, and what needs the source."""

import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile.transaction import Transaction
from tests.support.home import CONFIG, MCP, RULES, SETTINGS, STATE, git, markdown


def test_the_migrated_sample_is_healthy_and_only_says_what_needs_the_claude_folder(home, shop, doctor):
    result = doctor()
    assert (result["healthy"], result["changed"], result["changes"], result.news) == (True, False, [], [])
    assert (result["migrated"], result["repositories"], result["agy"]["found"]) == (True, [str(shop)], False)
    needed_by = [str(home / STATE / "dispatch.json"), str(home / CONFIG / "skills.json")]
    folder = result["source_folders"]["claude"]
    assert (folder["path"], folder["needed_by"], folder["can_be_deleted"]) == (str(home / ".claude"), needed_by, False)
    assert result["msg"].startswith(
        f"Healthy. Keep the Claude folder {home / '.claude'}. It is used by 2 of agy's files"
    )
    shutil.rmtree(home / ".claude")
    assert sorted(it["source"] for it in doctor()["findings"] if it["outcome"] == "invalid") == needed_by


def test_a_folder_said_to_be_deletable_is(home, doctor):
    home.write(".claude/CLAUDE.md", "Answer briefly.\n")
    home.write(".claude/commands/sync.md", "Rebase.\n")
    home.plugin("a@b", {"hooks/hooks.json": {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}})
    assert "not yet migrated" in doctor()["msg"]
    home.run()
    result = doctor()
    assert (result["findings"], result["source_folders"]["claude"]["can_be_deleted"]) == ([], True)
    assert "it can be deleted" in result["msg"]
    shutil.rmtree(home / ".claude")
    assert doctor()["findings"] == []
    home.write(MCP, "{,")
    assert not doctor()["source_folders"]["claude"]["can_be_deleted"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (MCP, {"mcpServers": {"a": {"command": "sh", "args": ["-c", '"$HOME"/.claude/run']}}}),
        (f"{CONFIG}/skills/a/SKILL.md", markdown("Run ~/.claude/run.\n", name="a", description="A")),
        (".gemini/AGENTS.md", "@[Mine](~/.claude/settings.json)"),
    ],
)
def test_the_users_own_files_can_need_the_folder(home, doctor, path, content):
    home.write(path, content)
    assert doctor()["source_folders"]["claude"]["needed_by"] == [str(home / path)]


def test_links_into_or_through_a_source_folder_need_it_and_a_like_name_does_not(home, doctor):
    home.write("dotfiles/AGENTS.md", "Mine.")
    home.link(".codex/AGENTS.md", "../dotfiles/AGENTS.md")
    home.link(".gemini/AGENTS.md", "../.codex/AGENTS.md")
    home.write(MCP, {"mcpServers": {"a": {"command": "sh", "args": ["~/.claude.json", "~/.claude-tools/a"]}}})
    folders = doctor(sources=["claude", "codex"])["source_folders"]
    assert (folders["claude"]["needed_by"], folders["codex"]["needed_by"]) == ([], [str(home / ".gemini/AGENTS.md")])


def test_edits_are_conflicts_and_reformatting_is_not(home, shop, doctor):
    rule = f"{RULES}/instructions-claude.md"
    home.write(rule, home.text(rule) + "And kindly.\n")
    (home / CONFIG / "agents/reviewer.md").unlink()
    home.merge(SETTINGS, permissions={"deny": ["command(sudo)"]}, theme="dark")
    home.merge(f"{STATE}/proposed-permissions.json", allow=[])
    home.merge(f"{CONFIG}/projects/{home.names(f'{CONFIG}/projects')[0]}", updatedAt="today")
    result = doctor()
    assert result["healthy"]
    assert {(it["name"], it["reason"], it["lost_guardrail"]) for it in result["findings"][:3]} == {
        ("instructions-claude.md", "edited_since", False),
        ("reviewer.md", "removed_since", False),
        ("permissions.deny", "removed_since", False),
    }
    assert len(result.news) == 3


DAMAGE = {
    "runtime_damaged": lambda home, shop: next((home / STATE).glob("runtime/*/hooks/guard.py")).unlink(),
    "runtime_missing": lambda home, shop: (home / STATE / "dispatch.json").unlink(),
    "not_executable": lambda home, shop: (home / ".claude/hooks/no-drop.sh").chmod(0o644),
    "program_not_found": lambda home, shop: (home / ".local/bin/db-mcp").unlink(),
    "dangling_link": lambda home, shop: (shop / "api/CLAUDE.md").unlink(),
    "agy_cannot_read": lambda home, shop: home.write(shop / ".claude/skills/new/SKILL.md", "Added later."),
    "open_to_others": lambda home, shop: (shop / ".agents/rules/memory-staging.md").chmod(0o644),
    "secret_in_git": lambda home, shop: git(shop, "add", "-f", ".agents/rules/memory-staging.md"),
    "no_longer_ignored": lambda home, shop: home.write(shop / ".git/info/exclude", ""),
    "entry_outside_project": lambda home, shop: home.write(
        shop / ".agents/plugins.json", {"entries": [{"path": ".."}]}
    ),
    "ledger_unreadable": lambda home, shop: home.write(f"{STATE}/ledger.json", "{"),
    "rules_over_budget": lambda home, shop: [
        home.write(folder / name, "a" * 20_000)
        for folder in (shop / ".agents", home / CONFIG)
        for name in ("AGENTS.md", "GEMINI.md")
    ],
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_damage_makes_the_home_unhealthy(home, shop, doctor, reason):
    DAMAGE[reason](home, shop)
    assert {it["reason"] for it in doctor()["findings"] if it["outcome"] == "invalid"} - {"guardrail_off"} == {reason}


def test_the_state_folder_must_be_private_and_a_missing_repository_is_one_note(home, shop, doctor):
    shutil.rmtree(shop)
    (home / STATE).chmod(0o755)
    assert doctor().news == ["open_to_others", "repository_gone"]


def test_the_program_behind_the_launcher_is_checked(home, doctor):
    home.state(mcpServers={"a": {"command": "no-such-server", "args": ["${KEY}"]}})
    home.run()
    assert doctor().reasons == ["program_not_found"]


def test_a_killed_run_shows_until_it_is_finished(home, doctor, monkeypatch):
    home.write(".claude/CLAUDE.md", "Answer briefly.\n")
    with monkeypatch.context() as killed:
        killed.setattr(Transaction, "discard_staging", lambda self: None)
        home.run()
    assert doctor().reasons == ["run_unfinished"]
    home.run()
    assert doctor().reasons == []


def reasons_to_keep(doctor, **options):
    folder = doctor(options=options)["source_folders"]["claude"]
    assert folder["can_be_deleted"] == (not folder["keep_because"])
    return folder["keep_because"]


def test_the_folder_stays_while_anything_that_could_move_has_not(home, doctor):
    home.write(".local/bin/db", "#!/bin/sh\n", 0o755)
    home.state(mcpServers={"db": {"command": "db"}, "stream": {"type": "sse", "url": "https://example.com/"}})
    home.write(".claude/CLAUDE.md", "Answer briefly.\n")
    home.run(only="mcp")
    held = "Left behind (bridge_remote_mcp): stream."
    assert reasons_to_keep(doctor) == ["Not migrated, or changed since: memory (1).", held]

    home.run()
    assert reasons_to_keep(doctor) == [held]
    assert reasons_to_keep(doctor, bridge_remote_mcp=False) == []
    assert reasons_to_keep(doctor, policy={"block_mcp_servers": ["stream"]}) == []


def test_a_detached_home_is_ready_and_stays_healthy_without_the_folder(home, shop, doctor):
    declined = {"bridge_remote_mcp": False, "apply_permissions": False}
    home.run(state="detached")
    assert reasons_to_keep(doctor, **declined) == []

    home.write(".claude/commands/late.md", "Written in Claude Code after the cut.\n")
    assert reasons_to_keep(doctor, **declined) == ["Not migrated, or changed since: commands (1)."]

    shutil.rmtree(home / ".claude")
    result = doctor()
    assert (result["findings"], result["source_folders"]["claude"]["detached"]) == ([], True)


STARTERS = {
    "hook": lambda home, script: home.settings(hooks={"Stop": [{"hooks": [{"command": f"cd /tmp && sh {script}"}]}]}),
    "server": lambda home, script: home.state(mcpServers={"db": {"command": "sh", "args": [str(home / script[2:])]}}),
    "status line": lambda home, script: home.settings(statusLine={"type": "command", "command": f"sh {script}"}),
}


@pytest.mark.parametrize("starter", STARTERS)
def test_a_script_in_the_folder_keeps_it_until_the_home_is_detached(home, doctor, starter):
    home.write(".claude/run.sh", "true\n")
    STARTERS[starter](home, "~/.claude/run.sh")
    home.run()
    assert reasons_to_keep(doctor) == ["It is used by 1 of agy's files: set the state to detached."]
    home.run(state="detached")
    assert reasons_to_keep(doctor) == []


@pytest.mark.parametrize("starter", STARTERS)
def test_a_script_elsewhere_that_names_the_folder_keeps_it(home, doctor, starter):
    script = home.write("bin/run.sh", ". ~/.claude/lib.sh\n")
    STARTERS[starter](home, "~/bin/run.sh")
    home.run(state="detached")
    assert reasons_to_keep(doctor) == [f"agy runs {script}, which names it: change that script."]
    script.write_text("true\n")
    assert reasons_to_keep(doctor) == []


@pytest.mark.parametrize(
    ("line", "loaded"),
    [('. "$(dirname "$0")/lib.sh"', "bin/lib.sh"), ('. "$HOME/.shared"', ".shared"), ("import lib", "bin/lib.py")],
)
def test_so_does_a_file_that_such_a_script_loads(home, doctor, line, loaded):
    home.write("bin/run.sh", f". ~/tools/middle.sh\n{line}\ndate >> ~/hook.log\n")
    home.write("tools/middle.sh", "~/bin/run.sh; ~/tools/last\n")
    home.write("hook.log", "Edited ~/.claude/settings.json\n")
    scripts = [home.write(loaded, "cat ~/.claude/words\n"), home.write("tools/last", "ls ~/.claude\n", 0o755)]
    STARTERS["hook"](home, "~/bin/run.sh")
    home.run(state="detached")
    assert reasons_to_keep(doctor) == [f"agy runs {it}, which names it: change that script." for it in scripts]


def test_a_half_detached_home_is_not_taken_for_a_changed_one(home, doctor):
    home.write(".claude/skills/triage/SKILL.md", markdown(name="triage", description="Sorts"))
    home.write(".claude/commands/go.md", "Go.\n")
    home.run()
    home.run(state="detached", only="commands")
    in_use = "It is used by 1 of agy's files: set the state to detached."
    assert reasons_to_keep(doctor) == [in_use]
    home.write(".claude/commands/late.md", "Late.\n")
    home.write(".claude/CLAUDE.md", "Late.\n")
    assert reasons_to_keep(doctor) == [in_use, "Not migrated, or changed since: commands (1), memory (1)."]


def test_a_credential_that_a_copied_script_needs_keeps_the_folder(home, doctor):
    home.write(".claude/hooks/check.sh", '. "$(dirname "$0")/.env"\n')
    home.write(".claude/hooks/.env", "KEY=1\n")
    home.settings(hooks={"Stop": [{"hooks": [{"command": "sh ~/.claude/hooks/check.sh"}]}]})
    home.run(state="detached")
    link = home / STATE / "detached/claude/hooks/.env"
    assert doctor()["source_folders"]["claude"]["needed_by"] == [str(link)]

    link.unlink()
    home.write(link, "KEY=1\n", 0o600)
    assert reasons_to_keep(doctor) == []


def test_the_teams_files_in_the_place_of_ours_are_no_fault(home, shop, doctor):
    files = [home.write(shop / ".agents/mcp_config.json", {"mcpServers": {}}), shop / ".agents/skills/release/SKILL.md"]
    files[1].write_text(files[1].read_text() + "The team's.\n")
    git(shop, "add", "-f", *files)
    assert doctor().news == []


def test_a_servers_stored_settings_are_checked(home, shop, doctor):
    (store,) = (home / STATE / "servers").iterdir()
    store.chmod(0o644)
    assert doctor().news == ["open_to_others"]
    store.unlink()
    assert "runtime_missing" in doctor().news
