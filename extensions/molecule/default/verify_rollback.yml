---
- name: Verify the rollback
  hosts: controller
  gather_facts: false
  tasks:
    - name: Check that only one host changed, and is as it was
      ansible.builtin.command:
        argv: "{{ lab_command + ['verify_rollback'] }}"
      changed_when: false
