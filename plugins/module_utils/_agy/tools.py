"""The tool names that an agent may list. agy refuses to start an agent that names one it does not have."""

from __future__ import annotations

from .binary import Version

Toolset = dict[str, tuple[str, ...]]

_SHELL = ("run_command", "manage_task")
_CURRENT: Toolset = {
    "Read": ("read_file",),
    # Searching goes through the shell now, which a read-only agent must not gain.
    "Grep": ("read_file",),
    "Edit": ("edit_file",),
    "Write": ("write_file",),
    "Bash": _SHELL,
    "WebSearch": ("search_web",),
}
_BEFORE_RENAME: Toolset = {
    "Read": ("view_file",),
    "Grep": ("grep_search",),
    "Glob": ("find_by_name",),
    "LS": ("list_dir",),
    "Edit": ("replace_file_content", "multi_replace_file_content"),
    "Write": ("write_to_file",),
    "Bash": _SHELL,
    "WebSearch": ("search_web",),
    "WebFetch": ("read_url_content",),
}
# The rename came unannounced between 1.2 and 1.5. These names are known to work on both sides of it.
_EITHER_SIDE: Toolset = {
    "Read": ("view_file",),
    "Grep": ("view_file",),
    "Edit": ("replace_file_content",),
    "Bash": _SHELL,
    "WebSearch": ("search_web",),
}


def toolset(version: Version | None) -> Toolset:
    """agy's tools for each of Claude Code's. With no version, the newest known."""
    if version is None or version >= (1, 5):
        return _CURRENT
    return _BEFORE_RENAME if version < (1, 3) else _EITHER_SIDE
