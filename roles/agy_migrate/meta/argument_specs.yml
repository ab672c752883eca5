---
argument_specs:
  main:
    short_description: Migrate to Antigravity, or roll back
    version_added: 1.0.0
    author: devfleet.antigravity maintainers
    description:
      - Plans every resource in one read-only module run, so that bad input stops a user before the first write. Then
        calls each resource's own module where there is something to change, and prints a report.
      - The tag C(agy_migrate_<resource>) selects one resource, C(agy_migrate_settings) trust and permissions, and
        C(agy_migrate) all of them.
      - With C(tasks_from=verify), it checks each user's agy files instead, reports, and fails an unhealthy host.
    options:
      agy_migrate_state:
        description:
          - V(present) migrates, and brings an earlier migration up to date.
          - V(detached) migrates, and copies what agy still uses from the source's folder. No later run reads that
            source, whatever its state, until the home is rolled back.
          - V(absent) rolls back. It needs neither the source nor any opt-in, and keeps what the user has edited since.
        type: str
        choices: [present, detached, absent]
        default: present
      agy_migrate_confirm_removal:
        description:
          - Go ahead with a removal that was stopped because it takes most of what came from a source, because that
            source was replaced, emptied or moved, or because a rollback would take the only copies.
        type: bool
        default: false
      agy_migrate_sources:
        description: The tools to migrate from.
        type: list
        elements: str
        choices: [claude, codex]
        default: [claude]
      agy_migrate_only:
        description:
          - The resources to work on; all if empty. What an earlier run did for the others is left alone.
          - They are V(permissions), V(hooks), V(skills), V(commands), V(subagents), V(mcp), V(plugins), V(memory),
            V(claudemd), V(preferences) and V(trust). V(settings) stands for V(trust) and V(permissions).
        type: list
        elements: str
        default: []
      agy_migrate_skip:
        description: The resources to leave alone, named as in O(agy_migrate_only).
        type: list
        elements: str
        default: []
      agy_migrate_roots:
        description: Only projects in these folders are in scope. By default, all that the source recorded.
        type: list
        elements: str
        default: []
      agy_migrate_register_projects:
        description: Register each repository that gets content in C(.agents/) as an agy project.
        type: bool
        default: true
      agy_migrate_include_repos:
        description: Write into the git repositories that the source trusts.
        type: bool
      agy_migrate_include_orphan_memory:
        description: Make global the notes whose project folder is gone.
        type: bool
      agy_migrate_promote_project_mcp:
        description: Merge approved project servers into the global file, renamed where names clash.
        type: bool
      agy_migrate_bridge_remote_mcp:
        description: Reach SSE servers, and remote servers that use variables, through C(npx mcp-remote).
        type: bool
      agy_migrate_apply_permissions:
        description:
          - Apply the allow rules of the proposal on the host or, with O(agy_migrate_review_dir), those of the approved
            file.
        type: bool
      agy_migrate_home:
        description:
          - The home to work on. By default that of the user. In the other paths on the host, V(~) is this home.
          - When it is set, E(CLAUDE_CONFIG_DIR) and E(CODEX_HOME) count only if that home's shell profiles set them.
        type: str
      agy_migrate_claude_dir:
        description:
          - Claude Code's folder. By default E(CLAUDE_CONFIG_DIR), also from a shell profile, else C(~/.claude).
        type: str
      agy_migrate_claude_managed_dir:
        description: The folder of Claude Code's managed settings. By default the system's.
        type: str
      agy_migrate_codex_dir:
        description: Codex's folder. By default E(CODEX_HOME), also from a shell profile, else C(~/.codex).
        type: str
      agy_migrate_codex_managed_dir:
        description: The folder of Codex's system-wide configuration. By default C(/etc/codex).
        type: str
      agy_migrate_agy_path:
        description: The agy program. By default it is looked for on E(PATH) and in the usual install folders.
        type: str
      agy_migrate_agy_admin_dir:
        description: The folder of agy's C(admin_settings.json). By default the system's.
        type: str
      agy_migrate_agy_version:
        description: The agy version whose tool names agents get. By default the host's, else the newest known.
        type: str
      agy_migrate_users:
        description:
          - The accounts to migrate, each as itself through C(become). One's failure stops no other.
          - V(all) stands for every account that has a Claude Code or Codex setup, or an earlier migration.
          - If empty, the user that Ansible runs as on the host.
        type: list
        elements: str
        default: []
      agy_migrate_min_uid:
        description: For V(all) users. The lowest user id to consider. By default 1000, or 501 on macOS.
        type: int
      agy_migrate_exclude_users:
        description: For V(all) users. Accounts to leave out. Names may hold the wildcards V(*) and V(?).
        type: list
        elements: str
        default: []
      agy_migrate_policy:
        description:
          - Company rules, as in the C(policy) option of M(devfleet.antigravity.agy_migration).
          - It is checked against C(schemas/policy.schema.json), for which the controller needs C(jsonschema).
        type: dict
        default: {}
      agy_migrate_review_dir:
        description:
          - A folder on the controller. Each user's proposed allow rules are collected in its C(proposed/), in check
            mode too. Only a file that a reviewer has moved to its C(approved/) is ever applied.
        type: path
      agy_migrate_report_dir:
        description:
          - A folder on the controller for C(report.json), C(report.html) and the host lists for C(--limit). They are
            written in check mode too.
        type: path
      agy_migrate_one_pass:
        description: Apply all resources in one module run, with the same result. A rollback always does.
        type: bool
        default: false
      agy_migrate_run_agy:
        description: For C(verify). Add agy's own checks that need no login, where agy is found.
        type: bool
        default: true
      agy_migrate_extra_path:
        description: For C(verify). More folders in which to look for the programs of MCP servers and hooks.
        type: list
        elements: str
        default: []
      agy_migrate_smoke:
        description: For C(verify). Also run the live smoke test, which needs a logged-in agy and sends three prompts.
        type: bool
        default: false
      agy_migrate_smoke_model:
        description: The model of the smoke test. By default, agy's own choice.
        type: str
      agy_migrate_smoke_timeout:
        description: The seconds that each call to agy may take in the smoke test.
        type: int
        default: 120
