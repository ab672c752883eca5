---
bugfixes:
  - >-
    The role's task for ``preferences`` follows the whole plan's verdict on a removal, as the other resources do.
