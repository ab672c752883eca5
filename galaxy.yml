---
namespace: devfleet
name: antigravity
version: 3.0.0
readme: README.md
authors:
  - devfleet.antigravity maintainers
description: Move developers from Claude Code and Codex to Google's Antigravity CLI, one laptop or a whole fleet
license:
  - GPL-3.0-or-later
# Galaxy requires an address. Set the real one before publishing.
repository: https://example.com/devfleet/antigravity
tags: [tools, antigravity, claude, codex, migration]
build_ignore:
  - ".*"
  - "*.pyc"
  - "*.pyz"
  - "*/__pycache__"
  - Makefile
  - ansible.cfg
  - bench
  - changelogs/.plugin-cache.yaml
  - changelogs/fragments
  - collections
  - dist
  - extensions
  - fleet.yml
  - group_vars
  - kit.yml
  - migrate.yml
  - pyproject.toml
  - report
  - report.yml
  - repository.yml
  - requirements
  - review
  - tests
  - tools
  - verify.yml
