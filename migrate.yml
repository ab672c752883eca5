---
# Ansible finds the collection in collections/, beside this file, so a clone needs no install step.
- name: Migrate to Antigravity
  ansible.builtin.import_playbook: playbooks/migrate.yml
