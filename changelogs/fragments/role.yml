---
bugfixes:
  - agy_migrate role - ``tasks_from=migrate`` now fails a host on which a user failed.
  - agy_migrate role - the ``free`` and ``host_pinned`` strategies are refused, since they gave a wrong report.
  - agy_migrate role - a Mac's ``python3`` stub is not started, and the error says what to install.
  - agy_migrate role - when a module cannot start, the report shows the lines with the cause.
  - migrate and verify playbooks - the exit code is 2 if a host failed, even if another did not answer.
  - migrate playbook - ``retry.hosts`` includes the hosts that a halt left out, and a host that is still asleep
    no longer halts the retry.
minor_changes:
  - agy_migrate role - failures are rescued and no longer show as ``...ignoring``.
  - agy_migrate role - the report names a misspelt variable, and prints the whole command for a retry.
removed_features:
  - agy_due lookup - it was internal to the role, which no longer needs it.
