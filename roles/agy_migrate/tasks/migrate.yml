---
# As main.yml, without the report.
- name: migrate | Migrate each user
  ansible.builtin.import_tasks: users.yml

- name: migrate | Conclude
  ansible.builtin.import_tasks: conclude.yml
