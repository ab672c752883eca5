---
bugfixes:
  - >-
    What followed a moved repository is reported as ``followed_project``, and no longer as held or missing.
