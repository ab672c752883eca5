---
- name: Migrate each user
  ansible.builtin.import_tasks: users.yml

- name: Report
  ansible.builtin.import_tasks: report.yml
