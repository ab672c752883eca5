---
bugfixes:
  - A ``Read(path)`` deny rule is reported as ``search_unfiltered``, since no search under agy skips those files.
  - agy_doctor - under ``fail_on_lost_guardrail``, a home that only release 1.0.0 has migrated is no longer healthy
    unchecked. Run the migration on it once.
  - The finding for an edited server gives steps that do bring ours back.
