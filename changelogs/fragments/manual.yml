---
minor_changes:
  - The manual is rewritten as guides with real output, and has new ones on leaving Claude Code and on troubleshooting.
bugfixes:
  - agy_doctor - ``can_be_deleted`` is false while the status line uses the source folder, or while a script of a hook,
    server or status line names it.
  - agy_skills_link, agy_commands_import - a skill or command that one project switches off is reported as
    ``shown_everywhere``, and no longer as ``migrated``.
