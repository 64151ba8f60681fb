// Command gpubundle makes an archive that tests and times accgo on a machine with a GPU and no clang.
//
// "gpubundle build" runs in the repository's root. It builds the behaviour tests and the GPU benchmarks,
// and adds a copy of itself. There, with no argument, it runs them and prints one table.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

var (
	compiler = flag.String("cc", "bin/accgo-cc", "build: the compiler")
	output   = flag.String("o", "dist/accgo-gpu.tar.gz", "build: the archive")
	only     = flag.String("only", "", "build: only the tests and benchmarks whose names match this regular expression")
	device   = flag.String("device", "nvidia", "run: the device; sim implies -small")
	small    = flag.Bool("small", false,
		"run: for an interpreter; use small sizes and long time limits, and run only accgo's programs")
)

// The folders of the bundle.
const (
	testSources = "tests"
	testBuilds  = "built"
	benchmarks  = "bench/gpu"
	gccRuntime  = "gcc"
)

func main() {
	flag.Parse()
	*small = *small || *device != "nvidia"
	action := runBundle
	if flag.Arg(0) == "build" {
		action = buildBundle
	}
	if err := action(); err != nil {
		fmt.Fprintln(os.Stderr, "gpubundle:", err)
		os.Exit(1)
	}
}

// commandOutput returns what a command prints, which is also in the error if it fails.
func commandOutput(command *exec.Cmd) (string, error) {
	text, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command, err, text)
	}
	return strings.TrimSpace(string(text)), err
}
