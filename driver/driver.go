// Package driver is accgo-cc: it reads the command line of cc, plans jobs and runs clang.
//
// A command whose sources show no sign of a directive goes to clang whole, and the files that clang
// read are scanned afterwards (speculate.go). Otherwise each file of C or C++ becomes a unit with jobs of its
// own (unit.go), and clang gets what is left of the command (plan.go). As a launcher, it first
// decides whether the command goes to the real compiler instead (launcher.go).
package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/diag"
)

const release = "0.1.0"

// specificationDate is the value of _OPENACC for version 3.3.
const specificationDate = "202211"

// MainAs is Main for a program whose name gives its defaults, as accgo-c++ does.
func MainAs(program string, arguments []string) int {
	return Main(cmdline.ForProgram(program, arguments))
}

// Main carries out a command line, given without the program's name, and returns the exit status.
// After an interrupt it removes its files and ends the process with the same signal.
func Main(arguments []string) int {
	line, err := cmdline.Parse(arguments, os.Getenv("ACCGO_FLAGS"))
	if err != nil {
		return report(diag.Printer{Out: os.Stderr, Color: useColor(cmdline.ColorAuto)}, err)
	}
	if line.Mode == cmdline.Help {
		cmdline.PrintHelp(os.Stdout)
		return 0
	}
	printer := diag.Printer{Out: os.Stderr, Color: useColor(line.Color)}
	if printOptionDiagnostics(printer, line) != nil {
		return 1
	}
	// Reading may wait for a terminal, so it is done while an interrupt still ends the process.
	b, err := newBuild(line, printer.Color)
	if err != nil {
		return report(printer, err)
	}
	ctx := cancelOnSignal()
	err = b.run(ctx)
	if interrupt, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		b.removeOutputs()
		signal.Reset(interrupt.signal)
		syscall.Kill(os.Getpid(), interrupt.signal)
		return 128 + int(interrupt.signal)
	}
	return report(printer, err)
}

// errReported is the failure of a step whose diagnostics have been printed.
const errReported = clang.ExitStatus(1)

func printOptionDiagnostics(printer diag.Printer, line *cmdline.Line) error {
	diagnostics := line.Warnings.Apply(line.Diagnostics)
	for _, d := range diagnostics {
		printer.Print(d)
	}
	if diagnostics.HasErrors() {
		return errReported
	}
	return nil
}

// report prints an error that the user has not seen yet, and returns the exit status.
func report(printer diag.Printer, err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[clang.ExitStatus](err); ok {
		return int(status)
	}
	summary, details, hasDetails := strings.Cut(strings.TrimSpace(err.Error()), "\n")
	printer.Print(diag.Errorf(diag.Position{}, "%s", summary))
	if hasDetails {
		fmt.Fprintln(printer.Out, details)
	}
	return 1
}

type interruption struct {
	signal syscall.Signal
}

func (i interruption) Error() string { return i.signal.String() }

func cancelOnSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	// A closed pipe must fail the write, and not end the process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { cancel(interruption{(<-signals).(syscall.Signal)}) }()
	return ctx
}

func useColor(when cmdline.Color) bool {
	if when != cmdline.ColorAuto {
		return when == cmdline.ColorAlways
	}
	kind := os.Getenv("TERM")
	return kind != "" && kind != "dumb" && os.Getenv("NO_COLOR") == "" && term.IsTerminal(int(os.Stderr.Fd()))
}

// printVersion follows clang's own lines, from which build systems learn what compiler this is.
func printVersion() { fmt.Printf("accgo-cc %s, OpenACC %s\n", release, specificationDate) }
