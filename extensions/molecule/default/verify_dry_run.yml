---
- name: Verify the dry run
  hosts: controller
  gather_facts: false
  tasks:
    - name: Check that no home changed, and that the report and the proposals are complete
      ansible.builtin.command:
        argv: "{{ lab_command + ['verify_dry_run'] }}"
      changed_when: false
