"""What the user asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from .._base.errors import MigrationError
from .._base.files import is_within
from .findings import BY_POLICY, Reason

# In the order in which they are applied: guardrails come before anything that can act.
RESOURCES = ("permissions", "hooks", "skills", "commands", "subagents", "mcp", "plugins", "memory", "claudemd", "trust")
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
# The claim is on a copy of something that was withdrawn, or on the runtime for a server that is now the user's.
WITHDRAWN = "withdrawn"
USERS_SERVER = "users_server"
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
    deny_rules: Sequence[str] | None = None
    never_allow_rules: Sequence[str] = ()
    fail_on_lost_guardrail: bool = False

    def refusal(self, kind: str, *names: str) -> Reason | None:
        """Why one of the `mcp_servers` or `plugins`, known by any of these names, must stay out."""

        def listed(patterns: Sequence[str]) -> bool:
            return any(fnmatchcase(name.lower(), pattern.lower()) for name in names for pattern in patterns)

        allowed = getattr(self, f"allow_{kind}")
        if listed(getattr(self, f"block_{kind}")):
            return BY_POLICY.saying(rule=f"block_{kind}")
        if allowed is not None and not listed(allowed):
            return BY_POLICY.saying(rule=f"allow_{kind}")
        return None


class Location(NamedTuple):
    """Where a source tool keeps its files. The paths keep their links."""

    folder: str
    managed_folder: str
    # What chose the folder: "option", "environment" or, for the tool's default, "".
    chosen_by: str = ""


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
    agy_path: str | None = None
    require_source: bool = False
    agy_version: str | None = None
    toml_library: str | None = None
    policy: Policy = field(default_factory=Policy)

    def allows(self, opt_in: str, is_there: bool = False) -> bool:
        """Whether an item that needs this opt-in is written. `is_there` says that an earlier run wrote it."""
        return self.opt_ins.get(opt_in, is_there)

    def withdraws(self, opt_in: str) -> bool:
        return self.opt_ins.get(opt_in) is False

    def could_renew(self, condition: str) -> bool:
        """Whether this run knows enough to renew a claim that depends on it."""
        given = {LISTS_DENY_RULES: self.policy.deny_rules, APPROVED_PERMISSIONS: self.approved_permissions}
        return condition in OPT_INS or given.get(condition) is not None

    def covers(self, project: str) -> bool:
        return not self.roots or any(is_within(project, root) for root in self.roots)
