---
# One task serves every resource, so these always run and agy_prepare works out what the tags select.
# Errors are only registered here, so that one user stops no other. report.yml fails the host.
# No Jinja filter or test is used: each host's worker would load them all.

- name: migrate | Check the variables and list the users
  devfleet.antigravity.agy_prepare:
  register: __agy_migrate_setup
  ignore_errors: true
  ignore_unreachable: true
  tags: [always]

- name: migrate | Plan every resource, and apply the plan if one pass is enough
  devfleet.antigravity.agy_migration:
    only: "{{ __agy_migrate_setup.resources }}"
  module_defaults:
    group/devfleet.antigravity.migrate: "{{ __agy_migrate_account.arguments }}"
  # Variables, because the inventory's ansible_become_user would win over the keyword.
  vars:
    ansible_become: "{{ __agy_migrate_account.become }}"
    ansible_become_user: "{{ __agy_migrate_account.become_user }}"
  loop: "{{ query('devfleet.antigravity.agy_due', 'plan') }}"
  loop_control:
    loop_var: __agy_migrate_due
    label: "{{ __agy_migrate_due.name }}"
  check_mode: "{{ __agy_migrate_setup.plan_only }}"
  register: __agy_migrate_plan
  changed_when: __agy_migrate_plan.changed and not __agy_migrate_setup.stepwise
  ignore_errors: true
  ignore_unreachable: true
  tags: [always]

- name: migrate | Apply the resources that have changes
  ansible.builtin.include_tasks: apply.yml
  when: query('devfleet.antigravity.agy_due', 'apply') != []
  tags: [always]

- name: migrate | Make the tags known to --list-tags
  ansible.builtin.meta: noop
  tags:
    - never
    - agy_migrate
    - agy_migrate_permissions
    - agy_migrate_hooks
    - agy_migrate_skills
    - agy_migrate_commands
    - agy_migrate_subagents
    - agy_migrate_mcp
    - agy_migrate_plugins
    - agy_migrate_memory
    - agy_migrate_claudemd
    - agy_migrate_trust
    - agy_migrate_settings
