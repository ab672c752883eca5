---
minor_changes:
  - policy - ``url:`` and ``command:`` in ``allow_mcp_servers`` and ``block_mcp_servers`` match a server's address
    or program.
  - policy - ``settings`` and ``mcp_servers`` give everyone agy settings and servers,
    and ``min_agy_version`` fails a user whose agy is older or missing.
  - policy - ``allow_rules`` approves allow rules once for everyone who has them.
  - playbooks - ``kit.yml`` builds one file that migrates, verifies, detaches and rolls back with only Python 3.9.
    ``schedules/`` has launchd agents and systemd timers for it and for ``ansible-pull``.
  - agy_migrate role - a home that is rolled back stays so while it has the file ``.agy-migrate.paused``.
breaking_changes:
  - agy_migrate role - with a policy, ``verify.yml`` also audits the user's own agy files, and fails a host that has a
    forbidden server, plugin or allow rule, ``always-proceed`` or ``command(*)``. To check only the files' health,
    run it with ``-e agy_migrate_policy={}``.
bugfixes:
  - agy_migrate role - the commands that a run prints work from the user's own folder and shell, also after
    ``ansible-pull`` and ``make``.
  - agy_migrate role - where agy is not installed, the report says so in place of "Start agy".
