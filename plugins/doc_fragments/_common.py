# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  home:
    description:
      - The home to work on. By default, that of the user who runs the module. That user must own it.
      - When it is set, E(CLAUDE_CONFIG_DIR) and E(CODEX_HOME) count only if that home's shell profiles set them.
      - In the other options, V(~) and relative paths start from this home.
    type: str
  agy_path:
    description: The agy program. By default it is looked for on E(PATH) and in the usual install folders.
    type: str
  agy_admin_dir:
    description:
      - The folder of agy's C(admin_settings.json). By default C(/etc/antigravity), or on macOS
        C(/Library/Application Support/Antigravity).
    type: str
    version_added: 2.0.0
requirements:
  - Python 3.9 or newer, on Linux, macOS or WSL
"""

    SOURCES = r"""
options:
  sources:
    description:
      - The tools to migrate from. What both have migrates once.
      - What an earlier run took from a tool that is not listed is left alone.
    type: list
    elements: str
    choices: [claude, codex]
    default: [claude]
  codex_dir:
    description: Codex's folder. By default E(CODEX_HOME), also from a shell profile, else C(~/.codex).
    type: str
  codex_managed_dir:
    description: The folder of Codex's system-wide settings. By default C(/etc/codex).
    type: str
  claude_dir:
    description: Claude Code's folder. By default E(CLAUDE_CONFIG_DIR), also from a shell profile, else C(~/.claude).
    type: str
  claude_managed_dir:
    description:
      - The folder of Claude Code's managed settings. By default C(/etc/claude-code), or on macOS
        C(/Library/Application Support/ClaudeCode).
    type: str
"""

    SCOPE = r"""
