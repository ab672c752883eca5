---
bugfixes:
  - >-
    ``MIGRATION.md`` and the findings no longer say that agy asks in the place of an allow rule that was not
    applied. In Auto or ``always-proceed`` it may not.
