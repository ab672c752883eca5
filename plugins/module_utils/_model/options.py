"""What the user asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from .._base.errors import MigrationError
from .._base.files import is_within
from .endpoint import COMMAND, URL, Endpoint

# In the order in which they are applied: guardrails come before anything that can act.
RESOURCES = (
    *("permissions", "hooks", "skills", "commands", "subagents", "mcp", "plugins"),
    *("memory", "claudemd", "preferences", "trust"),
)
ALIASES = {"settings": ("trust", "permissions")}

# What a claim can depend on. Every host's ledger holds these words, so they never change.
INCLUDE_REPOS = "include_repos"
INCLUDE_ORPHAN_MEMORY = "include_orphan_memory"
PROMOTE_PROJECT_MCP = "promote_project_mcp"
BRIDGE_REMOTE_MCP = "bridge_remote_mcp"
APPLY_PERMISSIONS = "apply_permissions"
OPT_INS = (INCLUDE_REPOS, INCLUDE_ORPHAN_MEMORY, PROMOTE_PROJECT_MCP, BRIDGE_REMOTE_MCP, APPLY_PERMISSIONS)
# The run has the list of allow rules that a fleet's reviewer approved.
APPROVED_PERMISSIONS = "approved_permissions"
# The policy has a list of deny rules, if an empty one.
LISTS_DENY_RULES = "lists_deny_rules"
# Likewise for what it approves, and what else it gives everyone.
LISTS_ALLOW_RULES = "lists_allow_rules"
LISTS_SETTINGS = "lists_settings"
LISTS_SERVERS = "lists_mcp_servers"
# The claim is on a copy of something that was withdrawn, or on what a server or rule that is now the user's needs.
WITHDRAWN = "withdrawn"
USERS_SERVER = "users_server"
# The claim is on the developer's note or the glossary, which all resources write together.
PAGE = "page"
# The project has moved since. Until the source trusts it there, the claim cannot be renewed, and stays.
FOLLOWED = "followed"
# No option switches this on, so only a rollback withdraws the claim.
UNTIL_ROLLBACK = "until_rollback"


def select_resources(only: Sequence[str], skip: Sequence[str]) -> list[str]:
    """Each list member may itself be a comma string."""
    wanted, unwanted = _expand(only) or set(RESOURCES), _expand(skip)
    return [name for name in RESOURCES if name in wanted - unwanted]


def _expand(values: Sequence[str]) -> set[str]:
    names = {name.strip().lower() for value in values for name in value.split(",")} - {""}
    unknown = names - {*RESOURCES, *ALIASES}
    if unknown:
        known = ", ".join(sorted([*RESOURCES, *ALIASES]))
        raise MigrationError(f"Unknown resource {', '.join(sorted(unknown))}. Choose from: {known}.")
    return {resource for name in names for resource in ALIASES.get(name, (name,))}


@dataclass(frozen=True)
class Policy:
    """Company rules. An allow list of None allows everything; an empty one allows nothing."""

    allow_mcp_servers: Sequence[str] | None = None
    block_mcp_servers: Sequence[str] = ()
    allow_plugins: Sequence[str] | None = None
    block_plugins: Sequence[str] = ()
    settings: Mapping[str, Any] | None = None
    mcp_servers: Mapping[str, Any] | None = None
    min_agy_version: str | None = None
    deny_rules: Sequence[str] | None = None
    allow_rules: Sequence[str] | None = None
    never_allow_rules: Sequence[str] = ()
    fail_on_lost_guardrail: bool = False
    accept_lost_guardrails: Sequence[str] = ()

    @property
    def has_rules(self) -> bool:
        is_limited = self.allow_mcp_servers is not None or self.allow_plugins is not None
        return is_limited or any(vars(self).values())

    def against_plugin(self, names: Sequence[str]) -> str | None:
        """The key that keeps out a plugin that is known by any of these names."""
        if any(_is_named(names, pattern) for pattern in self.block_plugins):
            return "block_plugins"
        if self.allow_plugins is not None and not any(_is_named(names, pattern) for pattern in self.allow_plugins):
            return "allow_plugins"
        return None

    def against_server(self, names: Sequence[str], endpoint: Endpoint, *, is_companys: bool = False) -> str | None:
        """Likewise. One of the company's own `mcp_servers` needs no place in the allow list."""

        def listed(patterns: Sequence[str], fits: Callable[[str], bool]) -> bool:
            return any(fits(it) if it.startswith((URL, COMMAND)) else _is_named(names, it) for it in patterns)

        if listed(self.block_mcp_servers, endpoint.may_be):
            return "block_mcp_servers"
        if not (self.allow_mcp_servers is None or is_companys or listed(self.allow_mcp_servers, endpoint.is_surely)):
            return "allow_mcp_servers"
        return None


def _is_named(names: Sequence[str], pattern: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for name in names)


class Location(NamedTuple):
    """Where a source tool keeps its files. The paths keep their links."""

    folder: str
    managed_folder: str
    # What chose the folder: "option", "environment", "profile" or, for the tool's default, "".
    chosen_by: str = ""
    # The shell profiles that can give the tool another folder.
    others_in: tuple[str, ...] = ()


@dataclass(frozen=True)
class Options:
    """The modules' options, with every path absolute and free of links."""

    home: str
    home_as_given: str
    # By tool, for every tool that we know.
    locations: Mapping[str, Location]
    sources: Sequence[str] = ("claude",)
    state: str = "present"
    roots: Sequence[str] = ()
    register_projects: bool = True
    # Those that are set. True adds, False withdraws, and one that is not here keeps what the host has up to date.
    opt_ins: Mapping[str, bool] = field(default_factory=dict)
    approved_permissions: Sequence[str] | None = None
    confirm_removal: bool = False
    # A whole plan's verdict, for a run that carries out a part of that plan.
    removal_stopped: Mapping[str, str] | None = None
    subfolders: Mapping[str, Sequence[str]] | None = None
    agy_path: str | None = None
    agy_admin_dir: str = ""
    require_source: bool = False
    agy_version: str | None = None
    toml_library: str | None = None
    policy: Policy = field(default_factory=Policy)

    @property
    def is_step_of_a_plan(self) -> bool:
        return self.removal_stopped is not None

    def allows(self, opt_in: str, is_there: bool = False) -> bool:
        """Whether an item that needs this opt-in is written. `is_there` says that an earlier run wrote it."""
        return self.opt_ins.get(opt_in, is_there)

    def withdraws(self, opt_in: str) -> bool:
        return self.opt_ins.get(opt_in) is False

    def could_renew(self, condition: str) -> bool:
        """Whether this run knows enough to renew a claim that depends on it."""
        given = {
            LISTS_DENY_RULES: self.policy.deny_rules,
            LISTS_ALLOW_RULES: self.policy.allow_rules,
            LISTS_SETTINGS: self.policy.settings,
            LISTS_SERVERS: self.policy.mcp_servers,
            APPROVED_PERMISSIONS: self.approved_permissions,
        }
        return condition in (*OPT_INS, FOLLOWED) or given.get(condition) is not None

    def covers(self, project: str) -> bool:
        return not self.roots or any(is_within(project, root) for root in self.roots)
