# Each target does its own set-up, and says so before it installs anything.
export CGO_ENABLED := 0

tool = go tool -modfile=.ci/tools/$(1).mod $(1)

# For example: make test PACKAGES=./internal/broker/... TESTFLAGS='-run Holds'
PACKAGES ?= ./...
TESTFLAGS ?=

.PHONY: build demo test race bench lint generate dist

build:
	go build -o bin/sverka ./cmd/sverka

demo: build
	@.ci/need postgres
	bin/sverka demo

test:
	@.ci/test $(TESTFLAGS) $(PACKAGES)

race:
	@.ci/race

# Every benchmark reports ratios of its own rounds, so one iteration of each is a whole measurement.
BENCH ?= .
bench:
	@.ci/test -p 1 -timeout 2h -run '^$$' -bench '$(BENCH)' -benchtime 1x $(TESTFLAGS) $(PACKAGES)

lint:
	go vet ./...
	$(call tool,golangci-lint) run ./...

generate:
	$(call tool,sqlc) generate
	$(call tool,templ) generate

dist:
	@.ci/dist
