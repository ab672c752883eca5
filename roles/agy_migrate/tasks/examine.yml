---
# Errors are only registered here, so that one user stops no other. report.yml fails the host.

- name: examine | Check the variables and list the users
  devfleet.antigravity.agy_prepare:
    purpose: verify
  register: __agy_migrate_setup
  ignore_errors: true
  ignore_unreachable: true
  tags: [always]

- name: examine | Check what agy would ignore
  devfleet.antigravity.agy_doctor:
  module_defaults:
    devfleet.antigravity.agy_doctor: "{{ __agy_migrate_account.doctor }}"
  vars: &as_the_user
    ansible_become: "{{ __agy_migrate_account.become }}"
    ansible_become_user: "{{ __agy_migrate_account.become_user }}"
  loop: "{{ query('devfleet.antigravity.agy_due', 'doctor') }}"
  loop_control: &each_user
    loop_var: __agy_migrate_due
    label: "{{ __agy_migrate_due.name }}"
  register: __agy_migrate_doctor
  ignore_errors: true
  ignore_unreachable: true
  tags: [always]

- name: examine | Run the live smoke test, if asked for
  devfleet.antigravity.agy_smoke:
  module_defaults:
    devfleet.antigravity.agy_smoke: "{{ __agy_migrate_account.smoke }}"
  vars: *as_the_user
  loop: "{{ query('devfleet.antigravity.agy_due', 'smoke') }}"
  loop_control: *each_user
  register: __agy_migrate_smoke
  # A test that ran to its end makes the user unhealthy, with findings. Only one that could not run is an error.
  failed_when: __agy_migrate_smoke is failed and 'checks' not in __agy_migrate_smoke
  ignore_errors: true
  ignore_unreachable: true
  tags: [always]
