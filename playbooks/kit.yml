---
- name: Build the kit
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Pack the code, the variables and the policy into agy_migrate_kit
      devfleet.antigravity.agy_kit:
        path: "{{ agy_migrate_kit | default(omit) }}"
        pythons: "{{ agy_migrate_kit_pythons | default(omit) }}"
