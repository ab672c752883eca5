---
name: CI

"on":
  push:
    branches: [main]
  pull_request:
  schedule:
    # The newest ansible-core moves without us.
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: python:3.11-bookworm
      # The third-party programs run in a namespace with no network.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          # Some tests run release 1.0.0 out of the history.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - name: Install what is missing, then run every check
        run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
