---
- name: Rebuild the report
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Make the report from the host records in agy_migrate_report_dir
      devfleet.antigravity.agy_report:
        rebuild: true
