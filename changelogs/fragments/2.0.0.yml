---
release_summary: >-
  A fleet can now leave Claude Code for good, guardrails decide as Claude Code's do, and a run leaves git clean. New
  playbooks convert a repository, build a kit for laptops without SSH and rebuild the report. Read the porting guide
  before you upgrade. A host's ledger goes from format 1 to format 2, which release 1.0.0 cannot open.
