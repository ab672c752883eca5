---
# Ansible would skip the report if every host had failed, so no host fails before the last play.
- name: Verify Antigravity
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'hosts') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  vars:
    ansible_pipelining: true
    ansible_python_interpreter: "{{ lookup('devfleet.antigravity.agy_rollout', 'interpreter') }}"
  tasks:
    - name: Check the inventory  # noqa: run-once[task] (the play sets the linear strategy)
      ansible.builtin.set_fact:
        __agy_migrate_rollout: "{{ lookup('devfleet.antigravity.agy_rollout', 'plan') }}"
      run_once: true
      tags: [always]

    - name: Examine every host
      ansible.builtin.import_role:
        name: devfleet.antigravity.agy_migrate
        tasks_from: examine

- name: Report
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'reporters') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  tasks:
    - name: Report on all hosts
      ansible.builtin.import_role:
        name: devfleet.antigravity.agy_migrate
        tasks_from: report
