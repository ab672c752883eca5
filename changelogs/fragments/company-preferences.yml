---
breaking_changes:
  - >-
    A policy's ``editorMode`` and ``statusLine`` belong to the resource ``preferences``, so a rollback of
    ``permissions`` alone leaves them. If you select resources and your policy has either setting, add
    ``preferences`` to ``agy_migrate_only``.
