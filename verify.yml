---
- name: Verify Antigravity
  ansible.builtin.import_playbook: playbooks/verify.yml
