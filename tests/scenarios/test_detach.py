"""After `state: detached`, agy needs nothing in the source's folder."""

import json
import os
import shutil
import subprocess

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.doctor import diagnose
from ansible_collections.devfleet.antigravity.plugins.module_utils._migrate import detach
from tests.support import release
from tests.support.codex_home import CodexHome
from tests.support.home import CONFIG, MCP, SETTINGS, STATE, Home, markdown, snapshot
from tests.support.sample import SECRET, furnish

COPY = f"{STATE}/detached/claude"
HOOKS = f"{CONFIG}/hooks.json"
DETACHED = {"state": "detached"}


def delete_the_source(home):
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()


def blocks(call_tool, command, hooks=HOOKS):
    return "deny" in [answer["decision"] for answer in call_tool(hooks, "run_command", {"CommandLine": command})]


def hook(command):
    return {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}


def copied(home):
    return sorted(
        name for name, (_, content) in snapshot(home / COPY).items() if content is not None and name != ".about"
    )


@pytest.mark.parametrize("earlier", [lambda home, **_: None, Home.run, release.run], ids=["first", "later", "1.0.0"])
def test_the_sample_home_works_without_its_source_and_rolls_back_exactly_with_it(home, call_tool, earlier):
    furnish(home)
    before = home.snapshot()
    earlier(home, include_repos=True, apply_permissions=True)

    result = home.apply(include_repos=True, **DETACHED)

    assert (result["detached"], result["withdrawn_count"]) == (["claude"], 0)
    assert SECRET not in json.dumps(result) + str(snapshot(home / COPY))
    assert [it["path"] for it in home.json(f"{CONFIG}/skills.json")["entries"]] == [str(home / COPY / "skills")]
    home.roll_back()
    assert home.snapshot() == before

    home.run(include_repos=True, **DETACHED)
    delete_the_source(home)
    assert (blocks(call_tool, "psql -c 'DROP TABLE x'"), blocks(call_tool, "ls")) == (True, False)
    assert "Sort new bug reports" in home.text(f"{COPY}/skills/triage/SKILL.md")


def python(path):
    return f""". "$(python3 -c 'import os, pathlib; print({path})')" """


SPELLINGS = {
    "tilde": ". ~/.claude/lib/rules.sh",
    "home": '. "$HOME/.claude/lib/rules.sh"',
    "braces": '. "${HOME}"/.claude/lib/rules.sh',
    "absolute": ". @HOME@/.claude/lib/rules.sh",
    "variable": '. "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/lib/rules.sh"',
    "in two steps": 'top=~/.claude\n. "$top/lib/rules.sh"',
    "relative": '. "$(dirname "$0")/../lib/rules.sh"',
    "pathlib": python('pathlib.Path.home() / ".claude" / "lib" / "rules.sh"'),
    "join": python('os.path.join(os.path.expanduser("~"), ".claude", "lib/rules.sh")'),
    "getenv": python('os.getenv("CLAUDE_CONFIG_DIR", "@HOME@/.claude") + "/lib/rules.sh"'),
}


@pytest.mark.parametrize("line", SPELLINGS.values(), ids=SPELLINGS)
def test_a_hook_keeps_the_files_that_it_loads_however_it_spells_them(home, call_tool, line):
    home.write(".claude/hooks/check.sh", f"#!/bin/sh\n{line}\n".replace("@HOME@", str(home.path)), 0o755)
    home.write(".claude/lib/rules.sh", "if grep -q 'rm -rf'; then exit 2; fi\n")
    home.write(".claude/unrelated/notes.txt", "Mine.\n")
    home.settings(hooks=hook("~/.claude/hooks/check.sh"))
    home.apply(**DETACHED)
    delete_the_source(home)

    assert (blocks(call_tool, "rm -rf x"), blocks(call_tool, "ls")) == (True, False)
    assert copied(home) == ["hooks/check.sh", "lib/rules.sh"]


def test_other_folders_of_that_name_are_left_alone(home):
    text = 'cat "$CLAUDE_PROJECT_DIR/.claude/x" ./.claude/y ~/.claude.json ~/.claude-work/z ~/src/.claude/z\n'
    home.write(".claude/hooks/check.sh", text)
    home.settings(hooks=hook("sh ~/.claude/hooks/check.sh"))
    home.apply(**DETACHED)
    assert home.text(f"{COPY}/hooks/check.sh") == text


def test_credentials_and_transcripts_are_never_copied(home):
    names = (".credentials.json", "history.jsonl", "projects/x/1.jsonl", "todos/1.json", "settings.local.json")
    for name in (*names, "hooks/.env"):
        home.write(f".claude/{name}", json.dumps({"token": SECRET}))
    home.link(".claude/hooks/key", home.write(".ssh/id_rsa", SECRET))
    home.link(".claude/hooks/sessions", "../projects")
    home.write(".claude/hooks/check.sh", "".join(f"cat ~/.claude/{name} ../{name}\n" for name in names))
    home.settings(hooks=hook("sh ~/.claude/hooks/check.sh"))

    result = home.apply(**DETACHED)

    assert SECRET not in str(snapshot(home / COPY))
    assert result.reason("hooks", kind="file") == "credentials_linked"
    assert result.reason("projects", resource="hooks") == "not_copied"


