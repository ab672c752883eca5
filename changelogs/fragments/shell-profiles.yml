---
bugfixes:
  - >-
    A ``CLAUDE_CONFIG_DIR`` or ``CODEX_HOME`` that only a shell profile sets is now found, also by
    ``agy_migrate_users=all``. Profiles are read and never run. Where they are unclear, a first run fails and names
    the variable to set, and a migrated home gets the finding ``other_source_folder``.
