VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
TESTFLAGS ?=
CHAOSFLAGS ?=
FUZZTIME  ?= 30s
# Property tests draw the same cases each time. 0 draws new ones.
export RAPID_SEED ?= 1

STAMP := -X sluice/internal/cli.version=$(VERSION)

.DEFAULT_GOAL := help
.PHONY: bench help build test test-senders chaos fuzz lint dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build ./sluice
	go build -ldflags '$(STAMP)' -o sluice .

# Without -v, go test hides a passing package's output, and with it the notice
# that the PostgreSQL tests did not run.
test: ## Run every Go test, on SQLite and on a throwaway PostgreSQL
	@bash -o pipefail -c "go test -v -count=1 -timeout 30m $(TESTFLAGS) ./... | grep --line-buffered -Ev '^(=== (RUN|PAUSE|CONT)|PASS$$| +--- PASS)'"

test-senders: ## Test against a real Alertmanager and a real Gitea, both from PATH
	go test -count=1 -tags senders -run '^TestSender' $(TESTFLAGS) ./e2e

chaos: ## Kill, freeze and cut real processes under load, and check that no event is lost or doubled
	go run ./chaos $(CHAOSFLAGS)

# go test fuzzes one target of one package at a time.
fuzz: ## Run every fuzz target for FUZZTIME
	@set -e; for found in $$(grep -rEo --include='*_test.go' --exclude-dir='.?*' '^func Fuzz[A-Za-z0-9_]*' . | sed 's/func //'); do \
		echo "$$found"; \
		go test -run '^$$' -fuzz "^$${found#*:}\$$" -fuzztime $(FUZZTIME) "$$(dirname "$${found%:*}")"; \
	done

lint: ## Run go vet and golangci-lint
	go vet ./...
	golangci-lint run

bench: ## Measure speed on both databases; BENCHFLAGS='-suite scale,sizes,memory' runs the rest
	go run ./bench $(BENCHFLAGS)

dist: ## Build release archives for PLATFORMS, with checksums, into dist/
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=sluice_$(VERSION)_$${os}_$$arch; \
		echo "dist/$$name.tar.gz"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '-s -w $(STAMP)' -o dist/$$name/sluice .; \
		cp $(wildcard README.md CHANGELOG.md LICENSE) dist/$$name/; \
		tar -C dist/$$name -czf dist/$$name.tar.gz $$(ls dist/$$name); \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > checksums.txt

clean: ## Remove what build and dist made
	rm -rf sluice dist
