---
release_summary: >-
  The first release. It migrates Claude Code and Codex setups to the Antigravity CLI, on one laptop or a fleet,
  verifies the result and rolls it back. The ledger on a host has format 1.
