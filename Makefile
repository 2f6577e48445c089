SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

# The race detector needs a C compiler, and Go switches cgo off where there is none.
RACE = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
# The tools have module files of their own, so importers do not inherit them.
SQLC := go tool -modfile=.tools/sqlc.mod sqlc
LINT = $(shell go tool -modfile=.tools/golangci-lint.mod -n golangci-lint)
WITH := go run ./internal/tools/devtool with
CHAOS := go run ./internal/tools/chaos --sekali .bin/sekali

RELEASED := cfdd250
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
BUILDER := buildah
# These are Debian's public authorities. The bundle in /etc/ssl also has any that were added to the building machine.
CA_CERTIFICATES := /usr/share/ca-certificates/mozilla/*.crt
MODULES := . docs/example internal/tools/browser
GENERATED := schema/idempotency.sql db/idempotency/internal/enginedb db/idempotency/idemtest/internal/faultdb db/keydb db/paydb db/migrator/internal/migratordb internal/tools/bench/benchdb docs/example/premiumdb docs/example/signups/signupdb docs/schema.md schema/tables
# The tests that every deployment must pass.
BEHAVIOUR := -count=1 -timeout=30m ./db/idempotency/... ./db/ledger ./internal/{admin,api,audit,event,payment}
PG15 ?= /usr/lib/postgresql/15/bin
# For root the server runs as another user, who cannot enter root's home.
PG18 ?= $(if $(filter 0,$(shell id -u)),/var/cache,$(HOME)/.cache)/sekali/pg18/bin

.PHONY: $(shell grep -oE '^[a-z0-9-]+:' Makefile | tr -d :)

help: ## List the targets
	@grep -E '^[a-z0-9-]+:.*## ' Makefile | sed 's/:.*## /\t/' | expand -t 18

build: ## Build .bin/sekali
	go build -o .bin/sekali ./cmd/sekali

release: ## Build static binaries for Linux and macOS in .bin/release, with their checksums
	rm -rf .bin/release
	for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} \
		go build -buildvcs=true -trimpath -ldflags='-s -w' -o .bin/release/sekali-$$platform ./cmd/sekali || exit; \
	done
	cd .bin/release && sha256sum sekali-* > SHA256SUMS

image: release ## Build the container image sekali with an installed buildah (or BUILDER=docker)
	awk 1 $(CA_CERTIFICATES) > .bin/release/ca-certificates.crt
	$(BUILDER) build --file cmd/sekali/Containerfile --tag sekali .bin/release

run: build ## Start Sekali with a demo tenant, keeping its data in .data
	@exec .bin/sekali dev --data-dir .data

demo: build ## Show what happens when requests go wrong, while make run is running
	@.bin/sekali demo --data-dir .data

test: ## Run the tests, on DATABASE_URL or on a private PostgreSQL
	@$(MAKE) --no-print-directory test-service test-engine test-example $(if $(DATABASE_URL),,--jobs PARALLEL='-p 3 -parallel 4')

# Many tests wait for a timeout, so more run at once than there are cores, unless DATABASE_URL may lack the connections.
# The slowest packages start first. make lint runs vet.
test-service:
	go test -count=1 -vet=off $(PARALLEL) ./internal/{payment,api} ./cmd/sekali ./db/migrator ./internal/provider/... $$(go list ./... | grep -v /db/idempotency)

test-engine:
	go test -count=1 -vet=off $(PARALLEL) $(RACE) ./db/idempotency/...

test-example:
	$(if $(DATABASE_URL),,$(WITH) postgres) go -C docs/example test -count=1 -vet=off ./...

test-examples: ## Test every example, with PHP and Java too (Debian: php-cli php-pgsql default-jdk-headless libpostgresql-jdbc-java libjackson2-databind-java)
	$(if $(DATABASE_URL),,$(WITH) postgres) go -C docs/example test -count=1 -tags languages ./...

test-openapi: ## Compile a TypeScript client that is generated from the OpenAPI file (needs npm)
	cd internal/tools/typescript && npm ci --silent && npm test --silent

test-race: ## Run all of the tests under the race detector, which make test keeps for the engine
	go test $(RACE) -timeout=30m ./...

test-released: ## Test the released docs/example against this code (needs the git history)
	rm -rf .bin/released && mkdir -p .bin/released
	git archive $(RELEASED):docs/example | tar -x -C .bin/released
	$(if $(DATABASE_URL),,$(WITH) postgres) go -C .bin/released test -mod=mod -count=1 ./...

test-browser: ## Test the console and /docs in an installed Chromium (ARGS=-all-examples for all of /docs)
	go -C internal/tools/browser test -count=1 . $(ARGS)

test-alerts: ## Test the alert rules with an installed promtool
	promtool test rules docs/alerts_test.yml

test-stripe: ## Check the Stripe adapter's requests against stripe-mock
	go test -tags stripemock -count=1 -run StripeMock ./internal/provider/stripe

test-pg15: ## Test on Debian's PostgreSQL 15
	DATABASE_URL= SEKALI_POSTGRES_BIN=$(PG15) go test -count=1 ./...

test-pg18: $(PG18) ## Test on conda-forge's PostgreSQL 18, which micromamba installs
	DATABASE_URL= SEKALI_POSTGRES_BIN=$(PG18) go test -count=1 ./...

$(PG18):
	micromamba create --yes --quiet --prefix $(@D) --channel conda-forge postgresql=18

test-pgbouncer: ## Test through an installed PgBouncer in transaction mode
	$(WITH) pgbouncer go test $(BEHAVIOUR)

test-standby: build ## Test with a synchronous standby, and fail over to it under load
	$(WITH) standby go test $(BEHAVIOUR)
	$(CHAOS) failover

# CITUS_URL is a superuser's, on a coordinator that has its workers added. The tests make throwaway databases and roles on each node.
test-citus: ## Test on the Citus coordinator at CITUS_URL
	DATABASE_URL="$${CITUS_URL:?give the URL of a coordinator}" go test -tags citus -p 1 -parallel 2 $(BEHAVIOUR)
	DATABASE_URL="$$CITUS_URL" go test -tags citus -count=1 -run Citus ./schema

test-rebalance: build ## Add the spare worker CITUS_WORKER to the cluster at CITUS_URL, and rebalance under load
	@$(CHAOS) --clients 16 rebalance --coordinator "$${CITUS_URL:?give the URL of a coordinator}" --worker "$${CITUS_WORKER:?give the host:port of a spare worker}" $(ARGS)

chaos: build ## Inject faults under load and check the result (1 minute; needs libfaketime; ARGS=--help for more)
	$(CHAOS) $(or $(ARGS),faults)

chaos-long: build ## The same at length, then a failover, a restart, a restore, an overload and a sweep (over an hour)
	$(CHAOS) --mix ledger --clients 384 --accounts 250 --limit 2h faults --intents 1000000 --faults 1008
	$(CHAOS) faults --intents 20000 --faults 72 --no-keys
	$(CHAOS) failover
	$(CHAOS) restart
	$(CHAOS) restore
	$(CHAOS) overload
	go test ./db/idempotency -v -count=1 -timeout=30m -run Sweepers -expired-keys 1000000
	go test ./internal/api -count=1 -run Plans -all-plans -bulk 10000

chaos-upgrade: build .bin/$(RELEASED)/sekali ## Upgrade from the last release under load (3 minutes; needs the git history)
	$(CHAOS) --clients 32 upgrade --from .bin/$(RELEASED)/sekali $(ARGS)

.bin/$(RELEASED)/sekali:
	mkdir -p $(@D)
	git archive $(RELEASED) | tar -x -C $(@D)
	go -C $(@D) build -o sekali ./cmd/sekali

bench: build ## Measure every feature, against the textbook where it has one (about an hour; ARGS=--help for options)
	go run ./internal/tools/bench --sekali .bin/sekali $(ARGS)

bench-quick: build ## The same in a few minutes, without the slowest stress tests
	go run ./internal/tools/bench --sekali .bin/sekali --quick $(ARGS)

fuzz: ## Fuzz amounts and the fingerprint, for 30 seconds each
	go test ./db/money -run '^$$' -fuzz FuzzParse -fuzztime 30s
	go test ./db/idempotency -run '^$$' -fuzz FuzzNormalizeJSON -fuzztime 30s

generate: ## Generate the functions' migration, the code and the schema's docs from schema/ and queries/
	go run ./internal/tools/functions
	rm -rf $(GENERATED)
	$(SQLC) generate
	$(SQLC) generate --file docs/example/sqlc.yaml
	go run ./internal/tools/devtool schema-docs

verify: generate ## Fail if the generated files were not the committed ones
	for module in $(MODULES); do go -C $$module mod tidy -diff; done
	@test -z "$$(git status --porcelain -- $(GENERATED) 'schema/*_functions.*.sql' schema/roles | tee /dev/stderr)" || { echo 'run make generate, and commit'; exit 1; }

lint: ## Check types, Go style and SQL rules
	go build ./...
	for module in $(MODULES); do go -C $$module vet -tags citus,stripemock,languages ./...; done
	for module in $(MODULES); do (cd $$module && $(LINT) run ./...); done
	$(SQLC) vet
