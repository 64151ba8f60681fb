// Command bench measures accgo-cc against OpenMP on the kernels in bench/, from the repository's root.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/clang"
)

var (
	compiler = flag.String("cc", "bin/accgo-cc", "the accgo-cc to measure")
	only     = flag.String("kernels", "", "measure only the kernels that match this `regexp`")
	parts    = flag.String("parts", "speed,threads,compile", "what to measure")
	rounds   = flag.Int("rounds", 12, "how many turns each build gets")
	duration = flag.Float64("seconds", 0.05, "how long each turn lasts")
	oneCore  = flag.Bool("one-core", false,
		"run the kernels on one thread and count processor time, as a busy machine needs")
	chart = flag.String("chart", "", "draw the speed ratios in this SVG `file`")
)

// bench is what all the measurements share.
type bench struct {
	clang, dir string
	// kernels holds source paths.
	kernels []string
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{}
	b.clang, err = clang.Find(os.Getenv("ACCGO_CLANG"))
	if err != nil {
		return err
	}
	b.kernels, err = findKernels()
	if err != nil {
		return err
	}
	b.dir, err = os.MkdirTemp("", "accgo-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if _, err := execute(nil, b.clang, "-O2", "-c", "bench/harness.c", "-o", b.harness()); err != nil {
		return err
	}
	measurements := map[string]func() error{"speed": b.speed, "threads": b.threads, "compile": b.compileTimes}
	for part := range strings.SplitSeq(*parts, ",") {
		if measurements[part] == nil {
			return fmt.Errorf("-parts takes speed, threads and compile, not '%s'", part)
		}
		if *oneCore && part == "threads" {
			continue
		}
		if err := measurements[part](); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

func findKernels() ([]string, error) {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	sources, err := filepath.Glob("bench/kernels/*.c")
	sources = slices.DeleteFunc(sources, func(source string) bool { return !wanted.MatchString(kernelName(source)) })
	if len(sources) == 0 {
		return nil, errors.New("no kernel in bench/kernels matches")
	}
	return sources, err
}

func kernelName(source string) string { return strings.TrimSuffix(filepath.Base(source), ".c") }

func (b *bench) harness() string { return filepath.Join(b.dir, "harness.o") }
