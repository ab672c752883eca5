---
- name: Prepare the rollout
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'hosts') }}"
  gather_facts: false
  tasks:
    - name: Check the inventory and the waves  # noqa: run-once[task] (the play sets the linear strategy)
      ansible.builtin.set_fact:
        __agy_migrate_rollout: "{{ lookup('devfleet.antigravity.agy_rollout', 'plan') }}"
      run_once: true
      tags: [always]
  strategy: ansible.builtin.linear

# Ansible ends a playbook when it has lost a whole wave, so failures are rescued here and count in the last play.
- name: Migrate to Antigravity
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'hosts') }}"
  serial: "{{ lookup('devfleet.antigravity.agy_rollout', 'waves') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  vars:
    ansible_pipelining: true
  tasks:
    - name: Migrate the hosts of this wave
      ansible.builtin.import_role:
        name: devfleet.antigravity.agy_migrate
        tasks_from: users

    - name: Halt the rollout if this wave went badly
      ansible.builtin.meta: end_play
      when: lookup('devfleet.antigravity.agy_rollout', 'halted')
      tags: [always]

- name: Report
  hosts: "{{ lookup('devfleet.antigravity.agy_rollout', 'reporters') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  tasks:
    - name: Report on all waves
      ansible.builtin.import_role:
        name: devfleet.antigravity.agy_migrate
        tasks_from: report
