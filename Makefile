# `make` builds bin/accgo-cc, with bin/accgo-c++ and bin/accgo-fc as links to it. `make demo`, `make bench`, `make test` and `make campaign` first install the Debian packages that they lack.

PREFIX ?= /usr/local
share = $(DESTDIR)$(PREFIX)/share

.PHONY: all install uninstall dist demo bench gpu-bundle test campaign lint clean test-tools bazel-files reference bin/accgo-cc

all: bin/accgo-cc

bin/accgo-cc:
	CGO_ENABLED=0 go build -trimpath -o $@ ./cmd/accgo-cc
	ln -sf accgo-cc bin/accgo-c++
	ln -sf accgo-cc bin/accgo-fc

# sudo often has no Go on its PATH, and then what `make` built is installed.
install: $(if $(shell command -v go),bin/accgo-cc,$(filter-out $(wildcard bin/accgo-cc),bin/accgo-cc))
	install -D -t "$(DESTDIR)$(PREFIX)/bin" bin/accgo-cc
	ln -sf accgo-cc "$(DESTDIR)$(PREFIX)/bin/accgo-c++"
	ln -sf accgo-cc "$(DESTDIR)$(PREFIX)/bin/accgo-fc"
	install -D -m 644 -t "$(share)/man/man1" docs/accgo-cc.1
	install -D -m 644 -t "$(share)/cmake/accgo" cmake/*.cmake
	install -D -m 644 -t "$(share)/doc/accgo" docs/*.md

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/bin/accgo-cc" "$(DESTDIR)$(PREFIX)/bin/accgo-c++" "$(DESTDIR)$(PREFIX)/bin/accgo-fc" "$(share)/man/man1/accgo-cc.1" "$(share)/cmake/accgo" "$(share)/doc/accgo"

dist:
	@scripts/dist

demo: bin/accgo-cc
	@scripts/install-tools demo
	@scripts/demo

bench: bin/accgo-cc
	@scripts/install-tools bench
	go run ./internal/cmd/bench -chart bin/speed.svg

gpu-bundle: bin/accgo-cc
	@scripts/install-tools gpu-bundle
	CUDA_HOME=$${CUDA_HOME:-$$(scripts/conda-tool nvcc)} CGO_ENABLED=0 go run ./internal/cmd/gpubundle build

test: lint
	go test -count 1 -timeout 70m ./...

campaign: test-tools
	@scripts/campaign $(PARTS)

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
	rm -rf bin dist
