---
bugfixes:
  - >-
    Verify no longer calls a source folder deletable while a file that a hook's or server's script loads still names
    it, and no longer reports changes in a home that is only partly detached.
