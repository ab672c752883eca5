---
# One home is broken and one host is asleep, so migrate.yml must fail. Imported here, it would fail the scenario.
- name: Migrate the fleet
  hosts: controller
  gather_facts: false
  tasks:
    - name: Take each step, and check what came of it
      ansible.builtin.command:
        argv: "{{ lab_command + [item] }}"
      loop: [survey, canary, rollout, retry, idempotence, run_the_kit, one_report]
      register: lab_step
      when: not (lab_step.failed | default(false) or lab_step.skipped | default(false))
      changed_when: item not in ['survey', 'idempotence']
