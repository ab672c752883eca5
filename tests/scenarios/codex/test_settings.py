"""config.toml: where it is, how it is read, and its servers and trust."""

import json
import sys
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import (
    MigrationError,
    MissingLibraryError,
)
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.codex import toml
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.toml import packed_toml_library
from tests.support.agy import decision
from tests.support.home import SETTINGS, STATE
from tests.support.sample import SECRET


def test_codex_home_counts_unless_a_home_is_given(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setenv("CODEX_HOME", str(home / "work"))
    assert options_from({}).locations["codex"].folder == str(home / "work")
    assert options_from({"home": str(home.path)}).locations["codex"].folder == str(home / ".codex")
    home.write("other/config.toml", '[mcp_servers.a]\ncommand = "a"')
    home.apply(codex_dir="~/other")
    assert list(home.servers()) == ["a"]


@pytest.mark.parametrize(
    "text",
    [
        '[mcp_servers."a.b"]\ncommand = "é"\n',
        '\ufeff[mcp_servers."a.b"]\r\ncommand = "é"\r\n',
        'mcp_servers = {\n  "a.b" = { command = "\\xe9", },  # TOML 1.1\n}',
    ],
)
def test_every_spelling_that_codex_reads(home, text):
    home.write(".codex/config.toml", text)
    assert home.apply()["sources"] == ["codex"]
    assert home.servers() == {"a.b": {"command": "é"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'a = 1\nb = {{"{SECRET}" = 1, "{SECRET}" = 2}}\n', "line 2 is not valid TOML"),
        (f'a = "{SECRET}', "is not valid TOML"),
        ("a = " + "[" * 5000, "is not valid TOML"),
        (b"a = '\xe9'", "line 1 is not UTF-8"),
    ],
    ids=["duplicate", "unfinished", "deep", "latin-1"],
)
def test_broken_settings_fail_the_host_without_being_quoted(home, text, message):
    home.write(".codex/config.toml", text)
    with pytest.raises(MigrationError, match=f"config.toml: .*{message}") as caught:
        home.run()
    assert SECRET not in str(caught.value)
    assert home.names(".gemini") == []


def test_without_any_library_the_error_names_one(home, monkeypatch):
    monkeypatch.setattr(toml, "_library", toml._library.__wrapped__)
    monkeypatch.setitem(sys.modules, "tomli", None)
    monkeypatch.setitem(sys.modules, "tomllib", None)
    with pytest.raises(MissingLibraryError, match="tomli"):
        home.run()
    assert home.roll_back()["msg"] == "nothing to roll back"


def test_a_controller_without_tomli_lends_tomllib_and_says_what_that_cannot_read(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "tomli", None)
    library = packed_toml_library()
    monkeypatch.setitem(sys.modules, "tomllib", None)
    home.config('mcp_servers.a.command = "a"')
    assert home.run(check=True, toml_library=library).reason("a") == "migrated"
    home.config("b = {\n}")
    with pytest.raises(MigrationError, match=r"line 3 .* install tomli"):
        home.run(toml_library=library)


