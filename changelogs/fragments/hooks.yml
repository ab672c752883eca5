---
minor_changes:
  - agy_hooks_import - hooks and the status line get a transcript in Claude Code's shape, and ``tool_response`` has the
    tool's output.
  - agy_hooks_import - ``http`` handlers are migrated, within ``allowedHttpHookUrls`` and ``httpHookAllowedEnvVars``.
  - agy_hooks_import - hooks on ``PostToolUseFailure``, ``StopFailure``, ``SubagentStart``, ``SubagentStop``,
    ``Notification`` and ``PreCompact`` are migrated.
  - agy_hooks_import - a finding says when a handler can never run, or uses something that agy lacks, such as
    ``CLAUDE_ENV_FILE``.
bugfixes:
  - agy_hooks_import - a hook's message or failure is a notice, and no longer makes ``agy -p`` fail.
  - agy_hooks_import - a ``Stop`` hook no longer restarts a turn after a cancel or ``/compact``.
  - agy_hooks_import - ``SessionStart`` hooks no longer run for subagents. Prompt hooks no longer run again when
    background work wakes the agent, and do run for a prompt that is sent during a turn.
  - agy_hooks_import - if a blocking hook's script in the source tool's folder is deleted, agy asks instead of letting
    the call through.
  - agy_permissions_proposal - a deny or ask rule on a path in the source tool's folder also holds for its detached copy.
