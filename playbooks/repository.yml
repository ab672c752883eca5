---
- name: Convert a repository
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Convert the checkout in agy_migrate_repository
      devfleet.antigravity.agy_repository:
        # The module starts in the playbook's folder, and a relative path starts from the user's.
        path: "{{ agy_migrate_repository | mandatory | expanduser | realpath }}"
        state: "{{ agy_migrate_state | default(omit) }}"
        agy_version: "{{ agy_migrate_agy_version | default(omit) }}"
        bridge_remote_mcp: "{{ agy_migrate_bridge_remote_mcp | default(omit) }}"
      register: __agy_migrate_conversion

    - name: Report on the conversion
      ansible.builtin.debug:
        msg: "{{ __agy_migrate_conversion.report }}"

    - name: Fail if the output was stale
      ansible.builtin.fail:
        msg: The converted files do not match their source. Run this playbook without --check, and commit the result.
      when:
        - agy_migrate_fail_if_stale | default(false) | bool
        - __agy_migrate_conversion is changed
