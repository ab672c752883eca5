---
version: 3
dependencies:
  python: meta/ee-requirements.txt
