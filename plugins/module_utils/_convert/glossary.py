"""What a model must be told in order to follow a text that was written for Claude Code."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._base.files import encode_text

MAX_BYTES = 4000
INTRODUCTION = "Some skills, agents and rules here were written for Claude Code. Read its names as follows.\n\n"

# Where agy has renamed a tool, both names are given: the model knows which one it has.
_SEARCH = "search with `run_command`, or with `grep_search`, `find_by_name` and `list_dir` if you have them"
_MEANINGS = {
    ("Read",): "`read_file` or `view_file`",
    ("Write",): "`write_file` or `write_to_file`",
    ("Edit", "MultiEdit", "NotebookEdit"): "`edit_file` or `replace_file_content`",
    ("Bash",): "`run_command`",
    ("BashOutput", "KillBash", "KillShell", "TaskOutput", "TaskStop"): "`manage_task`",
    ("Grep", "Glob", "LS"): _SEARCH,
    ("WebSearch",): "`search_web`",
    ("WebFetch",): "`read_url_content` if you have it, else fetch the address with `run_command`",
    (
        "Task",
        "Agent",
        "subagent_type",
    ): "`invoke_subagent`, whose `TypeName` names the agent (`self` for a general one)",
    ("SendMessage",): "`send_message`",
    ("TeamCreate", "TeamDelete"): "there are no teams, so start each member with `invoke_subagent`",
    ("TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"): (
        "`update_steps` if you have it, else keep a checklist in your replies"
    ),
    ("AskUserQuestion",): "`ask_question` if you have it, else ask in your reply",
    ("Skill", "SlashCommand"): "read that skill's `SKILL.md` and follow it",
    ("EnterPlanMode", "ExitPlanMode"): "present a plan, and change nothing until the user approves it",
    ("EnterWorktree", "ExitWorktree"): "run `git worktree` with `run_command`",
    ("ListMcpResourcesTool", "ReadMcpResourceTool"): "`list_resources` and `read_resource`",
    ("CronCreate", "ScheduleWakeup"): "`schedule`",
    ("ToolSearch",): "not needed, as every tool is listed",
}
TOOLS = {name: meaning for names, meaning in _MEANINGS.items() for name in names}

_WORDS = "|".join(name for name in TOOLS if re.fullmatch("[A-Z][a-z]+|LS", name))
_COINED = "|".join(name for name in TOOLS if re.fullmatch("(?:[A-Z][a-z]+){2,}", name))
# Starting with one set of letters makes the search many times faster. Each hit is then looked at closely.
_CANDIDATE = re.compile(rf"(?:{_COINED}|{_WORDS})\b")
# An ordinary word names a tool only where it is marked as one: `Read`, Task(...), "the Bash tool", "use Grep".
_MARK_BEFORE = re.compile(r"(?:\b(?:[Uu]s(?:e|ing)|via)(?: the)? [*`]{0,2}|\b[Tt]ools?:[*]{0,2} (?:\w+, )*)$")
_MARK_AFTER = re.compile(r"\(|[*`]{0,2}(?:(?:, |/|,? and |,? or )[*`]{0,2}[A-Z]\w+[*`]{0,2}){0,4}[ -][Tt]ools?\b")
_MCP_SERVER = re.compile(r"mcp__([A-Za-z0-9][\w-]{0,200}?)(?:__|(?![\w-]))")
# A name that is a slug already is never renamed, so only the others are worth looking up.
_COMMAND = re.compile(r"/(?<![\w/.~:*}>-]/)([a-z0-9-]{0,64}[A-Z_:][\w:-]{0,128})(?![\w/:-]|\.\w)")
_RUNS_CLAUDE = re.compile(
    r"claude(?<![\w./-]claude) (?:-[pcr]\b|--[a-z]{4}|(?:mcp|plugin|config) (?:add|list|install|set))"
)


def tools_in(text: str) -> list[str]:
    found = {"subagent_type"} if "subagent_type" in text else set()
    for hit in _CANDIDATE.finditer(text):
        name, start, end = hit[0], hit.start(), hit.end()
        if name in found or text[start - 1 : start].isalnum():
            continue
        if (
            (not name[1:].islower() and name != "LS")
            or text[start - 1 : end + 1] == f"`{name}`"
            or _MARK_AFTER.match(text, end)
            or _MARK_BEFORE.search(text, max(0, start - 60), start)
        ):
            found.add(name)
    return sorted(found)


def mcp_servers_in(text: str) -> list[str]:
    return sorted(set(_MCP_SERVER.findall(text)))


def commands_in(text: str) -> list[str]:
    return sorted({name.rstrip(":") for name in _COMMAND.findall(text)})


def runs_claude(text: str) -> bool:
    return bool(_RUNS_CLAUDE.search(text))


def server_meaning(server: str) -> str:
    return f"`call_mcp_tool` on the server `{server}`, with TOOL as `ToolName`"


def render(terms: Iterable[tuple[str, str]]) -> str:
    """Given names with their meanings. Past the limit, a pattern stands for the commands and servers."""
    names: dict[str, list[str]] = {}
    for name, meaning in sorted(set(terms)):
        names.setdefault(meaning, []).append(f"`{name}`")
    lines = {meaning: f"- {', '.join(listed)}: {meaning}\n" for meaning, listed in names.items()}
    if len(encode_text(text := INTRODUCTION + "".join(lines.values()))) <= MAX_BYTES:
        return text
    return (
        INTRODUCTION
        + "".join(line for meaning, line in lines.items() if meaning in _MEANINGS.values())
        + f"- `mcp__SERVER__TOOL`: {server_meaning('SERVER')}\n"
        + "- A command such as `/git:Sync_all`: the skill whose name is in lower case with hyphens, `/git-sync-all`\n"
    )
