"""agy's tools, and what Claude Code calls them. A new or renamed one goes here and in _agy/tools.py."""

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
SUBAGENT_TOOL = "invoke_subagent"
QUESTION_TOOL = "ask_question"
MCP_TOOL = "call_mcp_tool"
RESERVED_AGENTS = ("self", "browser", "research", "deepagent", "review-agent", "image-generator")

# Claude Code's tools whose calls a current agy never makes, and the tools that it does that work with instead.
ABSENT: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("Grep", "Glob", "LS", "PowerShell", "Monitor"), ("Bash",)),
    **dict.fromkeys(("MultiEdit", "NotebookEdit"), ("Edit", "Write")),
    **dict.fromkeys(("NotebookRead", "Skill"), ("Read",)),
    **dict.fromkeys(("ExitPlanMode", "EnterPlanMode", "AskUserQuestion", "SlashCommand", "TodoWrite"), ()),
    **dict.fromkeys(("TaskCreate", "TaskUpdate", "EnterWorktree", "ExitWorktree", "CronCreate", "SendMessage"), ()),
}
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
# What a handler's `reads` may list: the inputs that take work to make.
TRANSCRIPT, RESULT = "transcript", "tool_response"
# Our named hooks in agy's hooks.json are this and an event.
HOOK_PREFIX = "agy-migrate-"
