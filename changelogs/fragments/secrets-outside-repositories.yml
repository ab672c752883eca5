---
security_fixes:
  - >-
    With ``include_repos``, a remote server's token and the text of notes and personal instructions are no longer in
    the repository, where a Docker build or a Python source distribution could take them. The next run moves them to
    ``~/.gemini/.agy-migrate/``, also in a home that is detached or whose source is gone. Such a server is reached
    through a local relay, and reported as ``relayed``. Rotate any token that was in an image or package.
breaking_changes:
  - >-
    A project's private server that has both a token and ``oauth`` is withdrawn from the repository, and reported as
    ``token_and_sign_in``. Move it to the user's scope in the source tool, and migrate again. In a home that is detached
    or whose source is gone, it stays as it is.
  - >-
    The relay cannot sign in. If a project's private server is reported as ``relayed`` for a long id in its address,
    and needs an account, move it to the user's scope in the source tool, and migrate again.
