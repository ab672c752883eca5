---
galaxy_info:
  author: devfleet.antigravity maintainers
  description: Move developers from Claude Code and Codex to Google's Antigravity CLI
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  galaxy_tags: [antigravity, claude, codex, migration]
dependencies: []
