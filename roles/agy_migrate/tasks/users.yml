---
# One task serves every resource, so these always run and agy_prepare works out what the tags select.
# The usual path has no Jinja filter or test: each host's worker would load them all.
- name: users | Work on each user of the host
  any_errors_fatal: false
  tags: [always]
  block:
    - name: users | Check the variables and list the users
      devfleet.antigravity.agy_prepare:
        purpose: "{{ __agy_migrate_purpose }}"
      register: __agy_migrate_host

    # By position, so that hosts share each include and stay parallel.
    - name: users | Take the users in turn
      ansible.builtin.include_tasks: "{{ __agy_migrate_purpose }}_user.yml"
      loop: "{{ __agy_migrate_host.positions }}"
      loop_control:
        loop_var: __agy_migrate_position
  rescue:
    - name: users | Record what stopped the host
      devfleet.antigravity.agy_record:
        purpose: "{{ __agy_migrate_purpose }}"
      register: __agy_migrate_host

- name: users | Make the tags known to --list-tags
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
    - agy_migrate_preferences
    - agy_migrate_trust
    - agy_migrate_settings
