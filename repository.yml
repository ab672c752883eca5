---
- name: Convert a repository
  ansible.builtin.import_playbook: playbooks/repository.yml
