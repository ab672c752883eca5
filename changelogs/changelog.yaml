---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release. It migrates Claude Code and Codex setups
        to the Antigravity CLI, on one laptop or a fleet, verifies the result and
        rolls it back. The ledger on a host has format 1.
    fragments:
      - 1.0.0.yml
    modules:
      - description: List the accounts that have a Claude Code or Codex setup
        name: agy_accounts
        namespace: ''
      - description: Turn slash commands into agy skills
        name: agy_commands_import
        namespace: ''
      - description: Find what agy would silently ignore
        name: agy_doctor
        namespace: ''
      - description: Run Claude Code hooks under agy
        name: agy_hooks_import
        namespace: ''
      - description: Merge MCP servers into agy's configuration
        name: agy_mcp_merge
        namespace: ''
      - description: Turn memory and instructions into agy rules
        name: agy_memory_rules
        namespace: ''
      - description: Plan or apply a whole migration to agy in one run
        name: agy_migration
        namespace: ''
      - description: Apply deny and ask rules in agy, and propose allow rules
        name: agy_permissions_proposal
        namespace: ''
      - description: Convert Claude Code plugins into agy plugins
        name: agy_plugin_import
        namespace: ''
      - description: Check the agy\_migrate role's variables and list its users
        name: agy_prepare
        namespace: ''
      - description: Send one prompt to agy and return its answer
        name: agy_prompt
        namespace: ''
      - description: Report on a run of the agy\_migrate role
        name: agy_report
        namespace: ''
      - description: Make Claude Code skills available to agy
        name: agy_skills_link
        namespace: ''
      - description: Show that a logged\-in agy loads a rule, a skill, an agent and
          a hook
        name: agy_smoke
        namespace: ''
      - description: Convert subagents for agy
        name: agy_subagents_import
        namespace: ''
      - description: Trust in agy the folders that Claude Code trusts
        name: agy_trust
        namespace: ''
      - description: Link AGENTS.md to CLAUDE.md in repositories
        name: claude_agents_symlink
        namespace: ''
    objects:
      role:
        - description: Migrate to Antigravity, or roll back
          name: agy_migrate
          namespace: null
    plugins:
      lookup:
        - description: List the users for whom a step of the agy\_migrate role is
            due
          name: agy_due
          namespace: null
        - description: Steer the plays of the collection's playbooks
          name: agy_rollout
          namespace: null
    release_date: '2027-01-02'
