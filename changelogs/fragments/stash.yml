---
bugfixes:
  - >-
    After ``git stash -a``, a run or a rollback leaves that repository alone and reports ``stashed``, so ``git stash
    pop`` works and private files stay ignored.
