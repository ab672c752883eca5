---
minor_changes:
  - Without ``include_repos``, repositories are not walked. Git's index gives the tracked files below a repository's top.
  - With ``include_repos``, folders that git ignores are not entered, and only changed folders are listed again.
  - A first dry run ends with one command that migrates all that is safe to migrate.
breaking_changes:
  - >-
    An untracked file below a repository's top folder, such as ``api/CLAUDE.local.md``, is reported only with
    ``include_repos=true``. To see those before a rollout, add that to the dry run.
  - >-
    An untracked file in a folder that git ignores is not found. To migrate one, add it with ``git add --force`` or move it.
bugfixes:
  - A plugin's local MCP server starts in the project, and no longer in the plugin's folder.
