---
- name: Remove the fleet
  hosts: controller
  gather_facts: false
  tasks:
    - name: Stop sshd
      block:
        - name: Close the connections and end the server
          ansible.builtin.command:
            argv: "{{ lab_command + ['stop'] }}"
            removes: "{{ lab_folder }}"
      always:
        - name: Read the accounts that exist
          ansible.builtin.getent:
            database: passwd

        - name: Remove the accounts whose home is in the lab
          ansible.builtin.user:
            name: "{{ item }}"
            state: absent
            force: true
          loop: "{{ ansible_facts.getent_passwd | intersect(lab_accounts) }}"
          when: ansible_facts.getent_passwd[item][4].startswith(lab_folder ~ '/')

        - name: Remove the homes, the keys and the sudo rule
          ansible.builtin.file:
            path: "{{ item }}"
            state: absent
          loop: ["{{ lab_sudoers }}", "{{ lab_folder }}"]
