"""One small, valid file of every kind that a migration reads."""

import json

from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.claude.sessions import folder_name
from tests.support.home import CONFIG, MCP, SETTINGS, STATE, markdown

EVERYTHING = {"include_repos": True, "apply_permissions": True, "register_projects": False}
PLUGIN = ".claude/plugins/cache/shelf/kit/1.0.0"
MARKETPLACE = ".claude/plugins/marketplaces/shelf"
EXCLUDE = "app/.git/info/exclude"
PROPOSAL = f"{STATE}/proposed-permissions.json"
OLD_MANIFEST = f"{STATE}/manifest.json"


def json_files(home):
    handler = {"type": "command", "command": "check", "timeout": 5, "args": ["-q"], "if": "Bash(git *)"}
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}
    local = {"type": "stdio", "command": "wiki", "args": ["--team", "Zürich"], "env": {"A": "${B}"}, "timeout": 2000}
    remote = {"type": "http", "url": "https://a.test/", "headers": {"Key": "k"}, "oauth": {"clientId": "c"}}
    app = {"hasTrustDialogAccepted": True, "mcpServers": {"db": {"command": "db"}}, "disabledMcpServers": ["web"]}
    install = {"scope": "user", "version": "1.0.0", "installPath": str(home / PLUGIN), "projectPath": str(home / "app")}
    return {
        ".claude.json": {"mcpServers": {"wiki": local, "web": remote}, "projects": {str(home / "app"): app}},
        ".claude/settings.json": {
            "permissions": {"allow": ["Bash(git diff:*)"], "deny": ["Bash(sudo:*)", "Read(**/*.pem)"]},
            "hooks": hooks,
            "enabledPlugins": {"kit@shelf": True},
            "pluginConfigs": {"kit@shelf": {"options": {"team": "blue"}}},
            "skillOverrides": {"old": "off"},
            "claudeMdExcludes": ["**/draft.md"],
            "deniedMcpServers": [{"serverUrl": "https://b.test/*"}],
            "env": {"A": "b"},
        },
        "app/.claude/settings.local.json": {
            "enabledMcpjsonServers": ["shared"],
            "autoMemoryDirectory": "~/notes",
            "permissions": {"ask": ["Edit(/db/**)"]},
        },
        "app/.mcp.json": {"mcpServers": {"shared": {"command": "shared", "args": ["./run"]}}},
        ".config/Claude/claude_desktop_config.json": {"mcpServers": {"desk": {"command": "desk"}}},
        ".claude/plugins/installed_plugins.json": {"version": 2, "plugins": {"kit@shelf": [install]}},
        ".claude/plugins/known_marketplaces.json": {
            "shelf": {"source": {"source": "github"}, "installLocation": str(home / MARKETPLACE)}
        },
        f"{MARKETPLACE}/.claude-plugin/marketplace.json": {
            "plugins": [{"name": "kit", "source": "./kit", "strict": True, "agents": ["./helper.md"]}]
        },
        f"{PLUGIN}/.claude-plugin/plugin.json": {
            "name": "kit",
            "description": "Café tools",
            "skills": ["./more"],
            "commands": {"go": {"content": "Go, ${user_config.team}.", "description": "Goes"}},
            "mcpServers": {"tool": {"command": "${CLAUDE_PLUGIN_ROOT}/tool"}},
            "userConfig": {"team": {"default": "red"}},
        },
        f"{PLUGIN}/hooks/hooks.json": {"hooks": hooks},
        MCP: {"mcpServers": {"mine": {"command": "mine"}, "old": {"command": "old"}}},
        SETTINGS: {"trustedWorkspaces": ["/srv"], "permissions": {"deny": ["command(dd)"]}},
        f"{CONFIG}/skills.json": {"entries": [{"path": "/srv/skills"}]},
        f"{CONFIG}/hooks.json": {"mine": {"Stop": []}},
        PROPOSAL: {"allow": ["command(git diff)"], "rules": {"command(git diff)": {"match": "equal"}}},
        OLD_MANIFEST: {
            "files": [str(home / CONFIG / "rules/old.md")],
            "symlinks": [str(home / "app/AGENTS.md")],
            "trees": [str(home / CONFIG / "plugins/old")],
            "dirs": [str(home / CONFIG / "rules")],
            "json_keys": {str(home / MCP): {"mcpServers": ["old"]}, str(home / SETTINGS): {"trustedWorkspaces": []}},
            "runs": [],
        },
    }


def text_files(home):
    body = "# Café\n\nFirst line.\n\n- one\n- two\n"
    return {
        ".claude/skills/triage/SKILL.md": markdown(f"{body}Use $ARGUMENTS.\n", name="triage", description="Sorts bugs"),
        ".claude/skills/plain/SKILL.md": markdown(body, name="plain", description="Needs no repair"),
        ".claude/commands/sync.md": markdown(body, description="Syncs", disable_model_invocation="true"),
        ".claude/agents/reviewer.md": markdown(body, name="reviewer", description="Reviews", tools="Read, Grep"),
        ".claude/rules/python.md": markdown(body, paths='"**/*.py"'),
        ".claude/CLAUDE.md": f"{body}\nSee @style.md\n",
        ".claude/style.md": "Be brief.\n",
        f".claude/projects/{folder_name(str(home.path))}/memory/staging.md": markdown(body, description="Staging"),
        "notes/plan.md": body,
        "app/CLAUDE.local.md": body,
        f"{PLUGIN}/helper.md": markdown(name="helper", description="Helps"),
        f"{PLUGIN}/more/tidy/SKILL.md": markdown(name="tidy", description="Tidies"),
        EXCLUDE: "# Mine.\n*.log\n",
    }


def every_file(home):
    """By path. The repository needs no git: it has no index."""
    as_json = {path: json.dumps(value, indent=2, ensure_ascii=False) + "\n" for path, value in json_files(home).items()}
    return {**text_files(home), **as_json}


def fill(home):
    """But for agy-migrate's manifest, which few homes have."""
    for path, text in every_file(home).items():
        if path != OLD_MANIFEST:
            home.write(path, text)
