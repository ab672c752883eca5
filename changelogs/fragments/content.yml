---
major_changes:
  - Each migrated home gets ``~/.gemini/MIGRATION.md``, which tells its developer what to do and what changed.
  - A short rule tells the model agy's name for each tool, MCP server and command that the migrated texts use.
minor_changes:
  - The resource ``preferences`` migrates the status line, the editor mode and the output style.
  - Instructions load whole, also in subfolders and from a long ``AGENTS.md``. Notes get what is left of agy's budget.
  - If an administrator has disabled agy's plugins, instructions go to ``~/.gemini/config/rules``.
  - The default report shows items that lost something, or that need a sign-in or a variable. Findings have ``notice``.
  - The diff shows the converted text of files that git tracks, and the runtime as one line.
  - agy_prompt - accepts a model's name without its effort, and returns ``conversation``.
breaking_changes:
  - >-
    Items that need the glossary, the home folder's memory and remote servers that may need a sign-in are ``adapted``
    and no longer ``migrated``. A script that counts what moved must add the two outcomes.
  - >-
    A run without ``only`` now includes ``preferences``. To keep agy's own status line, editor mode and style, set
    ``agy_migrate_skip: [preferences]``.
bugfixes:
  - Agents keep ``Task``, ``TodoWrite`` and their ``skills`` where agy has a counterpart, and each lost tool is named.
  - A path such as ``../common/x.md`` resolves in a repaired skill and in a plugin's skill.
  - A command is migrated where ``.claude/skills`` is a link to ``.agents/skills``.
  - A folder that only groups a plugin's skills is no longer reported as invalid.
  - The doctor counts three bytes to a token, as Google's runtime does, so it no longer misses rules over the budget.
