---
- name: Verify drift
  hosts: controller
  gather_facts: false
  tasks:
    - name: Edit one home, and check that a dry run names it
      ansible.builtin.command:
        argv: "{{ lab_command + ['verify_drift'] }}"
      changed_when: true
