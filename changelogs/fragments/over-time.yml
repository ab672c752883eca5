---
major_changes:
  - >-
    ``state: detached`` copies all that agy still takes from the source tool's folder, so that the folder can be
    deleted. ``verify.yml`` says for whom that is safe.
  - >-
    A source that is gone, replaced, emptied or in another folder withdraws nothing. A run that would withdraw most of
    what came from a source stops short of that until ``confirm_removal`` is set.
minor_changes:
  - Each withdrawal is a finding, and a copy is kept for 30 days in ``~/.gemini/.agy-migrate/withdrawn``.
  - A server, trusted folder or allow rule that the user removes in agy stays out.
  - One run corrects the paths in a home that was copied to another laptop.
  - The ledger has format 2. Format 1 is read as it is and is updated by the next run that changes something.
breaking_changes:
  - >-
    ``include_repos``, ``include_orphan_memory``, ``promote_project_mcp``, ``bridge_remote_mcp`` and
    ``apply_permissions`` have three values. ``true`` adds, unset keeps and updates what a host has, and ``false``
    withdraws it. If your playbooks or inventory set one to ``false`` only to leave things alone, remove that line.
  - >-
    The reason codes ``in_repository_already``, ``forbidden_but_installed`` and ``repair_waits`` no longer occur. Such
    items are now updated, withdrawn or repaired. Remove those codes from scripts that read the report.
bugfixes:
  - A damaged or empty runtime file is repaired by the next run.
  - A server that the user switched off or limited in agy still gets a new token, and policy can still block it.
  - A token is not written into a file that a bare dotfiles repository tracks.
  - Runs converge and roll back where every file reads as 0777, and take turns on a home that two hosts share.
  - A project that the user may not look into is reported as such, and no longer as gone.