def test_a_servers_script_and_a_plugins_dependencies_and_data_come_along(home):
    script = home.write(".claude/servers/my server/run.sh", 'cat "$(dirname "$0")/answer"\n')
    home.write(script.parent / "answer", "42")
    home.state(mcpServers={"own": {"command": "/bin/sh", "args": [str(script)]}})
    line = 'sh "${CLAUDE_PLUGIN_ROOT}/node_modules/.bin/tool"; cat "${CLAUDE_PLUGIN_DATA}/cache"'
    files = {".mcp.json": {"tool": {"command": "/bin/sh", "args": ["-c", line]}}, "node_modules/tool/cli": "printf 4\n"}
    root = home.plugin("kit@shop", {**files, "node_modules/tool/ca.pem": "Public."})
    home.link(root / "node_modules/.bin/tool", "../tool/cli")
    home.write(".claude/plugins/data/kit-shop/cache", "2")
    home.plugin("unused@shop", {"big": "Not wanted."}, enabled=False)
    home.apply(**DETACHED)
    delete_the_source(home)

    for path in (MCP, f"{CONFIG}/plugins/kit/mcp_config.json"):
        (entry,) = home.json(path)["mcpServers"].values()
        assert subprocess.check_output([entry["command"], *entry["args"]]) == b"42"
    assert not any("unused" in name for name in copied(home))
    assert home.text(f"{CONFIG}/plugins/kit/source/node_modules/tool/ca.pem") == "Public."


def test_skills_behind_links_and_their_shared_files_come_along(home):
    home.write("dotfiles/pdf/SKILL.md", markdown("Run ~/.claude/bin/pdf.\n", name="pdf", description="PDF"))
    home.link(".claude/skills/pdf", home / "dotfiles/pdf")
    home.link(".claude/skills/loop", home.path)
    home.write(".claude/bin/pdf", "#!/bin/sh\n", 0o755)
    home.write(".claude/skills/broken/SKILL.md", "No frontmatter.\n")
    home.write(".claude/skills/broken/data.csv", "1\n")
    home.apply(**DETACHED)
    delete_the_source(home)

    assert f"Run ~/{COPY}/bin/pdf." in home.text(f"{COPY}/skills/pdf/SKILL.md")
    assert "~/.claude/bin" in home.text("dotfiles/pdf/SKILL.md")
    assert os.access(home / COPY / "bin/pdf", os.X_OK)
    assert home.text(f"{CONFIG}/skills/broken/data.csv") == "1\n"


@pytest.mark.parametrize("state", ["present", "detached"])
def test_afterwards_the_source_is_not_read_but_policy_and_repairs_apply(home, call_tool, state):
    furnish(home)
    home.apply(**DETACHED)
    home.write(".claude.json", "{broken")
    home.write(".claude/settings.json", "{broken")
    result = home.apply(state=state)
    assert (result["msg"], result["detached"], result["findings"]) == ("up to date", ["claude"], [])

    (home / HOOKS).unlink()
    home.write(SETTINGS, {})
    home.write(f"{STATE}/runtime/start", "")
    home.apply(state=state, policy={"block_mcp_servers": ["github"], "block_plugins": ["format"]})

    assert blocks(call_tool, "DROP TABLE")
    assert "command(sudo)" in home.json(SETTINGS)["permissions"]["deny"]
    assert '"github"' not in home.text(MCP)
    assert "format" not in home.names(f"{CONFIG}/plugins")


def test_one_resource_can_be_detached_and_rolled_back_alone(home):
    furnish(home)
    home.apply()
    home.apply(only="commands", **DETACHED)
    home.write(".claude/commands/new.md", "New.\n")
    home.state(mcpServers={"new": {"command": "new"}})
    home.apply()
    assert ("new" in home.names(f"{CONFIG}/skills"), '"new"' in home.text(MCP)) == (False, True)

    home.roll_back(only="commands")
    assert home.apply()["detached"] == []
    assert "new" in home.names(f"{CONFIG}/skills")


