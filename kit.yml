---
- name: Build the kit
  ansible.builtin.import_playbook: playbooks/kit.yml
