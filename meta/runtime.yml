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
    - agy_preferences
    - agy_trust
    - claude_agents_symlink
plugin_routing:
  modules:
    agy_commands_import:
      action_plugin: devfleet.antigravity.agy_migration
    agy_doctor:
      action_plugin: devfleet.antigravity.agy_migration
    agy_hooks_import:
      action_plugin: devfleet.antigravity.agy_migration
    agy_mcp_merge:
      action_plugin: devfleet.antigravity.agy_migration
    agy_memory_rules:
      action_plugin: devfleet.antigravity.agy_migration
    agy_permissions_proposal:
      action_plugin: devfleet.antigravity.agy_migration
    agy_plugin_import:
      action_plugin: devfleet.antigravity.agy_migration
    agy_skills_link:
      action_plugin: devfleet.antigravity.agy_migration
    agy_subagents_import:
      action_plugin: devfleet.antigravity.agy_migration
    agy_preferences:
      action_plugin: devfleet.antigravity.agy_migration
    agy_trust:
      action_plugin: devfleet.antigravity.agy_migration
    claude_agents_symlink:
      action_plugin: devfleet.antigravity.agy_migration
