---
bugfixes:
  - >-
    agy_permissions_proposal - a project's rules and hooks hold when agy names no folder to a hook. If the folder
    cannot be told, agy asks.
  - >-
    agy_hooks_import - the hooks that release 1.0.0 installed make agy ask when the runtime fails, on a home whose
    source is gone.
  - >-
    agy_mcp_merge - a server that the team committed, and that Claude Code does not start for this user, is reported
    as the lost guardrail ``started_anyway``. agy asks about its tools while it awaits approval. A policy that fails
    on lost guardrails can list the code under ``accept_lost_guardrails``.
  - >-
    agy_hooks_import - a blocking hook in the untracked settings of a repository's subfolder is reported as a lost
    guardrail without ``include_repos``, if Claude Code was started there.
  - >-
    agy_permissions_proposal - the blanket rule ``Bash`` no longer approves ``cd src && rm -rf .``, ``bash -c 'rm -rf
    /'`` or a glob with ``..`` in it, which Claude Code asks about.
minor_changes:
  - >-
    agy_permissions_proposal - applied allow rules approve more of what Claude Code runs unasked: quoted
    here-documents, commit messages given through one, counting loops, and redirections that an ``Edit`` rule covers.
    The blanket rule ``Bash`` also approves variables, substitutions and subshells.