PLACES = (
    *("mcp_servers", "mcp_servers.a", "projects", "projects./a", "plugins", "plugins.kit@shop", "features", "agents"),
    *("skills", "skills.config", "hooks", "hooks.state", "hooks.Stop", "rules", "rules.prefix_rules", "agents.a"),
    *("plugins.kit@shop.mcp_servers.db", "project_doc_fallback_filenames", "developer_instructions"),
)
KEYS = (
    *("command", "url", "args", "env", "env_vars", "cwd", "oauth", "enabled", "enabled_tools", "tool_timeout_sec"),
    *("path", "name", "hooks", "type", "timeout", "matcher", "pattern", "decision", "token", "config_file", "identity"),
)
VALUES = st.recursive(
    st.sampled_from(["", "command", "allow", "..", "\0", 0, -1.5, True]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(it)}" for key, it in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def test_any_value_in_any_place_stops_no_other_item(home):
    home.codex_plugin("kit", {".mcp.json": {"db": {"command": "db"}}}, table=None)
    home.write(".codex/prompts/fix.md", "Fix it.")

    @given(st.sampled_from(PLACES), VALUES)
    def check(place, value):
        top, *below = place.split(".")
        text = f"{top} = {as_toml(reduce(lambda inner, key: {key: inner}, reversed(below), value))}"
        for path in (".codex/config.toml", home.managed / "codex/requirements.toml"):
            home.write(path, text)
        assert home.run(check=True).reason("fix") == "migrated"

    check()


def test_a_local_server_keeps_its_text_and_limits(home):
    home.config("""
        [mcp_servers.db]
        command = "db"
        args = ["${HOME}"]
        env = { A = "${B}" }
        cwd = "/srv"
        enabled_tools = ["read", "drop"]
        disabled_tools = ["drop"]
        tool_timeout_sec = 90.5
        [mcp_servers.forwards]
        command = "x"
        env_vars = ["TOKEN", { name = "OTHER", source = "local" }]
        [mcp_servers.no-tools]
        command = "x"
        enabled_tools = []
    """)
    result = home.apply()
    limits = {"enabledTools": ["read"], "disabledTools": ["drop"], "timeoutSeconds": 91}
    assert home.servers() == {
        "db": {"command": "db", "args": ["${HOME}"], "env": {"A": "${B}"}, "cwd": "/srv", **limits},
        "forwards": {"command": "x"},
        "no-tools": {"command": "x", "disabled": True},
    }
    assert "OTHER, TOKEN" in result.finding("forwards")["detail"]


def test_remote_servers_take_variables_only_where_codex_does(home):
    home.config(f"""
        [mcp_servers.plain]
        url = "https://example.invalid/mcp"
        http_headers = {{ X = "${{NOT_A_VARIABLE}}" }}
        oauth = {{ client_id = "id", client_secret = "{SECRET}" }}
        [mcp_servers.token]
        url = "https://example.invalid/mcp"
        bearer_token_env_var = "NPM_TOKEN"
        env_http_headers = {{ X-Team = "TEAM" }}
    """)
    assert home.apply().reason("token") == "needs_bridge"
    assert home.servers() == {
        "plain": {
            "serverUrl": "https://example.invalid/mcp",
            "headers": {"X": "${NOT_A_VARIABLE}"},
            "oauth": {"clientId": "id"},
        }
    }
    home.apply(bridge_remote_mcp=True)
    assert {"Bearer ${NPM_TOKEN}", "${TEAM}"} <= set(home.servers()["token"]["env"].values())
    assert not any(SECRET in str(entry) for path, entry in home.snapshot().items() if path.startswith(".gemini"))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ('command = "x"\nenabled = false', "switched_off"),
        ('command = "x"\nenabled = "false"', "malformed"),
        ('command = "x"\nargs = [1]', "malformed"),
        ('command = "x"\nurl = "https://example.invalid"', "malformed"),
        ('url = "https://example.invalid"\nbearer_token = "t"', "malformed"),
        ('command = "x"\ntool_timeout_sec = "90"', "malformed"),
        ('args = ["x"]', "malformed"),
        ('url = "https://example.invalid"\nhttp_headers_helper = "h"', "headers_helper"),
        ('url = "https://example.invalid/${A}"\nbearer_token_env_var = "T"', "variables_ambiguous"),
        ('command = "x"\nexperimental_environment = "remote"', "remote_executor"),
    ],
)
def test_a_server_that_cannot_move_stops_no_other(home, fields, reason):
    home.config(f'[mcp_servers.bad]\n{fields}\n[mcp_servers.good]\ncommand = "x"')
    assert home.apply().reason("bad") == reason
    assert list(home.servers()) == ["good"]


def test_layers_merge_field_by_field_and_only_in_trusted_projects(home):
    home.write(home.managed / "codex/config.toml", '[mcp_servers.db]\ncommand = "db"\nenv = { A = "system", B = "b" }')
    home.config('[mcp_servers.db.env]\nA = "user"')
    for name, trust in (("shop", "trusted"), ("stranger", "untrusted")):
        home.config('[mcp_servers.db]\nargs = ["shop"]', home.repository(name, trust))
    home.config('[mcp_servers.db]\ncwd = "data"', "shop/api")
    result = home.apply(include_repos=True)
    users = {"command": "db", "env": {"A": "user", "B": "b"}}
    assert home.servers() == {"db": users}
    assert home.servers("shop/.agents/mcp_config.json") == {"db": {**users, "args": ["shop"]}}
    nested = {**users, "args": ["shop"], "cwd": str(home / "shop/api/data")}
    assert home.servers("shop/api/.agents/mcp_config.json") == {"db": nested}
    assert result.reason("db", source=str(home / "stranger/.codex/config.toml")) == "untrusted_project"
    assert home.names("stranger") == [".codex", ".git"]


