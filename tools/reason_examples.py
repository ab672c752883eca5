"""Made-up values for the placeholders in findings, so that the page of reason codes shows whole messages."""

from __future__ import annotations

_SETTINGS = "~/.gemini/antigravity-cli/settings.json"
_SERVERS = "~/.gemini/config/mcp_config.json"
_HOOKS = "~/.gemini/config/hooks.json"
_STATE = "~/.gemini/.agy-migrate"
_PROPOSAL = f"{_STATE}/proposed-permissions.json"
_IN_PROJECT = "~/src/shop/.agents/mcp_config.json"

# For any reason that has no value of its own below.
_USUAL: dict[str, object] = {
    "boundary": "~/src/shop",
    "command": "mcp list",
    "folder": "~/.claude",
    "other": "~/.claude/skills/triage",
    "path": _SERVERS,
    "place": "~/.gemini/config/agents/reviewer.md",
    "step": "run again",
    "problem": "it is not valid JSON at line 3",
    "project": "~/src/shop",
    "projects": "~/src/shop",
    "rule": "block_mcp_servers",
}

_OWN: dict[str, dict[str, object]] = {
    "agent_skills_missing": {"names": "pricing"},
    "agy_below_policy": {"problem": "The policy needs agy 1.5.9 or newer, and agy is 1.4.11. Install it."},
    "agy_hooks_not_loaded": {"problem": "says that it failed to parse a hooks.json"},
    "agy_never_asks": {"path": _SETTINGS},
    "agy_no_answer": {"problem": "gave no answer in 30 seconds"},
    "agy_rejects": {"flaws": "it has no trigger"},
    "agy_tolerates": {"flaws": "it has an unknown key"},
    "asks_nothing": {"path": _SETTINGS, "key": "settings"},
    "choose_in_agy": {"counterpart": "the setting `model`"},
    "chosen_in_agy": {"key": "agentMode"},
    "copied": {"copy": f"{_STATE}/detached/claude/hooks"},
    "credentials_linked": {"names": "hooks/.env"},
    "cut_off": {"size": 31_000, "limit": 24_000},
    "entry_missing": {"path": "~/skills"},
    "entry_outside_project": {"path": "../skills"},
    "files_left_out": {"names": "shared"},
    "forbidden_in_repository": {"path": _IN_PROJECT},
    "started_anyway": {"path": _IN_PROJECT},
    "git_unavailable": {"problem": "git is not installed"},
    "guardrail_off": {"cause": f"toolPermission is always-proceed in {_SETTINGS}", "remedy": "Choose request-review."},
    "hook_event_differs": {"difference": "it does not run on resume"},
    "hook_feature_missing": {"features": "CLAUDE_ENV_FILE, whose variables do not reach agy's commands"},
    "hook_input_made": {"inputs": "a transcript"},
    "hook_never_fires": {"cause": "PreCompact runs before /compact only"},
    "hook_not_trusted": {"why": "it changed since it was trusted"},
    "hook_switched_off": {"name": "agy-migrate-PreToolUse", "path": _HOOKS},
    "hook_tool": {"tools": "Grep", "advice": ""},
    "hook_type": {"kind": "of type prompt"},
    "hooks_file_ignored": {"path": _HOOKS, "flaw": "it has a comment"},
    "ignored_fields": {"fields": "model"},
    "import_not_tracked": {"importer": "CLAUDE.md"},
    "ledger_unreadable": {"problem": f"The ledger {_STATE}/ledger.json is damaged. Restore it from a backup."},
    "linked_to_source": {"names": "node_modules"},
    "loaded_anyway": {"limit": "has it off"},
    "malformed": {"problem": "it has no name"},
    "names_explained": {"names": "TodoWrite"},
    "needs_bridge": {"need": "use SSE"},
    "needs_promotion": {"project": "~/notes"},
    "needs_variables": {"names": "REGION"},
    "no_longer_ignored": {"file": "~/src/shop/.git/info/exclude"},
    "not_a_repository": {"project": "~/notes"},
    "not_executable": {"path": "~/.claude/hooks/check.sh"},
    "not_ignorable": {"path": _IN_PROJECT},
    "not_in_review": {"path": _PROPOSAL},
    "not_portable": {"cause": "it names an absolute path", "remedy": "Use a relative one"},
    "not_writable": {"path": "~/src/shop/.agents"},
    "only_global": {"key": "statusLine"},
    "open_to_others": {"mode": "0644"},
    "other_source_folder": {"variable": "CLAUDE_CONFIG_DIR", "tool": "claude"},
    "plugin_file_kept": {"name": "debug.log"},
    "program_not_found": {"name": "uvx"},
    "project_moved": {"old": "~/src/store"},
    "proposed": {"path": _PROPOSAL},
    "removal_stopped": {"names": " (deploy, release, reviewer, wiki)"},
    "renamed": {"name": "/git-sync"},
    "repaired": {"action": "rewritten"},
    "rule_differs": {"match": "wider"},
    "rule_too_wide": {"limit": 1000},
    "rules_over_budget": {"size": 72_000},
    "runtime_missing": {"path": f"{_STATE}/runtime/start"},
    "same_server": {"name": "github"},
    "script_missing": {"path": "~/.claude/hooks/check.sh"},
    "settings_env": {"names": "API_TOKEN"},
    "shadowed": {"winner": "~/.claude/agents/reviewer.md"},
    "shared_memory": {"projects": "~/src/my-app and ~/src/my/app"},
    "smoke_control_failed": {"evidence": "a hook that is switched off wrote its file"},
    "smoke_excluded_file_ignored": {"what": "a skill"},
    "smoke_not_loaded": {"kind": "rule", "evidence": "its codeword is missing from the answer"},
    "source_changed": {"seen": "The tool has been set up anew since the migration"},
    "stays_in_settings": {"path": ".claude/settings.json"},
    "stray_links": {"names": ".env"},
    "stricter": {"rule": "read_url(example.com)"},
    "switched_off": {"setting": "enabledPlugins"},
    "target_outside_project": {"path": _IN_PROJECT},
    "teams_version": {"path": "~/src/shop/AGENTS.md"},
    "tools_left_out": {"tools": "Grep"},
    "tracked_by_git": {"path": _IN_PROJECT},
    "unreadable": {"problem": "~/.claude/commands/release.md: it is not UTF-8"},
    "variable_not_expanded": {"places": "env"},
    "wider_unreviewed": {"path": _PROPOSAL},
    "withdrawn": {"cause": "The policy forbids it", "folder": f"{_STATE}/withdrawn/DATE-mcp-wiki-HASH"},
}


def example_message(code: str, template: str) -> str:
    try:
        return template.format(**{**_USUAL, **_OWN.get(code, {})}).strip()
    except KeyError as error:
        raise LookupError(f"Give the placeholder {error} of {code} a value in {__file__}.") from error
