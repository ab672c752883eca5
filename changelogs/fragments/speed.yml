---
minor_changes:
  - agy_migrate role - the tasks of single resources no longer search repositories that the plan has searched. The
    migration modules have the new option and result ``subfolders`` for that.
  - Runs take less time and memory, and start git only for an unusual index.
bugfixes:
  - agy_doctor - its time no longer grows with the square of the number of files in repositories.
