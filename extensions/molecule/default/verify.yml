---
- name: Verify the rollout
  hosts: controller
  gather_facts: false
  tasks:
    - name: Check each home, the policy, the review and the report
      ansible.builtin.command:
        argv: "{{ lab_command + ['verify_rollout'] }}"
      changed_when: false
