---
breaking_changes:
  - agy_permissions_proposal - a user with no saved mode in agy gets ``agentMode`` set so that agy asks, instead of
    starting in Auto. Choose a mode in agy, or in the policy's ``settings``, to keep another.
  - agy_permissions_proposal - an allow rule that is ``wider`` under agy is applied only after a review. From agy 1.5.4
    the exact rule takes its place. On an older agy, add ``"reviewed":true`` to the proposal to keep it.
  - agy_permissions_proposal - from agy 1.5.4, allow rules on commands move from agy's ``settings.json`` to
    ``~/.gemini/.agy-migrate/dispatch.json``. Existing proposals and approved files need no change.
  - agy_hooks_import - a trusted project's hooks are migrated without ``include_repos``. Use ``roots`` to leave a
    project out.
major_changes:
  - agy starts one process for each event, which holds all migrated hooks and rules. If it cannot run, agy asks instead
    of letting the call through.
minor_changes:
  - agy_permissions_proposal - exact, glob and per-project allow rules are proposed, and approved as Claude Code does.
  - agy_permissions_proposal - the permission mode, the sandbox, extra folders and the limits on files outside the
    workspace are migrated.
  - agy_permissions_proposal - a project's deny and ask rules are read from its checkout at each call.
  - policy - ``accept_lost_guardrails`` waives named reasons, and ``exactly:`` in ``never_allow_rules`` forbids one rule
    alone.
  - agy_doctor - a migrated guardrail that is switched off or gone makes the home unhealthy.
  - agy_doctor - guardrails that could not be migrated are listed as lost. Under ``fail_on_lost_guardrail`` they make the
    home unhealthy, unless ``accept_lost_guardrails`` names their reason.
  - migration modules - an administrator's skills, commands, agents and rules are migrated.
bugfixes:
  - agy_permissions_proposal - deny and ask rules look through ``sudo``, ``env``, ``xargs`` and a program's folder, and
    no longer block ordinary commands such as ``wc -l src/*.py``.
  - agy_permissions_proposal - a Codex tool whose ``approval_mode`` asks gets an ask rule.
  - agy_hooks_import - hooks get the ``env`` of the settings, and their answers are read as Claude Code reads them.
  - migration modules - ``strictPluginOnlyCustomization``, the limits on marketplaces and a ``serverUrl`` with no path
    are obeyed, and a ``policyHelper`` is a lost guardrail.
security_fixes:
  - agy_permissions_proposal - the arguments of a rule stay out of diffs and the host's syslog, and review files have
    mode 0600.
  - agy_migrate role - with ``agy_migrate_review_dir``, Ansible's verbose output no longer has the proposed and approved
    rules.
  - agy_mcp_merge - the bridge runs a pinned version of ``mcp-remote``.
