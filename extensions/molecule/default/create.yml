---
- name: Build the fleet
  hosts: controller
  gather_facts: false
  tasks:
    - name: Make the folder for the homes
      ansible.builtin.file:
        path: "{{ lab_folder }}/home"
        state: directory
        mode: "0755"

    - name: Read the accounts that exist
      ansible.builtin.getent:
        database: passwd

    - name: Refuse to take over an account
      ansible.builtin.assert:
        that: ansible_facts.getent_passwd | intersect(lab_accounts) | length == 0
        quiet: true

    - name: Make the accounts
      ansible.builtin.user:
        name: "{{ item.key }}"
        uid: "{{ item.value }}"
        home: "{{ lab_folder }}/home/{{ item.key }}"
        shell: /bin/sh
        # No password matches, yet sshd does not take the account for locked.
        password: "*"
      loop: "{{ lab_accounts | dict2items }}"

    - name: Let the operator become these accounts, and not root
      ansible.builtin.copy:
        dest: "{{ lab_sudoers }}"
        content: |
          agylab-ops ALL=({{ lab_accounts | join(', ') }}) NOPASSWD: ALL
        mode: "0440"
        validate: /usr/sbin/visudo -cf %s

    - name: Furnish the homes and start sshd
      ansible.builtin.command:
        argv: "{{ lab_command + ['start'] }}"
      changed_when: true
