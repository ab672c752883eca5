"""Each check of the user's own files, tripped and not tripped."""

import json

import pytest

from tests.support.home import CONFIG, MCP, SETTINGS, git, markdown
from tests.support.sample import SECRET

HOOKS, RULE, AGENT = f"{CONFIG}/hooks.json", f"{CONFIG}/rules/a.md", f"{CONFIG}/agents/a.md"
SKILL, SKILLS, PLUGIN = f"{CONFIG}/skills/a/SKILL.md", f"{CONFIG}/skills.json", f"{CONFIG}/plugins/a"


def server(**fields):
    return {"mcpServers": {"a": fields}}


def hook(command="true", **fields):
    return {"a": {"Stop": [{"command": command, **fields}]}}


def rule(body="Do it.\n", **fields):
    return markdown(body, **{"trigger": "always_on", "description": "A", **fields})


def named(body="Do it.\n", **fields):
    return markdown(body, **{"name": "a", "description": "A", **fields})


FAULTS = [
    (MCP, '{"mcpServers": {"a": {"env": "' + SECRET, "agy_cannot_read", "line 1 is not valid JSON"),
    (MCP, b"\xff\xfe{\0}\0", "agy_cannot_read", "not UTF-8"),
    (MCP, {"a": {"command": "sh"}}, "agy_rejects", "mcpServers is missing"),
    (MCP, {"mcpServers": {"a": None}}, "agy_rejects", "not an object"),
    (MCP, server(command="sh", env={"PORT": 80}), "agy_rejects", "env.PORT is not text"),
    (MCP, server(httpUrl="https://example.com"), "agy_rejects", "neither command nor serverUrl"),
    (MCP, server(type="sse", url="https://example.com"), "agy_rejects", "transport"),
    (MCP, server(url="https://example.com", headers={"A": "${KEY}"}), "variable_not_expanded", "headers.A"),
    (MCP, server(command="no-such-server"), "program_not_found", "no-such-server"),
    (MCP, server(command=f"sh --key {SECRET}"), "program_not_found", "********"),
    (MCP, server(command=f"/bin/sh --key {SECRET}"), "script_missing", "********"),
    (MCP, server(command="sh", args=["/no/such/server.sh"]), "script_missing", "/no/such/server.sh"),
    (MCP, server(command="sh", cwd="/no/such"), "script_missing", "/no/such"),
    (HOOKS, "// Mine.\n" + json.dumps(hook()), "agy_cannot_read", "line 1 has a comment"),
    (HOOKS, {"description": "Mine", **hook()}, "agy_rejects", "description is not an object"),
    (HOOKS, hook(timeout=0.5), "agy_rejects", "a.Stop[0].timeout"),
    (HOOKS, hook(type="prompt"), "agy_rejects", "type is not command"),
    (HOOKS, {"a": {"Stop": [{"hooks": []}]}}, "agy_rejects", "command is missing"),
    (HOOKS, hook("./gone.sh"), "script_missing", f"{CONFIG}/./gone.sh"),
    (HOOKS, hook(f'KEY={SECRET} sh "$HOME/my gone.sh"'), "script_missing", "/my gone.sh"),
    (HOOKS, hook("cat | no-such-filter"), "program_not_found", "no-such-filter"),
    (HOOKS, hook("./hooks.json"), "not_executable", "chmod"),
    (SETTINGS, '{"model": "a",}', "agy_cannot_read", "trailing comma"),
    (SETTINGS, {"permissions": {"deny": [f"command(curl {SECRET} *)"]}}, "agy_rejects", "deny[0] matches nothing"),
    (SETTINGS, {"hooks": hook()}, "agy_rejects", "only read from hooks.json"),
    (SKILLS, "\ufeff{}", "agy_cannot_read", "byte order mark"),
    (SKILLS, {"entries": [{"path": "/no/such"}]}, "entry_missing", "/no/such"),
    (SKILLS, {"entries": ["/a"]}, "agy_rejects", "entries[0] is not an object"),
    (SKILL, "Do it.\n", "agy_cannot_read", "frontmatter"),
    (SKILL, named(argument_hint="[a] [b]"), "agy_cannot_read", "not valid YAML"),
    (SKILL, markdown(description="A"), "agy_rejects", "name is missing"),
    (SKILL, named("あ" * 8001), "cut_off", "24,003 bytes"),
    (".gemini/antigravity-cli/skills/a/SKILL.md", "Do it.\n", "agy_cannot_read", "frontmatter"),
    (AGENT, named(model="opus"), "agy_rejects", "model is not inherit"),
    (AGENT, named(tools="Read, Grep"), "agy_rejects", "tools is not a list"),
    (f"{CONFIG}/agents/a/agent.md", named(tools="[Read]"), "agy_rejects", "tools[0]"),
    (RULE, markdown(description="A"), "agy_rejects", "trigger is missing"),
    (RULE, rule(trigger="Glob"), "agy_rejects", "trigger is not"),
    (RULE, markdown(trigger="model_decision"), "agy_rejects", "description is missing"),
    (RULE, rule(trigger="glob", globs="src/*.py"), "agy_rejects", "never matches"),
    (RULE, rule(description="Use when: late"), "agy_cannot_read", "not valid YAML"),
    (RULE, "\ufeff" + rule(), "agy_cannot_read", "byte order mark"),
    (RULE, rule("a" * 24_001), "cut_off", "24,001 bytes"),
    (".gemini/GEMINI.md", "a" * 24_001, "cut_off", "24,001 bytes"),
    (f"{PLUGIN}/rules/a.md", rule(), "plugin_without_manifest", "plugin.json"),
    (f"{PLUGIN}/plugin.json", {"name": "a", "version": 1}, "agy_rejects", "version is not text"),
]


