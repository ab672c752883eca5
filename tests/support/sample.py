"""A made-up home with something of every kind. `make demo` uses it too."""

from tests.support.home import git, markdown

# Planted wherever people keep tokens. It must never reach a result, a report or git.
SECRET = "s3cr3t-Zq81xPlanted"

GUARD_SCRIPT = """#!/bin/sh
if grep -q 'DROP TABLE'; then echo 'No dropping tables.' >&2; exit 2; fi
"""


def furnish(home):
    """Fill a `Home`. Returns its trusted repository."""
    shop = home.project("src/shop", mcpServers={"db": {"command": "db-mcp", "env": {"DB_PASSWORD": SECRET}}})
    home.write(shop / "CLAUDE.md", "# Shop\n\nRun `make test` before a commit.\n")
    home.write(shop / "api/CLAUDE.md", "Handlers return typed errors.\n")
    home.write(shop / ".claude/commands/release.md", "Cut a release named $ARGUMENTS.\n")
    home.write(shop / ".claude/skills/pricing/SKILL.md", markdown(name="pricing", description="How prices work"))
    home.write(shop / ".claude/settings.json", {"permissions": {"deny": ["Edit(/migrations/**)"]}})
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "Start")
    home.write(shop / ".claude/settings.local.json", {"permissions": {"allow": ["Bash(make test:*)"]}})
    home.note(shop, "MEMORY", "- [Staging](staging.md)\n")
    home.note(shop, "staging", markdown(f"The staging token is {SECRET}.\n", description="How to reach staging"))
    cloned = home.project("src/cloned", trusted=False)
    home.write(cloned / ".mcp.json", {"mcpServers": {"theirs": {"command": "./start.sh"}}})

    home.state(
        primaryApiKey=SECRET,
        mcpServers={
            "github": {"type": "http", "url": "https://mcp.example.com/", "headers": {"Authorization": SECRET}},
            "search": {"command": "npx", "args": ["search-mcp", "--key", SECRET], "env": {"REGION": "${REGION:-eu}"}},
            "tracker": {"type": "sse", "url": f"https://tracker.example.com/sse?key={SECRET}"},
        },
    )
    home.write(".claude/.credentials.json", {"token": SECRET}, 0o600)
    home.write(".claude/CLAUDE.md", "Answer briefly.\n")
    home.write(".claude/rules/python.md", markdown("Use type hints.\n", paths='"**/*.py"'))
    home.write(".claude/skills/triage/SKILL.md", markdown(name="triage", description="Sort new bug reports"))
    home.write(".claude/skills/flaky/SKILL.md", markdown(description="Use when: a test fails at random"))
    home.write(".claude/commands/git/sync.md", markdown("Status: !`git status`\nRebase.\n", description="Sync"))
    home.write(".claude/agents/reviewer.md", markdown(name="reviewer", description="Reviews", tools="Read, Grep"))
    home.write(".claude/hooks/no-drop.sh", GUARD_SCRIPT, 0o755)
    handler = {"type": "command", "command": f"TOKEN={SECRET} ~/.claude/hooks/no-drop.sh"}
    home.settings(
        model="opus",
        editorMode="vim",
        env={"API_TOKEN": SECRET},
        hooks={"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]},
        permissions={
            "allow": ["Bash(git diff:*)", "Bash(npm run lint)", f"Bash(API_KEY={SECRET} ./deploy.sh)"],
            "deny": ["Bash(sudo:*)", "Read(~/.ssh/**)", "Read(**/*.pem)", "Bash(git push * --force)"],
        },
    )
    home.plugin(
        "format@tools",
        {
            ".claude-plugin/plugin.json": {"name": "format", "description": "Formats code", "version": "1.0.0"},
            "skills/tidy/SKILL.md": markdown("Run ${CLAUDE_PLUGIN_ROOT}/tidy.sh.\n", name="tidy", description="Tidy"),
            "tidy.sh": "#!/bin/sh\n",
        },
    )
    home.plugin("retired@tools", {"commands/old.md": "Old.\n"}, enabled=False)
    home.write(".gemini/config/mcp_config.json", '{\n  // Mine.\n  "mcpServers": {"notes": {"command": "notes"}}\n}\n')
    for program in ("db-mcp", "notes", "npx"):
        home.write(f".local/bin/{program}", "#!/bin/sh\n", 0o755)
    return shop
