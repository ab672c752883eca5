---
bugfixes:
  - >-
    A run renames a bad record in ``hosts/``, or another host's, before it writes a record under that name.
  - >-
    An ``http`` hook trusts the certificates in ``NODE_EXTRA_CA_CERTS``, as in Claude Code.
