---
# Guardrails come before anything that can act. A user drops out of the loops at their first failure.
- name: apply | Work as each user
  module_defaults:
    group/devfleet.antigravity.migrate: "{{ __agy_migrate_account.arguments }}"
  vars:
    ansible_become: "{{ __agy_migrate_account.become }}"
    ansible_become_user: "{{ __agy_migrate_account.become_user }}"
  ignore_errors: true  # noqa: ignore-errors (every task registers its result, and report.yml fails the host)
  ignore_unreachable: true
  tags: [always]
  block:
    - name: apply | Apply deny and ask rules, and propose allow rules
      devfleet.antigravity.agy_permissions_proposal:
      loop: "{{ query('devfleet.antigravity.agy_due', 'permissions') }}"
      loop_control: &each_user
        loop_var: __agy_migrate_due
        label: "{{ __agy_migrate_due.name }}"
      register: __agy_migrate_permissions

    - name: apply | Import hooks
      devfleet.antigravity.agy_hooks_import:
      loop: "{{ query('devfleet.antigravity.agy_due', 'hooks') }}"
      loop_control: *each_user
      register: __agy_migrate_hooks

    - name: apply | Link skills
      devfleet.antigravity.agy_skills_link:
      loop: "{{ query('devfleet.antigravity.agy_due', 'skills') }}"
      loop_control: *each_user
      register: __agy_migrate_skills

    - name: apply | Import commands as skills
      devfleet.antigravity.agy_commands_import:
      loop: "{{ query('devfleet.antigravity.agy_due', 'commands') }}"
      loop_control: *each_user
      register: __agy_migrate_commands

    - name: apply | Import subagents
      devfleet.antigravity.agy_subagents_import:
      loop: "{{ query('devfleet.antigravity.agy_due', 'subagents') }}"
      loop_control: *each_user
      register: __agy_migrate_subagents

    - name: apply | Merge MCP servers
      devfleet.antigravity.agy_mcp_merge:
      loop: "{{ query('devfleet.antigravity.agy_due', 'mcp') }}"
      loop_control: *each_user
      register: __agy_migrate_mcp

    - name: apply | Import plugins
      devfleet.antigravity.agy_plugin_import:
      loop: "{{ query('devfleet.antigravity.agy_due', 'plugins') }}"
      loop_control: *each_user
      register: __agy_migrate_plugins

    - name: apply | Turn memory and instructions into rules
      devfleet.antigravity.agy_memory_rules:
      loop: "{{ query('devfleet.antigravity.agy_due', 'memory') }}"
      loop_control: *each_user
      register: __agy_migrate_memory

    - name: apply | Link AGENTS.md to CLAUDE.md
      devfleet.antigravity.claude_agents_symlink:
      loop: "{{ query('devfleet.antigravity.agy_due', 'claudemd') }}"
      loop_control: *each_user
      register: __agy_migrate_claudemd

    - name: apply | Trust the same folders
      devfleet.antigravity.agy_trust:
      loop: "{{ query('devfleet.antigravity.agy_due', 'trust') }}"
      loop_control: *each_user
      register: __agy_migrate_trust

    - name: apply | Take back a first migration that failed halfway
      devfleet.antigravity.agy_migration:
        state: absent
        only: "{{ __agy_migrate_due.resources }}"
      loop: "{{ query('devfleet.antigravity.agy_due', 'undo') }}"
      loop_control: *each_user
      register: __agy_migrate_undo
