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
	only     = flag.String("kernels", "", "measure only the kernels whose name matches this `regexp`")
	sets     = flag.String("sets", "textbook,application", "which sets of kernels to measure")
	parts    = flag.String("parts", "speed,threads,compile,cxx", "what to measure")
	rounds   = flag.Int("rounds", 12, "how many turns each build gets")
	duration = flag.Float64("seconds", 0.05, "how long each turn lasts")
	oneCore  = flag.Bool("one-core", false,
		"run the kernels on one thread and count processor time, as a busy machine needs")
	chart  = flag.String("chart", "", "draw the speed ratios in this SVG `file`")
	extras = flag.Bool("extras", true, "also measure gcc -fopenacc, and accgo-cc at plain -O2")
	keep   = flag.String("keep", "", "keep clang's and gcc's executables in this `folder`, for later runs")
)

// bench is what all the measurements share.
type bench struct {
	clang, dir string
	sets       []kernelSet
	// kernels holds the source paths of all the sets.
	kernels []string
}

// kernelSet is a group of kernels that has its own table and mean.
type kernelSet struct {
	title, folder string
	sources       []string
}

var knownSets = map[string]kernelSet{
	"textbook":    {title: "Textbook kernels", folder: "bench/kernels"},
	"application": {title: "Application kernels", folder: "bench/applications"},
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
	b.sets, err = findKernels()
	if err != nil {
		return err
	}
	for _, set := range b.sets {
		b.kernels = append(b.kernels, set.sources...)
	}
	if *keep != "" {
		if err := os.MkdirAll(*keep, 0o777); err != nil {
			return err
		}
	}
	b.dir, err = os.MkdirTemp("", "accgo-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if _, err := execute(nil, b.clang, "-O2", "-c", "bench/harness.c", "-o", b.harness()); err != nil {
		return err
	}
	measurements := map[string]func() error{
		"speed": b.speed, "threads": b.threads, "compile": b.compileTimes, "cxx": b.cxxTwins,
	}
	for part := range strings.SplitSeq(*parts, ",") {
		if measurements[part] == nil {
			return fmt.Errorf("-parts takes speed, threads, compile and cxx, not '%s'", part)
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

// findKernels returns the kernels that the flags select, and no empty set.
func findKernels() ([]kernelSet, error) {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	var found []kernelSet
	for name := range strings.SplitSeq(*sets, ",") {
		set, ok := knownSets[name]
		if !ok {
			return nil, fmt.Errorf("-sets takes textbook and application, not '%s'", name)
		}
		sources, err := filepath.Glob(set.folder + "/*.c")
		if err != nil {
			return nil, err
		}
		set.sources = slices.DeleteFunc(sources, func(source string) bool {
			return !wanted.MatchString(kernelName(source))
		})
		if len(set.sources) > 0 {
			found = append(found, set)
		}
	}
	if len(found) == 0 {
		return nil, errors.New("no kernel in bench/ matches")
	}
	return found, nil
}

func kernelName(source string) string { return strings.TrimSuffix(filepath.Base(source), ".c") }

func (b *bench) harness() string { return filepath.Join(b.dir, "harness.o") }