def test_a_home_is_detached_once_its_last_resource_is(home):
    def doctor_says_detached():
        return diagnose(options_from(home.arguments), run_agy=False)["source_folders"]["claude"]["detached"]

    home.write(".claude/commands/sync.md", "Sync.\n")
    home.write(".claude/status.sh", "#!/bin/sh\n", 0o755)
    home.settings(statusLine={"type": "command", "command": "~/.claude/status.sh"})
    before = home.snapshot()
    home.apply()
    assert (home.apply(skip="preferences", **DETACHED)["detached"], doctor_says_detached()) == ([], False)
    assert (home.apply(only="preferences", **DETACHED)["detached"], doctor_says_detached()) == (["claude"], True)
    assert f"{COPY}/status.sh" in home.json(SETTINGS)["statusLine"]["command"]

    home.roll_back(only="preferences")
    assert "statusLine" not in home.json(SETTINGS)
    assert not (home / COPY / "status.sh").exists()
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.parametrize("is_started_again", [False, True])
def test_without_the_source_a_rollback_needs_confirmation(home, is_started_again):
    furnish(home)
    home.apply(**DETACHED)
    delete_the_source(home)
    if is_started_again:
        home.state()
        home.settings()
    before = home.snapshot()

    for check in (True, False):
        with pytest.raises(MigrationError, match=r"only copies.*confirm_removal"):
            home.run(check=check, state="absent")
    assert home.snapshot() == before
    home.roll_back(confirm_removal=True)
    assert home.names(".gemini") == ["config"]


def test_a_home_whose_source_was_replaced_is_detached_as_it_is(home):
    furnish(home)
    home.apply()
    delete_the_source(home)
    home.state()
    home.settings()
    assert home.apply(**DETACHED)["withdrawn_count"] == 0
    result = home.apply()
    assert (result["msg"], result["removal_stopped"]) == ("up to date", {})
    assert home.names(f"{CONFIG}/agents") == ["reviewer.md"]


def test_too_much_to_copy_fails_before_any_write(home, monkeypatch):
    furnish(home)
    monkeypatch.setattr(detach, "MAX_ENTRIES", 3)
    before = home.snapshot()
    with pytest.raises(MigrationError, match="past the limit of 3 files"):
        home.run(**DETACHED)
    assert home.snapshot() == before


def test_codex(tmp_path):
    home = CodexHome(tmp_path / "home")
    home.config(f'[mcp_servers.own]\ncommand = "/bin/sh"\nargs = ["{home.path}/.codex/bin/run"]')
    home.write(".codex/bin/run", 'cat "${CODEX_HOME:-$HOME/.codex}/data/answer" ~/.codex/auth.json 2>/dev/null; true\n')
    home.write(".codex/data/answer", "42")
    home.write(".codex/auth.json", SECRET)
    home.write(".codex/skills/go/SKILL.md", markdown(name="go", description="Go"))
    assert home.apply(**DETACHED)["detached"] == ["codex"]
    shutil.rmtree(home / ".codex")

    entry = home.json(MCP)["mcpServers"]["own"]
    environment = {"HOME": str(home.path), "PATH": os.environ["PATH"]}
    assert subprocess.check_output([entry["command"], *entry["args"]], env=environment) == b"42"
    assert os.path.isfile(home.json(f"{CONFIG}/skills.json")["entries"][0]["path"] + "/go/SKILL.md")
    assert home.apply()["msg"] == "up to date"


@pytest.mark.parametrize(
    ("migrate", "with_source"),
    [(lambda home: home.run(**DETACHED), False), (Home.run, True), (Home.run, False), (release.run, False)],
    ids=["detached", "with its source", "alone", "1.0.0"],
)
def test_on_a_new_laptop_one_run_puts_the_paths_right(home, tmp_path, call_tool, migrate, with_source):
    furnish(home)
    migrate(home)
    old, new = home.path, tmp_path / "Ana's new home"
    for name in (".gemini", *([".claude"] if with_source else [])):
        shutil.copytree(old / name, new / name, symlinks=True)
    if with_source:
        (new / ".claude.json").write_text(home.text(".claude.json"))
        registry = new / ".claude/plugins/installed_plugins.json"
        registry.write_text(registry.read_text().replace(str(old), str(new)))
    shutil.rmtree(old)
    home.path = new

    result = home.apply()

    assert result["withdrawn_count"] == 0
    assert blocks(call_tool, "git push origin --force")
    assert f"read_file({new}/.ssh)" in home.json(SETTINGS)["permissions"]["deny"]
    assert str(old) not in home.text(HOOKS) + home.text(MCP) + home.text(f"{CONFIG}/skills.json")


def test_detaching_is_done_over_when_a_source_that_was_gone_is_back(home, call_tool):
    furnish(home)
    home.apply()
    (home / ".claude").rename(home / "backup")
    home.apply(**DETACHED)
    assert not (home / COPY).exists()
    (home / "backup").rename(home / ".claude")
    assert not home.apply()["changed"]

    assert home.apply(**DETACHED)["detached"] == ["claude"]
    delete_the_source(home)
    assert (home / COPY / "skills/triage/SKILL.md").exists()
    assert call_tool(f"{CONFIG}/hooks.json", "run_command", {"CommandLine": "DROP TABLE a"})[0]["decision"] == "deny"
