---
- name: migrate_user | Work as the user
  module_defaults:
    group/devfleet.antigravity.migrate: "{{ __agy_migrate_account.arguments }}"
  block:
    - name: migrate_user | Plan every resource, and apply the plan if one pass is enough
      devfleet.antigravity.agy_migration:
        only: "{{ __agy_migrate_host.resources }}"
      # Variables, because the inventory's ansible_become_user would win over the keyword.
      # Not on the block, where every task would pay for evaluating them.
      vars: &as_the_user
        ansible_become: "{{ __agy_migrate_account.become }}"
        ansible_become_user: "{{ __agy_migrate_account.become_user }}"
        ansible_python_interpreter: "{{ __agy_migrate_host.python }}"
      check_mode: "{{ __agy_migrate_host.stepwise or __agy_migrate_host.record.check_mode }}"
      register: __agy_migrate_plan
      changed_when: __agy_migrate_plan.changed and not __agy_migrate_host.stepwise
      when: not __agy_migrate_account.error

    # An include, so that a user with nothing to change costs one skipped task and not ten.
    - name: migrate_user | Apply the resources that have changes
      ansible.builtin.include_tasks: apply.yml
      when:
        - __agy_migrate_host.stepwise and not __agy_migrate_account.error
        - __agy_migrate_plan.change_count > 0
  rescue:
    - name: migrate_user | Clean up
      vars:
        __agy_migrate_to_undo: "{{ query('devfleet.antigravity.agy_rollout', 'to_undo')[0] }}"
      block:
        - name: migrate_user | Take back a first migration that failed halfway
          devfleet.antigravity.agy_migration:
            state: absent
            confirm_removal: true
            only: "{{ __agy_migrate_to_undo }}"
          vars: *as_the_user
          register: __agy_migrate_undo
          when: __agy_migrate_to_undo != []
      rescue:
        - name: migrate_user | Go on to the next user
          ansible.builtin.debug:
            msg: What was applied for {{ __agy_migrate_account.name }} could not be taken back. The report lists it.
  always:
    - name: migrate_user | Record the outcome
      devfleet.antigravity.agy_record:
      register: __agy_migrate_host
