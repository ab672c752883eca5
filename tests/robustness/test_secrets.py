"""A token is planted wherever people keep one, and must not come back in a result."""

import json

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.support.home import MCP, SETTINGS, markdown

EVERYTHING = {"include_repos": True, "apply_permissions": True, "bridge_remote_mcp": True}
RULES = [
    *("Bash(TOKEN={} deploy)", "Bash(deploy --token {})", "Bash(deploy --api-key={}:*)", "Bash(mysql -p{})"),
    *("Bash(curl -H 'Authorization: Bearer {}' *)", "Bash(curl -u me:{} https://a.test)", "Bash(export KEY={})"),
    *("Bash(git clone https://me:{}@a.test/r)", "Bash(git clone https://me:a/{}@a.test/r)", "Bash(npm login {})"),
    *("Bash(psql postgres://me:{}@db/app)", "WebFetch(https://a.test/?key={})", "WebFetch(domain:me:{}@a.test)"),
    *("Bash(echo {} | docker login --password-stdin)", "curl --token {}", "Bash(deploy --token {}"),
]
URLS = [
    "https://me:{}@a.test",
    "https://{}@a.test/",
    "https://a.test/{}/sse",
    "https://a.test?k={}",
    "https://a.test#{}",
]


def plant(home, token):
    urls = [url.format(token) for url in (*URLS, "https://me:{}/x@a.test", "https://{}#x@a.test")]
    servers = {
        **{f"{kind}{n}": {"type": kind, "url": url} for n, url in enumerate(urls) for kind in ("http", "sse", "ws")},
        "line": {"command": f"KEY={token} run", "args": [token, f"${{KEY:-{token}}}"], "env": {"path": token}},
        "plain": {"command": "run", "args": [token], "env": {"command": token, "type": token}},
        "web": {"url": "https://a.test", "headers": {"origin": token}, "oauth": {"clientId": token}},
        "helper": {"url": "https://a.test", "headersHelper": f"echo {token}"},
        "odd": {"type": token, "command": "run"},
        "text": token,
    }
    handlers = [
        {"type": "command", "command": f"notify {token}", "args": [token], "if": f"Bash(x {token})"},
        {"type": "http", "url": urls[0], "headers": {"Key": token}},
        {"type": "prompt", "prompt": token},
        token,
    ]
    hooks = {event: [{"matcher": "Bash", "hooks": handlers}] for event in ("PreToolUse", "Notification")}
    rules = [*(rule.format(token) for rule in RULES), {"token": token}, f"ghp_{token}"]
    settings = {
        "permissions": dict.fromkeys(("allow", "ask", "deny"), rules),
        "hooks": hooks,
        "env": {"KEY": token},
        "apiKeyHelper": f"echo {token}",
        "statusLine": {"command": token},
    }
    text = markdown(f"Run !`login {token}`.\n", name="a", description=token, tools=f"Bash(login {token})", model=token)
    prompts = dict.fromkeys(("skills/a/SKILL.md", "commands/b.md", "agents/a.md", "rules/a.md", "CLAUDE.md"), text)
    app = home.project("app", mcpServers=servers)
    home.state(mcpServers=servers, primaryApiKey=token, oauthAccount={"token": token})
    home.settings(**settings, pluginConfigs={"kit@shelf": {"options": {"key": token}}})
    home.write(app / ".claude/settings.local.json", settings)
    home.note(app, "note", text)
    for path in prompts:
        home.write(f".claude/{path}", text)
        home.write(app / ".claude" / path, text)
    manifest = {"name": "kit", "description": token, "hooks": hooks, "mcpServers": {"k": {"command": token}}}
    home.plugin("kit@shelf", {".claude-plugin/plugin.json": manifest, **prompts})


def test_no_token_is_in_a_result_when_it_arrives_changes_or_goes(home):
    results = []
    # Tokens that do not look like tokens.
    for token in ("marmot", "walrus"):
        plant(home, token)
        results.append(home.run(**EVERYTHING))
        assert token in home.text(MCP)
    results.append(home.run(state="absent"))
    assert all(result["diff"] for result in results)
    # A reviewer has to see each rule whole. A module returns the proposal only on request.
    results = [{**result, "proposal": None} for result in results]
    lines = json.dumps(results, indent=0).replace("\\n", "\n").splitlines()
    assert [line for line in lines if "marmot" in line or "walrus" in line] == []


@pytest.mark.parametrize("path", [".claude.json", ".claude/settings.json", MCP, SETTINGS])
@pytest.mark.parametrize("content", [b'{"key": marmot}', b'{"key": "marmot', b'{"key": "marmot\xff"}', b'"marmot"'])
def test_a_refusal_does_not_quote_the_file(home, path, content):
    home.state(mcpServers={"wiki": {"command": "wiki"}})
    home.settings(permissions={"deny": ["Bash(sudo:*)"]})
    home.write(path, content)
    with pytest.raises(MigrationError, match="line 1") as refusal:
        home.run()
    assert "marmot" not in str(refusal.value)
