---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release. It migrates Claude Code and Codex setups
        to the Antigravity CLI, on one laptop or a fleet, verifies the result and
        rolls it back. The ledger on a host has format 1.
    fragments:
      - 1.0.0.yml
    modules:
      - description: List the accounts that have a Claude Code or Codex setup
        name: agy_accounts
        namespace: ''
      - description: Turn slash commands into agy skills
        name: agy_commands_import
        namespace: ''
      - description: Find what agy would silently ignore
        name: agy_doctor
        namespace: ''
      - description: Run Claude Code hooks under agy
        name: agy_hooks_import
        namespace: ''
      - description: Merge MCP servers into agy's configuration
        name: agy_mcp_merge
        namespace: ''
      - description: Turn memory and instructions into agy rules
        name: agy_memory_rules
        namespace: ''
      - description: Plan or apply a whole migration to agy in one run
        name: agy_migration
        namespace: ''
      - description: Apply deny and ask rules in agy, and propose allow rules
        name: agy_permissions_proposal
        namespace: ''
      - description: Convert Claude Code plugins into agy plugins
        name: agy_plugin_import
        namespace: ''
      - description: Check the agy\_migrate role's variables and list its users
        name: agy_prepare
        namespace: ''
      - description: Send one prompt to agy and return its answer
        name: agy_prompt
        namespace: ''
      - description: Report on a run of the agy\_migrate role
        name: agy_report
        namespace: ''
      - description: Make Claude Code skills available to agy
        name: agy_skills_link
        namespace: ''
      - description: Show that a logged\-in agy loads a rule, a skill, an agent and
          a hook
        name: agy_smoke
        namespace: ''
      - description: Convert subagents for agy
        name: agy_subagents_import
        namespace: ''
      - description: Trust in agy the folders that Claude Code trusts
        name: agy_trust
        namespace: ''
      - description: Link AGENTS.md to CLAUDE.md in repositories
        name: claude_agents_symlink
        namespace: ''
    objects:
      role:
        - description: Migrate to Antigravity, or roll back
          name: agy_migrate
          namespace: null
    plugins:
      lookup:
        - description: List the users for whom a step of the agy\_migrate role is
            due
          name: agy_due
          namespace: null
        - description: Steer the plays of the collection's playbooks
          name: agy_rollout
          namespace: null
    release_date: '2027-01-02'
  2.0.0:
    changes:
      breaking_changes:
        - 'A run without ``only`` now includes ``preferences``. To keep agy''s own
          status line, editor mode and style, set ``agy_migrate_skip: [preferences]``.'
        - An untracked file below a repository's top folder, such as ``api/CLAUDE.local.md``,
          is reported only with ``include_repos=true``. To see those before a rollout,
          add that to the dry run.
        - An untracked file in a folder that git ignores is not found. To migrate
          one, add it with ``git add --force`` or move it.
        - Items that need the glossary, the home folder's memory and remote servers
          that may need a sign-in are ``adapted`` and no longer ``migrated``. A script
          that counts what moved must add the two outcomes.
        - The reason codes ``in_repository_already``, ``forbidden_but_installed``
          and ``repair_waits`` no longer occur. Such items are now updated, withdrawn
          or repaired. Remove those codes from scripts that read the report.
        - '``include_repos``, ``include_orphan_memory``, ``promote_project_mcp``,
          ``bridge_remote_mcp`` and ``apply_permissions`` have three values. ``true``
          adds, unset keeps and updates what a host has, and ``false`` withdraws it.
          If your playbooks or inventory set one to ``false`` only to leave things
          alone, remove that line.'
        - agy_hooks_import - a trusted project's hooks are migrated without ``include_repos``.
          Use ``roots`` to leave a project out.
        - agy_mcp_merge - the arguments and variables of a project's local server
          are now kept in ``~/.gemini/.agy-migrate/servers``, unless git tracks its
          source. The next run moves them. A script that read them from the project's
          ``.agents/mcp_config.json`` must read the file that the entry names.
        - agy_migrate role - with a policy, ``verify.yml`` also audits the user's
          own agy files, and fails a host that has a forbidden server, plugin or allow
          rule, ``always-proceed`` or ``command(*)``. To check only the files' health,
          run it with ``-e agy_migrate_policy={}``.
        - agy_permissions_proposal - a user with no saved mode in agy gets ``agentMode``
          set so that agy asks, instead of starting in Auto. Choose a mode in agy,
          or in the policy's ``settings``, to keep another.
        - agy_permissions_proposal - an allow rule that is ``wider`` under agy is
          applied only after a review. From agy 1.5.4 the exact rule takes its place.
          On an older agy, add ``"reviewed":true`` to the proposal to keep it.
        - agy_permissions_proposal - from agy 1.5.4, allow rules on commands move
          from agy's ``settings.json`` to ``~/.gemini/.agy-migrate/dispatch.json``.
          Existing proposals and approved files need no change.
        - migration modules - with ``include_repos``, every file of ours is now listed
          in ``.git/info/exclude``, so ``git status`` no longer shows it and ``git
          add`` skips it. To upgrade, run the migration once. To commit converted
          files, run ``devfleet.antigravity.repository`` on a fresh clone. Files that
          were already committed stay, and are no longer updated by a laptop.
        - report - ``report.json`` (now format 2) and the page cover every host that
          has a record in ``<report_dir>/hosts/``, and not only the last run. For
          a report on one run alone, give it an empty ``agy_migrate_report_dir``.
      bugfixes:
        - A command is migrated where ``.claude/skills`` is a link to ``.agents/skills``.
        - A damaged or empty runtime file is repaired by the next run.
        - A folder that only groups a plugin's skills is no longer reported as invalid.
        - A path such as ``../common/x.md`` resolves in a repaired skill and in a
          plugin's skill.
        - A plugin's local MCP server starts in the project, and no longer in the
          plugin's folder.
        - A project that the user may not look into is reported as such, and no longer
          as gone.
        - A server that the user switched off or limited in agy still gets a new token,
          and policy can still block it.
        - A token is not written into a file that a bare dotfiles repository tracks.
        - Agents keep ``Task``, ``TodoWrite`` and their ``skills`` where agy has a
          counterpart, and each lost tool is named.
        - Runs converge and roll back where every file reads as 0777, and take turns
          on a home that two hosts share.
        - The doctor counts three bytes to a token, as Google's runtime does, so it
          no longer misses rules over the budget.
        - agy_doctor - ``can_be_deleted`` is false while the status line uses the
          source folder, or while a script of a hook, server or status line names
          it.
        - agy_hooks_import - ``SessionStart`` hooks no longer run for subagents. Prompt
          hooks no longer run again when background work wakes the agent, and do run
          for a prompt that is sent during a turn.
        - agy_hooks_import - a ``Stop`` hook no longer restarts a turn after a cancel
          or ``/compact``.
        - agy_hooks_import - a hook's message or failure is a notice, and no longer
          makes ``agy -p`` fail.
        - agy_hooks_import - hooks get the ``env`` of the settings, and their answers
          are read as Claude Code reads them.
        - agy_hooks_import - if a blocking hook's script in the source tool's folder
          is deleted, agy asks instead of letting the call through.
        - agy_mcp_merge - a server that only has an argument such as ``/srv/agy-mcp-server``
          is no longer held as ``wraps_agy``.
        - agy_migrate role - ``tasks_from=migrate`` now fails a host on which a user
          failed.
        - agy_migrate role - a Mac's ``python3`` stub is not started, and the error
          says what to install.
        - agy_migrate role - the ``free`` and ``host_pinned`` strategies are refused,
          since they gave a wrong report.
        - agy_migrate role - the commands that a run prints work from the user's own
          folder and shell, also after ``ansible-pull`` and ``make``.
        - agy_migrate role - when a module cannot start, the report shows the lines
          with the cause.
        - agy_migrate role - where agy is not installed, the report says so in place
          of "Start agy".
        - agy_permissions_proposal - a Codex tool whose ``approval_mode`` asks gets
          an ask rule.
        - agy_permissions_proposal - a deny or ask rule on a path in the source tool's
          folder also holds for its detached copy.
        - agy_permissions_proposal - a server of a project's ``.mcp.json`` that the
          user rejected in Claude Code has its tools denied in that project, in case
          the team commits a conversion of it.
        - agy_permissions_proposal - deny and ask rules look through ``sudo``, ``env``,
          ``xargs`` and a program's folder, and no longer block ordinary commands
          such as ``wc -l src/*.py``.
        - agy_skills_link, agy_commands_import - a skill or command that one project
          switches off is reported as ``shown_everywhere``, and no longer as ``migrated``.
        - agy_subagents_import, agy_plugin_import - agents keep their tool names while
          ``agy --version`` fails.
        - migrate and verify playbooks - the exit code is 2 if a host failed, even
          if another did not answer.
        - migrate playbook - ``retry.hosts`` includes the hosts that a halt left out,
          and a host that is still asleep no longer halts the retry.
        - migration modules - ``git pull``, ``git stash pop`` and ``git worktree remove``
          no longer fail on our files.
        - migration modules - ``strictPluginOnlyCustomization``, the limits on marketplaces
          and a ``serverUrl`` with no path are obeyed, and a ``policyHelper`` is a
          lost guardrail.
        - migration modules - a damaged runtime file is repaired by the next run,
          and the runtime is flushed to disk.
        - migration modules - a file that git tracks is never changed or removed,
          also by a rollback.
        - migration modules - a moved worktree or a renamed repository is followed,
          by a run and by a rollback.
        - migration modules - a run under another Python no longer reports drift.
        - migration modules - on Python 3.9, a path rule with a name such as ``[user-id]``
          no longer raises an error.
        - policy - a blocked server, plugin or allow rule is now removed after its
          source is gone, and whichever ``sources`` a run has.
        - report - the page shows the whole retry command, why a host was not reached,
          advice that is true for each host, and counts a host that loses a guardrail
          among those to follow up.
      major_changes:
        - A short rule tells the model agy's name for each tool, MCP server and command
          that the migrated texts use.
        - A source that is gone, replaced, emptied or in another folder withdraws
          nothing. A run that would withdraw most of what came from a source stops
          short of that until ``confirm_removal`` is set.
        - Each migrated home gets ``~/.gemini/MIGRATION.md``, which tells its developer
          what to do and what changed.
        - '``state: detached`` copies all that agy still takes from the source tool''s
          folder, so that the folder can be deleted. ``verify.yml`` says for whom
          that is safe.'
        - agy starts one process for each event, which holds all migrated hooks and
          rules. If it cannot run, agy asks instead of letting the call through.
        - repository playbook, agy_repository - convert one checkout's tracked setup
          into files for a commit. Check mode can fail a CI job when they are stale.
      minor_changes:
        - A first dry run ends with one command that migrates all that is safe to
          migrate.
        - A server, trusted folder or allow rule that the user removes in agy stays
          out.
        - Each withdrawal is a finding, and a copy is kept for 30 days in ``~/.gemini/.agy-migrate/withdrawn``.
        - If an administrator has disabled agy's plugins, instructions go to ``~/.gemini/config/rules``.
        - Instructions load whole, also in subfolders and from a long ``AGENTS.md``.
          Notes get what is left of agy's budget.
        - One run corrects the paths in a home that was copied to another laptop.
        - The default report shows items that lost something, or that need a sign-in
          or a variable. Findings have ``notice``.
        - The diff shows the converted text of files that git tracks, and the runtime
          as one line.
        - The ledger has format 2. Format 1 is read as it is and is updated by the
          next run that changes something.
        - The manual is rewritten as guides with real output, and has new ones on
          leaving Claude Code and on troubleshooting.
        - The resource ``preferences`` migrates the status line, the editor mode and
          the output style.
        - With ``include_repos``, folders that git ignores are not entered, and only
          changed folders are listed again.
        - Without ``include_repos``, repositories are not walked. Git's index gives
          the tracked files below a repository's top.
        - agy_doctor - a migrated guardrail that is switched off or gone makes the
          home unhealthy.
        - agy_doctor - guardrails that could not be migrated are listed as lost. Under
          ``fail_on_lost_guardrail`` they make the home unhealthy, unless ``accept_lost_guardrails``
          names their reason.
        - agy_hooks_import - ``http`` handlers are migrated, within ``allowedHttpHookUrls``
          and ``httpHookAllowedEnvVars``.
        - agy_hooks_import - a finding says when a handler can never run, or uses
          something that agy lacks, such as ``CLAUDE_ENV_FILE``.
        - agy_hooks_import - hooks and the status line get a transcript in Claude
          Code's shape, and ``tool_response`` has the tool's output.
        - agy_hooks_import - hooks on ``PostToolUseFailure``, ``StopFailure``, ``SubagentStart``,
          ``SubagentStop``, ``Notification`` and ``PreCompact`` are migrated.
        - agy_mcp_merge - where git tracks a project's ``mcp_config.json``, the user's
          other servers go to the plugin ``personal``.
        - agy_migrate role - a home that is rolled back stays so while it has the
          file ``.agy-migrate.paused``.
        - agy_migrate role - failures are rescued and no longer show as ``...ignoring``.
        - agy_migrate role - the report names a misspelt variable, and prints the
          whole command for a retry.
        - agy_permissions_proposal - a project's deny and ask rules are read from
          its checkout at each call.
        - agy_permissions_proposal - exact, glob and per-project allow rules are proposed,
          and approved as Claude Code does.
        - agy_permissions_proposal - the permission mode, the sandbox, extra folders
          and the limits on files outside the workspace are migrated.
        - agy_prompt - accepts a model's name without its effort, and returns ``conversation``.
        - agy_smoke - also checks an ``AGENTS.md`` link, a skill, an MCP file and
          a plugin that git excludes, with one more prompt. The result is in ``loads_git_excluded``.
        - migration modules - ``ansible-doc`` names each module's own options, and
          marks those that have no effect on it.
        - migration modules - a folder in ``roots`` that does not exist gives the
          finding ``root_missing``.
        - migration modules - an administrator's skills, commands, agents and rules
          are migrated.
        - migration modules - the results ``moved``, ``uses`` and ``account``. agy_doctor
          returns ``account`` too.
        - playbooks - ``kit.yml`` builds one file that migrates, verifies, detaches
          and rolls back with only Python 3.9. ``schedules/`` has launchd agents and
          systemd timers for it and for ``ansible-pull``.
        - policy - ``accept_lost_guardrails`` waives named reasons, and ``exactly:``
          in ``never_allow_rules`` forbids one rule alone.
        - policy - ``allow_rules`` approves allow rules once for everyone who has
          them.
        - policy - ``settings`` and ``mcp_servers`` give everyone agy settings and
          servers, and ``min_agy_version`` fails a user whose agy is older or missing.
        - policy - ``url:`` and ``command:`` in ``allow_mcp_servers`` and ``block_mcp_servers``
          match a server's address or program.
        - report - an inventory of what the fleet uses, in ``report.json``, on the
          page and in ``inventory.csv``.
        - report - the new playbook ``report.yml`` makes the report again from the
          host records.
        - report - the page shows each host's stage, its age and what moves by name,
          and keeps its filters in the address.
        - report - the status ``removal_stopped``, the action ``detach``, and counts
          of what is withdrawn and of the users who are ready to delete the source
          folder.
      release_summary: A fleet can now leave Claude Code for good, guardrails decide
        as Claude Code's do, and a run leaves git clean. New playbooks convert a repository,
        build a kit for laptops without SSH and rebuild the report. Read the porting
        guide before you upgrade. A host's ledger goes from format 1 to format 2,
        which release 1.0.0 cannot open.
      removed_features:
        - agy_due lookup - it was internal to the role, which no longer needs it.
      security_fixes:
        - agy_mcp_merge - the bridge runs a pinned version of ``mcp-remote``.
        - agy_migrate role - with ``agy_migrate_review_dir``, Ansible's verbose output
          no longer has the proposed and approved rules.
        - agy_permissions_proposal - the arguments of a rule stay out of diffs and
          the host's syslog, and review files have mode 0600.
        - migration modules - ``npm pack`` and ``npm publish`` no longer ship the
          tokens and notes that ``include_repos`` wrote. If you published a package
          from a migrated checkout, look for ``.agents`` in it and rotate those tokens.
    fragments:
      - 2.0.0.yml
      - content.yml
      - guardrails.yml
      - hooks.yml
      - layers.yml
      - manual.yml
      - over-time.yml
      - policy-and-kit.yml
      - report.yml
      - repositories.yml
      - role.yml
      - speed.yml
    modules:
      - description: Build the one\-file runner for hosts that Ansible cannot reach
        name: agy_kit
        namespace: ''
      - description: Give agy Claude Code's status line, editor mode and output style
        name: agy_preferences
        namespace: ''
      - description: Record what the agy\_migrate role did for one user
        name: agy_record
        namespace: ''
      - description: Convert a checkout's tracked Claude Code setup into files for
          a commit
        name: agy_repository
        namespace: ''
    release_date: '2027-01-02'
  3.0.0:
    changes:
      breaking_changes:
        - A local server from Codex gets only the variables that Codex gives it. If
          it needs another, add that to its ``env_vars``, and migrate again.
        - A project's private server that has both a token and ``oauth`` is withdrawn
          from the repository, and reported as ``token_and_sign_in``. Move it to the
          user's scope in the source tool, and migrate again. In a home that is detached
          or whose source is gone, it stays as it is.
        - The relay cannot sign in. If a project's private server is reported as ``relayed``
          for a long id in its address, and needs an account, move it to the user's
          scope in the source tool, and migrate again.
        - 'Under ``fail_on_lost_guardrail``, a host can now fail on losses that were
          not reported before: ``started_anyway``, a hook in a subfolder''s settings,
          and Codex''s ``web_search`` and ``enabled_tools``. Do a dry run, then fix
          each or list its reason under ``accept_lost_guardrails``.'
      bugfixes:
        - A ``CLAUDE_CONFIG_DIR`` or ``CODEX_HOME`` that only a shell profile sets
          is now found, also by ``agy_migrate_users=all``. Profiles are read and never
          run. Where they are unclear, a first run fails and names the variable to
          set, and a migrated home gets the finding ``other_source_folder``.
        - A ``Read(path)`` deny rule is reported as ``search_unfiltered``, since no
          search under agy skips those files.
        - A key without a value in the policy's ``settings`` or ``mcp_servers`` is
          refused. It was written to agy's files as ``null``.
        - A malformed or unreadable ``admin_settings.json`` of agy's no longer counts
          as "plugins enabled". It fails the migration before any write, and the doctor
          reports it.
        - A run renames a bad record in ``hosts/``, or another host's, before it writes
          a record under that name.
        - After ``git stash -a``, a run or a rollback leaves that repository alone
          and reports ``stashed``, so ``git stash pop`` works and private files stay
          ignored.
        - An ``http`` hook trusts the certificates in ``NODE_EXTRA_CA_CERTS``, as
          in Claude Code.
        - Codex's ``web_search = "disabled"``, and a project's narrower ``enabled_tools``
          that is not migrated, are reported as lost guardrails. Agents in Codex's
          system-wide settings have a finding.
        - Taking over from the agy-migrate script no longer replaces a token that
          the user may have changed in agy's file. The server is reported as ``edited``;
          delete it there to get the source's.
        - The finding for an edited server gives steps that do bring ours back.
        - The role's task for ``preferences`` follows the whole plan's verdict on
          a removal, as the other resources do.
        - Verify no longer calls a source folder deletable while a file that a hook's
          or server's script loads still names it, and no longer reports changes in
          a home that is only partly detached.
        - What followed a moved repository is reported as ``followed_project``, and
          no longer as held or missing.
        - '``MIGRATION.md`` and the findings no longer say that agy asks in the place
          of an allow rule that was not applied. In Auto or ``always-proceed`` it
          may not.'
        - agy_doctor - its time no longer grows with the square of the number of files
          in repositories.
        - agy_doctor - under ``fail_on_lost_guardrail``, a home that only release
          1.0.0 has migrated is no longer healthy unchecked. Run the migration on
          it once.
        - agy_hooks_import - a blocking hook in the untracked settings of a repository's
          subfolder is reported as a lost guardrail without ``include_repos``, if
          Claude Code was started there.
        - agy_hooks_import - the hooks that release 1.0.0 installed make agy ask when
          the runtime fails, on a home whose source is gone.
        - agy_mcp_merge - a server that the team committed, and that Claude Code does
          not start for this user, is reported as the lost guardrail ``started_anyway``.
          agy asks about its tools while it awaits approval.
        - agy_permissions_proposal - a project's rules and hooks hold when agy names
          no folder to a hook. If the folder cannot be told, agy asks.
        - agy_permissions_proposal - the blanket rule ``Bash`` no longer approves
          ``cd src && rm -rf .``, ``bash -c 'rm -rf /'`` or a glob with ``..`` in
          it, which Claude Code asks about.
      minor_changes:
        - Runs take less time and memory, and start git only for an unusual index.
        - agy_migrate role - the tasks of single resources no longer search repositories
          that the plan has searched. The migration modules have the new option and
          result ``subfolders`` for that.
        - 'agy_permissions_proposal - applied allow rules approve more of what Claude
          Code runs unasked: quoted here-documents, commit messages given through
          one, counting loops, and redirections that an ``Edit`` rule covers. The
          blanket rule ``Bash`` also approves variables, substitutions and subshells.'
      release_summary: Tokens and private notes stay out of repositories, the guard
        and the report have fewer gaps, and runs take less time. Read the porting
        guide before you upgrade. The ledger keeps format 2.
      security_fixes:
        - A Codex plugin's server or tool that a project switches off is denied in
          that project.
        - A local server from Codex got agy's whole environment. It now starts through
          the launcher, with only the variables that Codex gives it.
        - With ``include_repos``, a remote server's token and the text of notes and
          personal instructions are no longer in the repository, where a Docker build
          or a Python source distribution could take them. The next run moves them
          to ``~/.gemini/.agy-migrate/``, also in a home that is detached or whose
          source is gone. Such a server is reached through a local relay, and reported
          as ``relayed``. Rotate any token that was in an image or package.
    fragments:
      - 3.0.0.yml
      - admin-settings.yml
      - codex-limits.yml
      - guard-gaps.yml
      - moved-project.yml
      - note-allow-rules.yml
      - policy-empty-values.yml
      - preferences-as-planned.yml
      - records-and-certificates.yml
      - secrets-outside-repositories.yml
      - shell-profiles.yml
      - speed.yml
      - stash.yml
      - takeover-token.yml
      - true-reports.yml
      - verify-source-folder.yml
    release_date: '2027-01-02'