options:
  roots:
    description:
      - Only projects in these folders are in scope. What an earlier run did for others is left alone.
      - By default the projects that the source recorded or, if it recorded none, the repositories in the home.
    type: list
    elements: str
    default: []
  toml_library:
    description:
      - Internal; do not set it. When O(sources) has V(codex), the controller fills it with its TOML library, so that
        the host needs none and Codex's settings never leave the host.
    type: str
  policy:
    description: Company rules. Names may hold the wildcards V(*) and V(?), and letter case is ignored in them.
    type: dict
    suboptions:
      allow_mcp_servers:
        description:
          - If given, only these servers move. V(url:https://mcp.example.com) matches an address,
            V(command:npx @example/server) the start of a command line, and anything else a name.
          - A plugin's server is also known as C(plugin:server).
        type: list
        elements: str
      block_mcp_servers:
        description:
          - These servers never move. The patterns are those of O(policy.allow_mcp_servers), but an address or a
            program matches anywhere in a command line.
        type: list
        elements: str
        default: []
      allow_plugins:
        description: If given, only these plugins move. Each is known as C(name) and as C(name@marketplace).
        type: list
        elements: str
      block_plugins:
        description: These plugins never move.
        type: list
        elements: str
        default: []
      settings:
        description:
          - Keys of agy's C(settings.json) for everyone. They beat a source's value, but not the user's own in agy.
          - A run without this key leaves earlier ones in place. One that it no longer lists is taken back.
        type: dict
        version_added: 2.0.0
      mcp_servers:
        description:
          - Servers for everyone, by name, as in agy's C(mcp_config.json). A user's own server keeps its name.
          - A run without this key leaves earlier ones in place. One that it no longer lists is taken back.
        type: dict
        version_added: 2.0.0
      min_agy_version:
        description: Fail before any write if agy is older than this, or is not installed. A rollback ignores it.
        type: str
        version_added: 2.0.0
      deny_rules:
        description:
          - Deny rules for everyone, in Claude Code's syntax or agy's, on hosts with nothing to migrate too.
          - A run without this key leaves earlier ones in place. An empty list takes them back.
        type: list
        elements: str
      allow_rules:
        description:
          - Rules in Claude Code's syntax or agy's. A user's own allow rule that one of them covers is applied without a
            review, unless C(apply_permissions) is V(false). Nobody gets a rule that they did not have.
          - A run without this key leaves earlier ones in place. One that it no longer covers is taken back.
        type: list
        version_added: 2.0.0
        elements: str
      never_allow_rules:
        description: agy rules. An allow rule that overlaps one, by being wider or narrower, is never applied.
        type: list
        elements: str
        default: []
      fail_on_lost_guardrail:
        description: Fail before any write if a deny rule, ask rule, blocking hook or sandbox would not hold under agy.
        type: bool
        default: false
      accept_lost_guardrails:
        description:
          - Reason codes, such as V(hook_type), that O(policy.fail_on_lost_guardrail) lets pass.
          - Their findings still say that a guardrail is lost.
        type: list
        version_added: 2.0.0
        elements: str
        default: []
"""

    MIGRATION = r"""
options:
  state:
    description:
      - V(present) migrates, and brings an earlier migration up to date.
      - V(detached) migrates, and copies what agy still uses from the source's folder. No later run reads that
        source, whatever its state, until the home is rolled back. It was added in version 2.0.0.
      - V(absent) rolls back. It needs neither the source nor any opt-in, and keeps what the user has edited since.
    type: str
    choices: [present, detached, absent]
    default: present
  confirm_removal:
    description:
      - Go ahead with a removal that was stopped because it takes most of what came from a source, because that source
        was replaced, emptied or moved, or because a rollback would take the only copies.
    type: bool
    version_added: 2.0.0
    default: false
  removal_stopped:
    description:
      - For a task that carries out one resource of a plan from M(devfleet.antigravity.agy_migration), the key of this
        name in that plan's result. One resource alone cannot tell whether most of a source is gone.
    type: dict
    version_added: 2.0.0
  subfolders:
    description:
      - For such a task too, the key of this name in the plan's result. The repositories in it are not searched again.
    type: dict
    version_added: 3.0.0
  brief:
    description: Return counts in place of the changes, and of the findings that need nobody. Faster on large homes.
    type: bool
    default: false
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
  diff_mode:
    description: Can show what it changes.
    support: full
    details: Any text can hold a token, so the diff describes files and masks the values in JSON entries.
  idempotent:
    description: A second run with the same input changes nothing.
    support: full
notes:
  - The source is only read. Nothing that the user wrote or edited in agy's files is overwritten.
  - O(include_repos), O(include_orphan_memory), O(promote_project_mcp), O(bridge_remote_mcp) and O(apply_permissions)
    have three values. V(true) adds. Unset keeps what an earlier run added, and brings it up to date. V(false)
    withdraws it.
  - All the migration modules take the same options, so that C(module_defaults) can set them once for the group
    C(devfleet.antigravity.migrate).
"""

    REPOSITORIES = r"""
options:
  include_repos:
    description: Write into the git repositories that the source trusts.
    type: bool
"""

    PROJECTS = r"""
options:
  register_projects:
    description: Register each repository that gets content in C(.agents/) as an agy project.
    type: bool
    default: true
"""

    MEMORY = r"""
options:
  include_orphan_memory:
    description: Make global the notes whose project folder is gone.
    type: bool
"""

    PROMOTION = r"""
options:
  promote_project_mcp:
    description: Merge approved project servers into the global file, renamed where names clash.
    type: bool
"""

    BRIDGE = r"""
options:
  bridge_remote_mcp:
    description:
      - Reach SSE servers, and remote servers that use variables, through
        C(npx mcp-remote). That downloads the package when agy first starts such a server.
    type: bool
"""

    ALLOW_RULES = r"""
options:
  apply_permissions:
    description: Apply the allow list of the proposal.
    type: bool
"""

    PERMISSIONS = r"""
options:
  approved_permissions:
    description: The rules that O(apply_permissions=true) applies, in place of the host's proposal.
    type: list
    elements: str
  return_proposal:
    description: Return the proposal, so that it can be reviewed on the controller.
    type: bool
    default: false
  require_source:
    description: Leave a home with no source tool alone, even where O(policy) has something for everyone.
    type: bool
    default: false
"""

    AGENTS = r"""
options:
  agy_version:
    description:
      - The agy version to write for. It decides the tool names of agents, and whether a hook can approve a call.
      - By default what C(agy --version) says or, with no agy on the host, the newest known.
    type: str
"""

    # Listed last, since the first description of an option is the one that counts.
    WITHOUT_EFFECT = r"""
options:
  include_repos:
    description: No effect on this module.
    type: bool
  register_projects:
    description: No effect on this module.
    type: bool
    default: true
  include_orphan_memory:
    description: No effect on this module.
    type: bool
  promote_project_mcp:
    description: No effect on this module.
    type: bool
  bridge_remote_mcp:
    description: No effect on this module.
    type: bool
  apply_permissions:
    description: No effect on this module.
    type: bool
  approved_permissions:
    description: No effect on this module.
    type: list
    elements: str
  return_proposal:
    description: No effect on this module.
    type: bool
    default: false
  require_source:
    description: No effect on this module.
    type: bool
    default: false
  agy_version:
    description: No effect on this module.
    type: str
"""
