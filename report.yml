---
- name: Rebuild the report
  ansible.builtin.import_playbook: playbooks/report.yml
