---
__agy_migrate_purpose: migrate
# Within the loop over users: how to become this one, and the modules' options for them.
__agy_migrate_account: "{{ __agy_migrate_host.accounts[__agy_migrate_position] }}"
