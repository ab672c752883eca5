---
major_changes:
  - repository playbook, agy_repository - convert one checkout's tracked setup into files for a commit. Check mode can
    fail a CI job when they are stale.
breaking_changes:
  - migration modules - with ``include_repos``, every file of ours is now listed in ``.git/info/exclude``, so
    ``git status`` no longer shows it and ``git add`` skips it. To upgrade, run the migration once. To commit
    converted files, run ``devfleet.antigravity.repository`` on a fresh clone. Files that were already committed stay,
    and are no longer updated by a laptop.
  - agy_mcp_merge - the arguments and variables of a project's local server are now kept in
    ``~/.gemini/.agy-migrate/servers``, unless git tracks its source. The next run moves them. A script that read them
    from the project's ``.agents/mcp_config.json`` must read the file that the entry names.
security_fixes:
  - migration modules - ``npm pack`` and ``npm publish`` no longer ship the tokens and notes that ``include_repos``
    wrote. If you published a package from a migrated checkout, look for ``.agents`` in it and rotate those tokens.
bugfixes:
  - agy_permissions_proposal - a server of a project's ``.mcp.json`` that the user rejected in Claude Code has its tools
    denied in that project, in case the team commits a conversion of it.
  - migration modules - on Python 3.9, a path rule with a name such as ``[user-id]`` no longer raises an error.
  - migration modules - ``git pull``, ``git stash pop`` and ``git worktree remove`` no longer fail on our files.
  - migration modules - a file that git tracks is never changed or removed, also by a rollback.
  - migration modules - a moved worktree or a renamed repository is followed, by a run and by a rollback.
  - agy_mcp_merge - a server that only has an argument such as ``/srv/agy-mcp-server`` is no longer held
    as ``wraps_agy``.
minor_changes:
  - agy_mcp_merge - where git tracks a project's ``mcp_config.json``, the user's other servers go to the plugin
    ``personal``.
  - agy_smoke - also checks an ``AGENTS.md`` link, a skill, an MCP file and a plugin that git excludes, with one more
    prompt. The result is in ``loads_git_excluded``.
