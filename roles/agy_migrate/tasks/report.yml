---
- name: report | Show the outcome
  devfleet.antigravity.agy_report:
  # One host at a time, so that the report comes after the failures.
  throttle: 1
  tags: [always]
