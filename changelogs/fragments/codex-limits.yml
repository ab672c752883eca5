---
security_fixes:
  - >-
    A local server from Codex got agy's whole environment. It now starts through the launcher, with only the variables
    that Codex gives it. If it needs another, add that to its ``env_vars``.
  - >-
    A Codex plugin's server or tool that a project switches off is denied in that project.
bugfixes:
  - >-
    Codex's ``web_search = "disabled"``, and a project's narrower ``enabled_tools`` that is not migrated, are reported
    as lost guardrails. Agents in Codex's system-wide settings have a finding.
