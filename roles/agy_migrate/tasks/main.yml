---
- name: Migrate
  ansible.builtin.import_tasks: migrate.yml

- name: Report
  ansible.builtin.import_tasks: report.yml
