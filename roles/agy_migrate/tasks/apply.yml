---
# Guardrails come before anything that can act.
- name: apply | Work as the user
  vars:
    ansible_become: "{{ __agy_migrate_account.become }}"
    ansible_become_user: "{{ __agy_migrate_account.become_user }}"
    ansible_python_interpreter: "{{ __agy_migrate_host.python }}"
  block:
    - name: apply | Apply deny and ask rules, and propose allow rules
      devfleet.antigravity.agy_permissions_proposal: &as_planned
        # One resource alone cannot tell that most of a source would go.
        removal_stopped: "{{ __agy_migrate_plan.removal_stopped }}"
        subfolders: "{{ __agy_migrate_plan.subfolders }}"
      when: "'permissions' in __agy_migrate_host.resources and __agy_migrate_plan.resources.permissions.changed"
      register: __agy_migrate_permissions

    - name: apply | Import hooks
      devfleet.antigravity.agy_hooks_import: *as_planned
      when: "'hooks' in __agy_migrate_host.resources and __agy_migrate_plan.resources.hooks.changed"
      register: __agy_migrate_hooks

    - name: apply | Link skills
      devfleet.antigravity.agy_skills_link: *as_planned
      when: "'skills' in __agy_migrate_host.resources and __agy_migrate_plan.resources.skills.changed"
      register: __agy_migrate_skills

    - name: apply | Import commands as skills
      devfleet.antigravity.agy_commands_import: *as_planned
      when: "'commands' in __agy_migrate_host.resources and __agy_migrate_plan.resources.commands.changed"
      register: __agy_migrate_commands

    - name: apply | Import subagents
      devfleet.antigravity.agy_subagents_import: *as_planned
      when: "'subagents' in __agy_migrate_host.resources and __agy_migrate_plan.resources.subagents.changed"
      register: __agy_migrate_subagents

    - name: apply | Merge MCP servers
      devfleet.antigravity.agy_mcp_merge: *as_planned
      when: "'mcp' in __agy_migrate_host.resources and __agy_migrate_plan.resources.mcp.changed"
      register: __agy_migrate_mcp

    - name: apply | Import plugins
      devfleet.antigravity.agy_plugin_import: *as_planned
      when: "'plugins' in __agy_migrate_host.resources and __agy_migrate_plan.resources.plugins.changed"
      register: __agy_migrate_plugins

    - name: apply | Turn memory and instructions into rules
      devfleet.antigravity.agy_memory_rules: *as_planned
      when: "'memory' in __agy_migrate_host.resources and __agy_migrate_plan.resources.memory.changed"
      register: __agy_migrate_memory

    - name: apply | Link AGENTS.md to CLAUDE.md
      devfleet.antigravity.claude_agents_symlink: *as_planned
      when: "'claudemd' in __agy_migrate_host.resources and __agy_migrate_plan.resources.claudemd.changed"
      register: __agy_migrate_claudemd

    - name: apply | Carry over the status line, editor mode and output style
      devfleet.antigravity.agy_preferences: *as_planned
      when: "'preferences' in __agy_migrate_host.resources and __agy_migrate_plan.resources.preferences.changed"
      register: __agy_migrate_preferences

    - name: apply | Trust the same folders
      devfleet.antigravity.agy_trust: *as_planned
      when: "'trust' in __agy_migrate_host.resources and __agy_migrate_plan.resources.trust.changed"
      register: __agy_migrate_trust
