# `make` builds bin/accgo-cc. `make demo` and `make test` first install the Debian packages that they lack.

.PHONY: all demo test lint clean test-tools bazel-files reference bin/accgo-cc

all: bin/accgo-cc

bin/accgo-cc:
	CGO_ENABLED=0 go build -trimpath -o $@ ./cmd/accgo-cc

demo: bin/accgo-cc
	@scripts/install-tools demo
	@scripts/demo

test: lint
	go test -timeout 30m ./...

# These two write the files that follow from the Go source. Tests fail while those are out of date.
bazel-files:
	go run ./internal/cmd/bazelfiles

reference:
	go test ./internal/cmdline -run Reference -update

lint: test-tools
	scripts/lint

test-tools:
	@scripts/install-tools test

clean:
	rm -rf bin
