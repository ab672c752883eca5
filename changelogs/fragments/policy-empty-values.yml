---
bugfixes:
  - >-
    A key without a value in the policy's ``settings`` or ``mcp_servers`` is refused. It was written to agy's files
    as ``null``.
