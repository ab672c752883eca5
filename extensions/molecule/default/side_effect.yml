---
- name: Roll back one host
  hosts: controller
  gather_facts: false
  tasks:
    - name: Run migrate.yml with --limit
      ansible.builtin.command:
        argv: "{{ lab_command + ['roll_back'] }}"
      changed_when: true
