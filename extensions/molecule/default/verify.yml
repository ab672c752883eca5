---
- name: Finish the migration
  hosts: controller
  gather_facts: false
  tasks:
    - name: Take each step, and check what came of it
      ansible.builtin.command:
        argv: "{{ lab_command + [item] }}"
      loop: [drift, audit, detach, roll_back]
      register: lab_step
      when: not (lab_step.failed | default(false) or lab_step.skipped | default(false))
      changed_when: true
