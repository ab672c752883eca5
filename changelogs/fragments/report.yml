---
breaking_changes:
  - report - ``report.json`` (now format 2) and the page cover every host that has a record in ``<report_dir>/hosts/``,
    and not only the last run. For a report on one run alone, give it an empty ``agy_migrate_report_dir``.
minor_changes:
  - report - the new playbook ``report.yml`` makes the report again from the host records.
  - report - an inventory of what the fleet uses, in ``report.json``, on the page and in ``inventory.csv``.
  - report - the page shows each host's stage, its age and what moves by name, and keeps its filters in the address.
  - report - the status ``removal_stopped``, the action ``detach``, and counts of what is withdrawn and of the users who
    are ready to delete the source folder.
  - migration modules - the results ``moved``, ``uses`` and ``account``. agy_doctor returns ``account`` too.
bugfixes:
  - report - the page shows the whole retry command, why a host was not reached, advice that is true for each host, and
    counts a host that loses a guardrail among those to follow up.
