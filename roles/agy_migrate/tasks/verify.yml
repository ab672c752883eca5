---
- name: verify | Examine each user
  ansible.builtin.import_tasks: users.yml
  vars:
    __agy_migrate_purpose: verify

- name: verify | Report
  ansible.builtin.import_tasks: report.yml
