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
    - converge
    - verify
    - destroy
