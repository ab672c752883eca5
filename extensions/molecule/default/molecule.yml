---
# A small fleet over real SSH. It needs root, since it makes accounts, and openssh-server and sudo.
prerun: false

ansible:
  cfg:
    defaults:
      remote_tmp: ${MOLECULE_EPHEMERAL_DIRECTORY}/tmp
      pipelining: true
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory

scenario:
  test_sequence:
    - destroy
    - create
    - check
    - verify verify_dry_run.yml
    - side_effect approve.yml
    - converge
    - verify
    - idempotence
    - side_effect
    - verify verify_rollback.yml
    - verify verify_drift.yml
    - destroy
