---
- name: verify | Examine
  ansible.builtin.import_tasks: examine.yml

- name: verify | Report
  ansible.builtin.import_tasks: report.yml
