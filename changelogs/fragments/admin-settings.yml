---
bugfixes:
  - >-
    A malformed or unreadable ``admin_settings.json`` of agy's no longer counts as "plugins enabled". It fails the
    migration before any write, and the doctor reports it.