def test_a_server_that_is_off_in_a_project_is_denied_there(home):
    home.config('[mcp_servers.db]\ncommand = "db"\n[mcp_servers.wiki]\ncommand = "wiki"')
    shop = home.repository("shop")
    home.config('[mcp_servers.db]\nenabled = false\n[mcp_servers.wiki]\ndisabled_tools = ["edit"]', shop)
    target = home.apply().finding("mcp__db")["target"]
    assert [(it["project"], it["rule"]) for it in home.dispatched("rules")] == [
        (str(shop), "mcp__db"),
        (str(shop), "mcp__wiki__edit"),
    ]
    assert target.startswith(str(home / STATE))


def test_a_plugins_server_that_is_off_in_a_project_is_denied_there(home):
    home.codex_plugin("kit", {".mcp.json": {"db": {"command": "db"}, "wiki": {"command": "wiki"}}})
    shop = home.repository("shop")
    home.config('[plugins."kit@shop".mcp_servers]\ndb.enabled = false\nwiki.disabled_tools = ["edit"]', shop)
    home.apply()

    def answer(server, tool, folder):
        return decision(
            home, ("call_mcp_tool", {"ServerName": f"kit_{server}", "ToolName": tool, "Arguments": {}}), folder
        )

    assert [answer("db", "get", shop), answer("wiki", "edit", shop)] == ["deny", "deny"]
    assert [answer("wiki", "get", shop), answer("db", "get", home.path)] == [None, None]


def test_a_limit_that_does_not_hold_under_agy_is_a_lost_guardrail(home):
    home.config('web_search = "disabled"\n[mcp_servers.db]\ncommand = "db"')
    home.config('[mcp_servers.db]\nenabled_tools = ["read"]', home.repository("shop"))
    home.write(home.managed / "codex/config.toml", '[agents.auditor]\ndescription = "Audits."')

    def lost(result):
        return sorted(it["name"] for it in result["findings"] if it["lost_guardrail"])

    assert lost(home.apply()) == ["db", "web_search"]
    result = home.apply(include_repos=True)
    assert (lost(result), result.finding("agents")["outcome"]) == (["web_search"], "unsupported")


def test_an_administrators_list_limits_the_servers(home):
    requirements = """
        mcp_servers.a.identity.command = "a"
        mcp_servers.b.identity.command = "not-b"
        mcp_servers.c.identity.command = { executable = "c", args = [{ match = "regex", expression = "v[0-9]" }] }
        mcp_servers.web.identity.url = { match = "prefix", value = "https://example.invalid/" }
    """
    home.write(home.managed / "codex/requirements.toml", requirements)
    home.config("".join(f'[mcp_servers.{name}]\ncommand = "{name}"\nargs = ["v1"]\n' for name in "abcd"))
    home.config('[mcp_servers.web]\nurl = "https://example.invalid/mcp"')
    assert home.apply().reason("d") == "switched_off"
    assert sorted(home.servers()) == ["a", "c", "web"]


def test_only_trusted_folders_are_trusted(home):
    shop = home.repository("shop")
    home.repository("stranger", "untrusted")
    home.link("alias", "stranger")
    home.config(
        f'[projects."{home / "alias"}"]\ntrust_level = "trusted"\n[projects."\\u0000"]\ntrust_level = "trusted"'
    )
    assert home.apply().reason(str(home / "alias")) == "malformed"
    assert home.json(SETTINGS) == {"trustedWorkspaces": [str(shop)]}


def test_a_missing_file_is_no_deletion_and_an_emptied_table_is(home):
    home.config('[mcp_servers.db]\ncommand = "db"')
    home.repository("shop")
    home.codex_plugin("kit", {})
    home.hook(".codex/hooks.json", "check")
    home.apply()
    (home / ".codex/config.toml").unlink()
    assert home.apply().changes_beyond_the_note == []
    home.config("# Nothing")
    home.apply(confirm_removal=True)
    assert home.holds_only_withdrawn_copies()


def test_the_rest_is_reported(home):
    home.config('model = "m"\nsandbox_mode = "workspace-write"')
    for name in ("auth.json", "work.config.toml", "memories/MEMORY.md"):
        home.write(f".codex/{name}", SECRET)
    result = home.apply()
    assert {it["name"]: (it["reason"], it["lost_guardrail"]) for it in result["findings"]} == {
        "model": ("choose_in_agy", False),
        "sandbox_mode": ("no_counterpart", True),
        "auth.json": ("never_copied", False),
        "work.config.toml": ("no_counterpart", False),
        "memories": ("no_counterpart", False),
    }
    assert not result["changed"]
