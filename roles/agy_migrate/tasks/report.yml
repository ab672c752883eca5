---
- name: report | Show the outcome
  devfleet.antigravity.agy_report:
  # One host at a time, so that the report comes after the hosts that did not answer.
  throttle: 1
  tags: [always]

- name: report | Conclude
  ansible.builtin.import_tasks: conclude.yml
