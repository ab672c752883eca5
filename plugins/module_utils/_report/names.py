"""What the role's variables start with, and what the files of the report folder are called."""

from __future__ import annotations

PREFIX = "agy_migrate_"
DATA, PAGE, INVENTORY = "report.json", "report.html", "inventory.csv"
RETRY, DRIFT = "retry.hosts", "drifted.hosts"
