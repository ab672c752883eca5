---
# A user's failure was rescued, so that it stopped no other user.
- name: conclude | Fail the host if a user failed or is unhealthy
  ansible.builtin.fail:
    msg: "{{ __agy_migrate_host.problems }}"
  when: __agy_migrate_host.problems != ''
  tags: [always]
