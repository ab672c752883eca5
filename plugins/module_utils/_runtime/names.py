"""What Claude Code and agy call the same tools and their arguments."""

from __future__ import annotations

# agy's tool -> Claude's tool, and agy's argument for each of Claude's. agy 1.5 renamed the file tools.
TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "run_command": ("Bash", {"command": "CommandLine"}),
    "read_file": ("Read", {"file_path": "Path"}),
    "view_file": ("Read", {"file_path": "AbsolutePath"}),
    "write_file": ("Write", {"file_path": "Path", "content": "Content"}),
    "write_to_file": ("Write", {"file_path": "TargetFile", "content": "CodeContent"}),
    "edit_file": ("Edit", {"file_path": "Path", "old_string": "Target", "new_string": "Replacement"}),
    "replace_file_content": (
        "Edit",
        {
            "file_path": "TargetFile",
            "old_string": "TargetContent",
            "new_string": "ReplacementContent",
            "replace_all": "AllowMultiple",
        },
    ),
    "multi_replace_file_content": ("MultiEdit", {"file_path": "TargetFile"}),
    "grep_search": ("Grep", {"pattern": "Query", "path": "SearchPath"}),
    "find_by_name": ("Glob", {"pattern": "Pattern", "path": "SearchDirectory"}),
    "list_dir": ("LS", {"path": "DirectoryPath"}),
    "search_web": ("WebSearch", {"query": "query"}),
    "read_url_content": ("WebFetch", {"url": "Url"}),
    "invoke_subagent": ("Agent", {"prompt": "Prompt", "description": "Role", "subagent_type": "TypeName"}),
}
CLAUDE_TOOLS = frozenset(tool for tool, _arguments in TOOLS.values())
READING_TOOLS = ("Read", "Grep", "Glob", "LS")
WRITING_TOOLS = ("Edit", "Write", "MultiEdit")
MCP_TOOL = "call_mcp_tool"

_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")


def canonical(tool: str) -> str:
    return "Agent" if tool == "Task" else tool


def is_plain(text: str, also: str = "") -> bool:
    """Whether the text has only the characters of a tool name, and those in `also`."""
    return set(text) - _PLAIN <= set(also)


def sanitised(name: str, filler: str = "_") -> str:
    """A server's or tool's name as it appears in `mcp__<server>__<tool>`."""
    return "".join(character if character in _PLAIN else filler for character in name)


def listed_in(matcher: str) -> list[str] | None:
    """The exact names that a Claude hook matcher lists, or None if it is a regular expression."""
    if not is_plain(matcher, also=" ,|"):
        return None
    return [canonical(name.strip()) for name in matcher.replace(",", "|").split("|") if name.strip()]
