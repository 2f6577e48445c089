SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

# The race detector needs a C compiler, and Go switches cgo off where there is none.
RACE = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
# The tools have module files of their own, so importers do not inherit them.
SQLC := go tool -modfile=.tools/sqlc.mod sqlc
LINT := go tool -modfile=.tools/golangci-lint.mod golangci-lint
GENERATED := db/keydb db/paydb internal/bench/benchdb

.PHONY: $(shell grep -oE '^[a-z-]+:' Makefile | tr -d :)

help: ## List the targets
	@grep -E '^[a-z-]+:.*## ' Makefile | sed 's/:.*## /\t/' | expand -t 18

build: ## Build .bin/sekali
	go build -o .bin/sekali ./cmd/sekali

run: build ## Start Sekali with a demo tenant, keeping its data in .data
	@exec .bin/sekali dev --data-dir .data

test: ## Run the tests, on DATABASE_URL or on a private PostgreSQL
	go test $(RACE) ./...

bench: build ## Measure Sekali against two baselines (10 minutes; ARGS=--help for options)
	go run ./internal/bench --sekali .bin/sekali $(ARGS)

fuzz: ## Fuzz amounts and the fingerprint, for 30 seconds each
	go test ./internal/money -run '^$$' -fuzz FuzzParse -fuzztime 30s
	go test ./db/idempotency -run '^$$' -fuzz FuzzNormalizeJSON -fuzztime 30s

generate: ## Generate code from schema/ and queries/
	rm -rf $(GENERATED)
	$(SQLC) generate

verify: generate ## Fail if the generated files were not the committed ones
	go mod tidy -diff
	@test -z "$$(git status --porcelain -- $(GENERATED) | tee /dev/stderr)" || { echo 'run make generate, and commit'; exit 1; }

lint: ## Check types, Go style and SQL rules
	go build ./...
	go vet ./...
	$(LINT) run ./...
	$(SQLC) vet
