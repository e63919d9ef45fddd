# Every target compiles with the same settings, so they share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS)) -trimpath

BINARY := bin/kubectl-servicescale

# Further flags for go test, such as TESTFLAGS='-run TestHeal -v'.
TESTFLAGS ?=
# How many packages under test/ run at once. Each starts its own control plane.
PLANES ?= 1

.PHONY: build test test-unit test-cluster test-race lint fmt clean

build:
	go build -o $(BINARY) ./cmd/kubectl-servicescale

test: test-unit test-cluster

test-unit:
	go test $(TESTFLAGS) $$(go list ./... | grep -v "^$$(go list -m)/test/")

# The test cache cannot see the servers' binaries change, hence -count=1.
test-cluster: build
	SERVICESCALE_BINARY="$(CURDIR)/$(BINARY)" go test -count=1 -p $(PLANES) -timeout 20m $(TESTFLAGS) ./test/...

# The race detector needs cgo, and so a C compiler.
test-race:
	CGO_ENABLED=1 go test -race $(TESTFLAGS) ./internal/... ./pkg/...

lint:
	@unformatted=$$(gofmt -s -l .) && [ -z "$$unformatted" ] || { echo "run 'make fmt' for: $$unformatted" >&2; exit 1; }
	go vet ./...
	hack/tool golangci-lint run

fmt:
	gofmt -s -w .

clean:
	rm -rf bin dist
