---
- name: verify_user | Work as the user
  module_defaults:
    devfleet.antigravity.agy_doctor: "{{ __agy_migrate_account.doctor }}"
    devfleet.antigravity.agy_smoke: "{{ __agy_migrate_account.smoke }}"
  vars:
    ansible_become: "{{ __agy_migrate_account.become }}"
    ansible_become_user: "{{ __agy_migrate_account.become_user }}"
    ansible_python_interpreter: "{{ __agy_migrate_host.python }}"
  block:
    - name: verify_user | Check what agy would ignore
      devfleet.antigravity.agy_doctor:
      register: __agy_migrate_doctor

    - name: verify_user | Run the live smoke test, if asked for
      devfleet.antigravity.agy_smoke:
      register: __agy_migrate_smoke
      # A test that ran to its end makes the user unhealthy, with findings. Only one that could not run is an error.
      failed_when: __agy_migrate_smoke is failed and 'checks' not in __agy_migrate_smoke
      when:
        - __agy_migrate_host.smoke
        - __agy_migrate_doctor.migrated or not __agy_migrate_account.discovered
  rescue:
    - name: verify_user | Go on to the next user
      ansible.builtin.debug:
        msg: The check of {{ __agy_migrate_account.name }} could not be finished. The report says why.
  always:
    - name: verify_user | Record the outcome
      devfleet.antigravity.agy_record:
      register: __agy_migrate_host
