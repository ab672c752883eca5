---
bugfixes:
  - policy - a blocked server, plugin or allow rule is now removed after its source is gone, and whichever ``sources``
    a run has.
  - agy_subagents_import, agy_plugin_import - agents keep their tool names while ``agy --version`` fails.
  - migration modules - a run under another Python no longer reports drift.
  - migration modules - a damaged runtime file is repaired by the next run, and the runtime is flushed to disk.
minor_changes:
  - migration modules - a folder in ``roots`` that does not exist gives the finding ``root_missing``.
  - migration modules - ``ansible-doc`` names each module's own options, and marks those that have no effect on it.
