---
# Molecule's own playbooks run here. lab.py writes the fleet's inventory.
all:
  hosts:
    controller:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
  vars:
    lab_folder: /opt/agy-molecule
    lab_checkout: "{{ playbook_dir }}/../../.."
    lab_command:
      - env
      - PYTHONPATH={{ lab_checkout }}:{{ lab_checkout }}/collections
      - "{{ ansible_playbook_python }}"
      - "{{ playbook_dir }}/lab.py"
      - "{{ lab_folder }}"
    lab_sudoers: /etc/sudoers.d/agy-molecule
    # Far above real accounts, so that "every account" can be limited to these.
    lab_accounts:
      agylab-ana: 64101
      agylab-ops: 64102
      agylab-eve: 64103
      agylab-ben: 64111
      agylab-broken: 64112
      agylab-dee: 64113
      agylab-new: 64114
      agylab-kim: 64121
