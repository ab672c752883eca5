# Needs Python 3.11 or newer, make and git. Everything else goes into .venv/ and .tools/.

PYTHON ?= python3
# More arguments for ansible-playbook, as in: make dry-run ARGS='-i fleet.yml --diff'
ARGS ?=
# The checks against other people's programs also need npm, Chromium and Linux's user namespaces.
THIRD_PARTY ?= $(shell (command -v npm && command -v chromium && unshare -rn true) >/dev/null 2>&1 && echo yes)

# Ansible starts hundreds of times in the tests, and would compile itself anew each time.
unexport PYTHONDONTWRITEBYTECODE

BIN := $(CURDIR)/.venv/bin
UV := .venv/bin/uv
# ansible-core 2.19 sets off a warning in the cryptography library at every start.
RUN := PATH="$(BIN):$$PATH:/usr/sbin" PYTHONWARNINGS="ignore:DSA is deprecated"
# Development commands keep out of the developer's own ~/.ansible.
DEV := $(RUN) ANSIBLE_HOME="$(CURDIR)/.ansible" PYTHONPATH=collections:.
CONTROLLERS := .tools/ansible-oldest/.ready .tools/ansible-newest/.ready
TOOLS := .tools/node/.ready .tools/oracles/.ready .tools/release/.ready .tools/python3.9 $(CONTROLLERS)

.PHONY: help dry-run migrate rollback verify demo test lint lint-workflows pytest molecule test-long bench docs changelog dist clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

dry-run: .venv/.run ## Show what a migration of this machine would do
	@$(RUN) ansible-playbook migrate.yml --check $(ARGS)

migrate: .venv/.run ## Migrate this machine
	@$(RUN) ansible-playbook migrate.yml $(ARGS)

rollback: .venv/.run ## Take the migration back
	@$(RUN) ansible-playbook migrate.yml -e agy_migrate_state=absent $(ARGS)

verify: .venv/.run ## Check that agy will load what is there
	@$(RUN) ansible-playbook verify.yml $(ARGS)

demo: .venv/.run ## Dry run, apply, second run and rollback, on a sample home in a temporary folder
	@$(DEV) python -m tools.demo

test: lint pytest ## Run the linters and the tests

lint: .venv/.test
	$(DEV) ruff check .
	$(DEV) ruff format --check .
	$(RUN) mypy
	$(RUN) PYTHONPATH=. lint-imports --no-cache --no-logo
	$(DEV) ansible-lint --offline

lint-workflows: .tools/actionlint/.ready ## Lint our GitHub workflow and the one in the manual; needs micromamba
	.tools/actionlint/bin/actionlint .github/workflows/*.yml
	sed -n '/^```yaml/,/^```/{/^```/!p;}' docs/repository.md | .tools/actionlint/bin/actionlint -

pytest: .venv/.test $(if $(THIRD_PARTY),$(TOOLS))
	$(if $(THIRD_PARTY),,@echo "Leaving out the third_party tests: they need npm, Chromium and user namespaces.")
	$(DEV) pytest -q -n auto --dist worksteal $(if $(THIRD_PARTY),,-m "not third_party") </dev/null

molecule: .venv/.test ## Test a fleet over real SSH; needs root and sshd, and makes and removes Unix users
	$(DEV) molecule test --all </dev/null

test-long: .venv/.test ## Run the property tests with many more examples
	$(DEV) HYPOTHESIS_PROFILE=long pytest -q -s tests/faults/test_histories.py </dev/null
	$(DEV) HYPOTHESIS_PROFILE=long pytest -q -n auto -m hypothesis --ignore tests/faults </dev/null

bench: .venv/.test ## Measure speed over real SSH; needs sshd
	$(DEV) python -m bench $(ARGS) </dev/null

docs: .venv/.test ## Generate the reference pages, and the output that the guides show
	$(DEV) python -m tools.reference
	$(DEV) python -m tools.guides

changelog: .tools/release/.ready ## Fold the changelog fragments into CHANGELOG.md
	PATH="$(CURDIR)/.tools/release/bin:$$PATH" antsibull-changelog release

dist: .venv/.run ## Build the collection's tarball into dist/
	$(DEV) ansible-galaxy collection build --force --output-path dist

clean: ## Remove all that the other targets made
	rm -rf .venv .tools .ansible dist

$(UV):
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: set PYTHON=")'
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet uv

.venv/.run .venv/.test: .venv/.%: requirements/%.txt requirements/run.txt meta/ee-requirements.txt | $(UV)
	$(UV) pip install --quiet --python .venv -r $<
	@touch $@

.tools/oracles/.ready .tools/release/.ready: .tools/%/.ready: requirements/%.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python .venv/bin/python $(@D)
	$(UV) pip install --quiet --python $(@D) -r $<
	@touch $@

.tools/ansible-oldest/.ready: CONTROLLER := 3.11 'ansible-core==2.16.*'
.tools/ansible-newest/.ready: CONTROLLER := 3.13 ansible-core
$(CONTROLLERS): meta/ee-requirements.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python "$$(tools/find-python $(UV) $(word 1,$(CONTROLLER)))" $(@D)
	$(UV) pip install --quiet --python $(@D) $(word 2,$(CONTROLLER)) -r $<
	@touch $@

.tools/actionlint/.ready:
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --channel conda-forge actionlint
	@touch $@

.tools/python3.9: | $(UV)
	@mkdir -p $(@D)
	python="$$(tools/find-python $(UV) 3.9)" && ln -sf "$$python" $@

.tools/node/.ready: requirements/npm.txt
	@mkdir -p $(@D)
	npm install --silent --no-audit --no-fund --prefix $(@D) $$(cat $<)
	@touch $@
