"""The tools that we migrate from. Of two that have the same item, it moves from the one that is listed first."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    # Ansible ships only what an import statement names. Importing it here would compile every reader in every run.
    from .claude import source as claude  # noqa: F401
    from .codex import source as codex  # noqa: F401


class Tool(NamedTuple):
    """Its folder here has a `source.py` with a class `Source`. It gets the options `<name>_dir` and so on."""

    title: str
    # In the home, and the variable that moves it.
    folder: str
    variable: str
    managed_folder: str
    managed_folder_on_macos: str
    # What else in a home shows that the tool is in use.
    signs: tuple[str, ...]
    # Globs for what the tool keeps for itself at the top of its folder: credentials, transcripts, settings, caches.
    never_copied: tuple[str, ...]


TOOLS = {
    "claude": Tool(
        "Claude",
        ".claude",
        "CLAUDE_CONFIG_DIR",
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        (".claude.json",),
        (
            *("settings*.json", "*-settings.json", ".config.json", "backups", "*.jsonl", "projects", "sessions"),
            *("transcripts", "todos", "tasks", "plans", "jobs", "file-history", "shell-snapshots", "session-env"),
            *("debug", "telemetry", "statsig", "ide", "*cache", "local", "downloads"),
        ),
    ),
    "codex": Tool(
        "Codex",
        ".codex",
        "CODEX_HOME",
        "/etc/codex",
        "/etc/codex",
        (),
        ("*config.toml", "*.jsonl", "*.sqlite*", "*sessions", "shell_snapshots", "memories", "log", "*cache"),
    ),
}
