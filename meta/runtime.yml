---
requires_ansible: ">=2.16.0"
action_groups:
  migrate:
    - agy_commands_import
    - agy_hooks_import
    - agy_mcp_merge
    - agy_memory_rules
    - agy_migration
    - agy_permissions_proposal
    - agy_plugin_import
    - agy_skills_link
    - agy_subagents_import
    - agy_trust
    - claude_agents_symlink
