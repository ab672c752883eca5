---
bugfixes:
  - >-
    Taking over from the agy-migrate script no longer replaces a token that the user may have changed in agy's file.
    The server is reported as ``edited``; delete it there to get the source's.
