---
- name: Review permissions
  hosts: controller
  gather_facts: false
  tasks:
    - name: Approve one of Ana's two rules, and nobody else's
      ansible.builtin.command:
        argv: "{{ lab_command + ['approve'] }}"
      changed_when: true