@pytest.mark.parametrize(("path", "content", "reason", "words"), FAULTS, ids=[it[3] for it in FAULTS])
def test_a_fault_is_one_finding(home, doctor, path, content, reason, words):
    home.write(path, content, 0o600)
    result = doctor()
    assert (result["healthy"], result.reasons) == (False, [reason])
    assert words in result["findings"][0]["detail"]
    assert str(home / path).startswith(result["findings"][0]["source"])


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (MCP, ""),
        (MCP, '\ufeff{\r\n// Mine.\r\n"mcpServers": {"a": {"command": "sh",},}}'),
        (MCP, server(command="no-such-server", disabled=True)),
        (MCP, server(command="sh", args=["-c", "exec a ${KEY}"], env={"TOKEN_FILE": "/run/a1b2c3d4e5f6g7"})),
        (MCP, server(command="sh", args=["-y", "@scope/server@1.2.3", "--mode=readonly"], env={"LEVEL": "warning"})),
        (HOOKS, hook("command -v no-such-tool && no-such-tool")),
        (HOOKS, hook("./optional.sh || true")),
        (HOOKS, hook('"$TOOLS/run.sh"; cd /tmp && ./run.sh')),
        (HOOKS, {"a": {**hook("./gone.sh")["a"], "enabled": False}}),
        (SETTINGS, {"permissions": {"deny": ["mcp(a/*)", "command(regex:rm .*)"]}, "trustedWorkspaces": ["/gone"]}),
        (SKILLS, {"inherits": [{"path": "skills.json"}]}),
        (f"{CONFIG}/skills/shared/notes.md", "No skill."),
        (f"{CONFIG}/rules/.DS_Store", b"\xff"),
        (RULE, rule("a" * 24_000)),
        (RULE, rule(trigger="glob", globs="*.py").replace("\n", "\r\n")),
        (AGENT, named(tools="[read_file]")),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_what_agy_loads_is_no_finding(home, doctor, path, content):
    home.write(path, content, 0o644)
    assert doctor().reasons == []


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        (MCP, server(command="sh", enabled=False, env=None), "agy_tolerates"),
        (HOOKS, {"a": {"SessionEnd": []}}, "agy_tolerates"),
        (SETTINGS, {"permissions": {"allow": ["command(npm *)"]}}, "agy_tolerates"),
        (AGENT, named(tools="[tool_of_next_year]"), "agy_tolerates"),
        (SKILL, named(description="Use when: late"), "loose_frontmatter"),
        (RULE, rule("@[a](gone.md)"), "include_missing"),
    ],
)
def test_what_works_with_a_catch_leaves_the_home_healthy(home, doctor, path, content, reason):
    home.write(path, content)
    result = doctor()
    assert (result["healthy"], result.reasons) == (True, [reason])


