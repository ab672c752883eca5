---
# Within a loop over the agy_due lookup: how to become that user, and the modules' options for them.
__agy_migrate_account: "{{ __agy_migrate_setup.accounts[__agy_migrate_due.name] }}"
