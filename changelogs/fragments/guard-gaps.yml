---
bugfixes:
  - agy_permissions_proposal - a project's rules and hooks hold when agy names no folder to a hook. If the folder cannot be told, agy asks.
  - agy_hooks_import - the hooks that release 1.0.0 installed make agy ask when the runtime fails, on a home whose source is gone.
  - >-
    agy_mcp_merge - a server that the team committed, and that Claude Code does not start for this user, is reported as the lost
    guardrail ``started_anyway``. agy asks about its tools while it awaits approval. A policy that fails on lost guardrails can
    list the code under ``accept_lost_guardrails``.
  - >-
    agy_hooks_import - a blocking hook in the untracked settings of a repository's subfolder is reported as a lost guardrail without
    ``include_repos``, if Claude Code was started there.
