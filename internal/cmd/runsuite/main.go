// Runsuite builds and runs a folder of self-checking C and C++ programs on several devices.
//
//	go run ./internal/cmd/runsuite -cc bin/accgo-cc -flags '-O2 -lm' -devices sim,multicore DIR
//
// It prints a line for each failure and the totals of each device, and exits with status 1 unless
// every program passed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"time"

	"accgo/internal/suite"
)

var (
	compiler = flag.String("cc", "accgo-cc", "the `compiler`")
	flags    = flag.String("flags", "", "compiler `options`, separated by spaces")
	devices  = flag.String("devices", "sim,multicore", "device `types`, separated by commas")
	timeout  = flag.Duration("timeout", time.Minute, "the limit for each build and each run")
	jobs     = flag.Int("jobs", runtime.NumCPU(), "how many programs to work on at once")
	table    = flag.String("tsv", "", "write every result to this `file`, as tab-separated values")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: runsuite [options] folder-or-file...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "runsuite:", err)
		os.Exit(1)
	}
}

func run(paths []string) error {
	var programs []*suite.Program
	for _, path := range paths {
		found, err := suite.Find(path)
		if err != nil {
			return err
		}
		programs = append(programs, found...)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	config := suite.Config{
		Compiler: *compiler,
		Flags:    strings.Fields(*flags),
		Devices:  strings.Split(*devices, ","),
		Timeout:  *timeout,
	}
	results := config.RunAll(ctx, programs, *jobs)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if len(results) == 0 {
		return errors.New("nothing to run")
	}
	passed := suite.Report(os.Stdout, results)
	if *table != "" {
		if err := os.WriteFile(*table, []byte(suite.Table(results)), 0o666); err != nil {
			return err
		}
	}
	if !passed {
		return errors.New("some programs failed")
	}
	return nil
}
