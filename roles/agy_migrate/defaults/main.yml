---
# Each variable is described in meta/argument_specs.yml.

# What to do
agy_migrate_state: present
agy_migrate_confirm_removal: false
agy_migrate_sources: [claude]
agy_migrate_only: []
agy_migrate_skip: []
agy_migrate_roots: []
agy_migrate_register_projects: true

# Opt-ins: true adds, false withdraws, and null keeps what the host has up to date
agy_migrate_include_repos: null
agy_migrate_include_orphan_memory: null
agy_migrate_promote_project_mcp: null
agy_migrate_bridge_remote_mcp: null
agy_migrate_apply_permissions: null

# Where things are on the host
agy_migrate_home: null
agy_migrate_claude_dir: null
agy_migrate_claude_managed_dir: null
agy_migrate_codex_dir: null
agy_migrate_codex_managed_dir: null
agy_migrate_agy_path: null
agy_migrate_agy_admin_dir: null
agy_migrate_agy_version: null

# Fleets
agy_migrate_users: []
agy_migrate_min_uid: null
agy_migrate_exclude_users: []
agy_migrate_policy: {}
agy_migrate_review_dir: null
agy_migrate_report_dir: null
agy_migrate_one_pass: false

# Health checks
agy_migrate_run_agy: true
agy_migrate_extra_path: []
agy_migrate_smoke: false
agy_migrate_smoke_model: null
agy_migrate_smoke_timeout: 120