def test_a_tilde_in_a_manifest_leads_nowhere(home, doctor):
    home.write("skills/a/SKILL.md", named())
    home.write(SKILLS, {"entries": [{"path": "~/skills"}]})
    assert doctor().reasons == ["agy_tolerates", "entry_missing"]


def test_manifests_are_followed_and_their_filters_honoured(home, doctor):
    for name in ("loaded", "excluded", "hidden", "group/picked", "group/other"):
        home.write(f"skills/{name}/SKILL.md", "Broken.")
    folder = str(home / "skills")
    home.write("team.json", {"entries": [{"path": folder, "include_only": ["group/picked"]}]})
    entries = [{"path": folder, "exclude": ["excluded"]}]
    home.write(SKILLS, {"entries": entries, "inherits": [{"path": "../../team.json"}], "exclude": ["hidden"]})
    assert {it["name"] for it in doctor()["findings"] if it["kind"] == "skill"} == {"loaded", "group/picked"}


@pytest.mark.parametrize("path", [MCP, SKILL, RULE, PLUGIN, f"{CONFIG}/skills", f"{CONFIG}/skills/a/run.sh"])
def test_a_dangling_link(home, doctor, path):
    home.link(path, "gone")
    assert doctor().reasons == ["dangling_link"]


def test_only_enabled_plugins_are_looked_into(home, doctor):
    home.write(f"{PLUGIN}/plugin.json", {"name": "a", "disabled": True})
    home.write(f"{PLUGIN}/rules/AGENTS.md", "Needs no frontmatter.")
    home.write(f"{PLUGIN}/mcp_config.json", server(command="sh", args=["${PLUGIN_ROOT}/gone.sh"]))
    assert doctor().reasons == []
    home.write(f"{CONFIG}/config.json", {"plugins": {"a": {"enabled": True}}})
    assert doctor().reasons == ["script_missing"]
    home.write(f"{PLUGIN}/plugin.json", {"name": "a"})
    home.write(f"{CONFIG}/config.json", {"plugins": {"a": {"enabled": False}}})
    assert doctor().reasons == []


def test_a_rule_is_measured_with_its_includes(home, doctor):
    home.write("long.md", "a" * 13_000)
    home.write(RULE, rule("@[a](~/long.md) @[b](../../../long.md)"))
    assert doctor().reasons == ["cut_off"]


def test_only_always_on_rules_share_the_budget_and_a_linked_one_counts_once(home, doctor):
    for name in "abc":
        home.write(f"{CONFIG}/rules/{name}.md", rule("a" * 20_000))
    home.write(f"{CONFIG}/rules/on-demand.md", rule("a" * 20_000, trigger="model_decision"))
    home.link(f"{CONFIG}/rules/again.md", "a.md")
    result = doctor()
    assert (result.reasons, result["always_on_tokens"]) == ([], 20_000)
    home.write(".gemini/AGENTS.md", "More.")
    assert doctor().reasons == ["rules_over_budget"]


@pytest.mark.parametrize("folder", [".nvm/versions/node/v22.1.0/bin", ".cargo/bin", "from profile", "extra"])
def test_programs_are_found_where_only_a_terminal_would_look(home, doctor, folder):
    home.write(f"{folder}/rare-server", "#!/bin/sh\n", 0o755)
    home.write(".zshrc", 'export PATH="$HOME/from profile:$PATH"\n')
    home.write(MCP, server(command="rare-server"))
    assert doctor(extra_path=[str(home / "extra")]).reasons == []


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (MCP, server(command="sh", env={"API_KEY": "plain-words"})),
        (MCP, server(command="sh", args=["--token", "plain-words"])),
        (MCP, server(url=f"https://example.com/?k={SECRET}", disabled=True)),
        (MCP, server(url="https://example.com", headers={"Authorization": f"Bearer {SECRET}"})),
        (HOOKS, hook(f"TOKEN={SECRET} true")),
    ],
)
def test_a_secret_must_be_private_and_out_of_git(home, doctor, path, content):
    home.write(path, content, 0o640)
    assert doctor().reasons == ["open_to_others"]
    (home / path).chmod(0o600)
    assert doctor().reasons == []
    git(home.path, "init", "-q")
    git(home.path, "add", path)
    assert doctor().reasons == ["secret_in_git"]
