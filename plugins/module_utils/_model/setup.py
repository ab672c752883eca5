"""A developer's setup, in terms that no longer depend on the tool it came from.

Only what the source tool would use is here. Its reader reports everything else: off, shadowed, malformed.
`tool` names the source of an item. `Setup` fills it in.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from .._formats.frontmatter import Document
from .findings import Reason, Subject

NOTHING: Mapping[str, Any] = MappingProxyType({})
GUARDING_EVENTS = ("PreToolUse", "PermissionRequest")


class Project(NamedTuple):
    path: str
    trusted: bool
    # The root of the git repository that holds it, or "". A home folder under git is not one.
    repository: str


class TrustedFolder(NamedTuple):
    path: str
    origin: str
    tool: str = ""


class Skill(NamedTuple):
    name: str
    # The folder that holds its SKILL.md.
    path: str
    document: Document
    # The projects that switch it off.
    off_in: Sequence[str] = ()


class SkillFolder(NamedTuple):
    path: str
    project: Project | None
    skills: Sequence[Skill]
    # Names in the folder that the source tool does not load as skills.
    passed_over: Sequence[str]
    # The source tool reads a project's .agents/skills, as agy does.
    shares_agys_folder: bool = False
    tool: str = ""


class Command(NamedTuple):
    name: str
    origin: str
    project: Project | None
    document: Document
    # Whose placeholders its text has: claude or codex.
    dialect: str = "claude"
    tool: str = ""
    off_in: Sequence[str] = ()


class Agent(NamedTuple):
    name: str
    origin: str
    project: Project | None
    description: str
    prompt: str
    # In Claude Code's tool names. None is every tool.
    tools: Sequence[str] | None = None
    disallowed_tools: Sequence[str] = ()
    ignored_fields: Sequence[str] = ()
    # The matchers of the PreToolUse hooks in its own frontmatter.
    checked_by_hooks: Sequence[str] = ()
    # The skills that it starts out with, by name.
    skills: Sequence[str] = ()
    tool: str = ""


class Server(NamedTuple):
    name: str
    origin: str
    project: Project | None
    # stdio, http, sse or ws.
    transport: str
    command: str = ""
    args: Sequence[str] = ()
    env: Mapping[str, str] = NOTHING
    url: str = ""
    headers: Mapping[str, str] = NOTHING
    cwd: str = ""
    # It is a plugin's, and must still start where the session did.
    starts_in_workspace: bool = False
    # Time limits, or 0.
    start_seconds: int = 0
    call_seconds: int = 0
    oauth_client: str = ""
    is_disabled: bool = False
    # None is every tool.
    enabled_tools: Sequence[str] | None = None
    disabled_tools: Sequence[str] = ()
    # Whether `${VAR}` and `${VAR:-default}` in the fields above are variables or plain text.
    expands_variables: bool = True
    # The variables that a local server inherits besides the basic ones. None is all.
    inherits: Sequence[str] | None = None
    # Whether the source tool keeps well-known API keys from a remote server that asks for them.
    withholds_keys: bool = True
    differences: Sequence[Reason] = ()
    tool: str = ""


class Instruction(NamedTuple):
    name: str
    origin: str
    # The repository whose rules it joins. None is the user's own.
    project: Project | None
    text: str
    # The absolute path of the only folder in which it applies; "" is its whole scope.
    folder: str = ""
    globs: Sequence[str] = ()
    # Not for colleagues, even where git tracks its source.
    is_personal: bool = False
    # It is a folder's AGENTS.md, which agy may load by itself. Its text is as it stands in the file.
    is_agents_file: bool = False
    tool: str = ""


class InstructionFile(NamedTuple):
    """A CLAUDE.md that an AGENTS.md beside it can stand for."""

    path: str
    project: Project
    # What already stands there as AGENTS.md: "nothing" (or just that link), "same" text, or "different".
    neighbour: str
    # Its size, and what it becomes if it is too long for a link.
    size: int = 0
    as_rule: Instruction | None = None
    tool: str = ""


class Preference(NamedTuple):
    # `statusLine`, whose value is a command, or `editorMode`.
    name: str
    origin: str
    value: Any
    tool: str = ""


class Note(NamedTuple):
    # The path below the memory folder, without `.md`.
    name: str
    origin: str
    description: str
    text: str


class Memory(NamedTuple):
    path: str
    # None for memory that applies everywhere, and for an orphan.
    project: Project | None
    # The index, if there is one, comes first.
    notes: Sequence[Note]
    is_orphan: bool = False
    # It belongs to sessions that start in the home folder.
    is_of_home: bool = False
    # The linked worktrees of its project, which share it.
    worktrees: Sequence[str] = ()
    tool: str = ""


class Handler(NamedTuple):
    name: str
    event: str
    # As the hook adapter takes them.
    fields: Mapping[str, Any]
    # It runs in the background, and may wake the agent.
    wakes: bool = False

    def subject(self, resource: str, origin: str) -> Subject:
        is_guardrail = self.event in GUARDING_EVENTS and not self.fields.get("async")
        return Subject(resource, "hook", self.name, origin, is_guardrail)


class Hooks(NamedTuple):
    """The handlers of one file."""

    name: str
    origin: str
    project: Project | None
    handlers: Sequence[Handler]
    # More of the adapter's configuration: `env`, `settings_env`, `project_env`, `not_in`, `not_at`, `dialect`.
    settings: Mapping[str, Any] = NOTHING
    tool: str = ""

    @property
    def is_from_codex(self) -> bool:
        return self.settings.get("dialect") == "codex"


class Rules(NamedTuple):
    """The permission rules of one file, in Claude Code's syntax."""

    origin: str
    project: Project | None
    # The folder that a path rule with one leading slash starts from.
    anchor: str
    allow: Sequence[Any] = ()
    ask: Sequence[Any] = ()
    deny: Sequence[Any] = ()
    # The mode, the sandbox and the limits on folders, by Claude Code's dotted names.
    modes: Mapping[str, Any] = NOTHING
    # Its deny and ask rules are read from the checkout at each call. With no project, that goes for every checkout.
    is_read_live: bool = False
    # Its allow rules also hold for a session that starts below the project's top.
    reaches_subfolders: bool = True
    tool: str = ""


class Plugin(NamedTuple):
    id: str
    name: str
    # A path that stands for the plugin whatever its version, for the ledger.
    origin: str
    project: Project | None
    root: str
    # Links in the plugin may lead anywhere in this folder.
    boundary: str
    data_folder: str
    # description, version and the like.
    about: Mapping[str, str]
    # The user's non-secret answers to the plugin's options.
    options: Mapping[str, str]
    skills: Sequence[Skill]
    commands: Sequence[Command]
    agents: Sequence[Agent]
    servers: Sequence[Server]
    hooks: Hooks
    # The projects in which it is switched off.
    off_in: Sequence[str] = ()
    differences: Sequence[Reason] = ()
    tool: str = ""
