---
# One home is broken and one host is asleep, so migrate.yml must fail. Imported here, it would fail the scenario.
- name: Migrate the fleet
  hosts: controller
  gather_facts: false
  tasks:
    - name: Run migrate.yml with -vvv --diff
      ansible.builtin.command:
        argv: "{{ lab_command + ['dry_run' if ansible_check_mode else 'migrate'] }}"
      check_mode: false
      register: lab_run
      changed_when: lab_run.stdout | int > 0
