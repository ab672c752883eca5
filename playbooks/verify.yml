---
# Failures are rescued here and count in the last play, where a failure outranks a host that did not answer.
- name: Verify Antigravity
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'hosts') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  vars:
    ansible_pipelining: true
  tasks:
    - name: Check the inventory  # noqa: run-once[task] (the play sets the linear strategy)
      ansible.builtin.set_fact:
        __agy_migrate_rollout: "{{ lookup('devfleet.antigravity.agy_rollout', 'plan') }}"
      run_once: true
      tags: [always]

    - name: Examine every host
      ansible.builtin.import_role:
        name: devfleet.antigravity.agy_migrate
        tasks_from: users
      vars:
        __agy_migrate_purpose: verify

- name: Report
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'reporters') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  tasks:
    - name: Report on all hosts
      ansible.builtin.import_role:
        name: devfleet.antigravity.agy_migrate
        tasks_from: report
