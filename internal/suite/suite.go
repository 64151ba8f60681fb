// Package suite builds and runs folders of self-checking programs. A program passes by exiting
// with status 0, unless its header says otherwise: see [Program].
package suite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Config says how to build and run programs.
type Config struct {
	// Compiler is the path of accgo-cc.
	Compiler string
	// Flags follow the sources, so they may name libraries.
	Flags []string
	// Machine is what the programs are built for.
	Machine Machine
	// Devices are values of ACC_DEVICE_TYPE. One executable serves them all.
	Devices []string
	// Environment is added to that of each run.
	Environment []string
	// Timeout limits each command. An emulated machine gets five times as long.
	Timeout time.Duration
}

// Outcome is what became of a program on a device.
type Outcome string

const (
	Passed      Outcome = "passed"
	BuildFailed Outcome = "build failed"
	RunFailed   Outcome = "run failed"
	TimedOut    Outcome = "timed out"
)

// Result is the outcome of one build of a program on one device.
type Result struct {
	Program *Program
	Variant []string
	Device  string
	Outcome Outcome
	// Detail says what went wrong, with the command's output.
	Detail string
}

// RunAll runs every build of every program, jobs at a time, and returns the results in order.
func (c Config) RunAll(ctx context.Context, programs []*Program, jobs int) []Result {
	results := make([][]Result, len(programs))
	slots := make(chan struct{}, max(jobs, 1))
	var group sync.WaitGroup
	for i, p := range programs {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			for _, variant := range p.Builds() {
				results[i] = append(results[i], c.Run(ctx, p, variant)...)
			}
		})
	}
	group.Wait()
	return slices.Concat(results...)
}

// Run builds a program with the flags of one variant, and runs it on each device that it allows.
func (c Config) Run(ctx context.Context, p *Program, variant []string) []Result {
	var results []Result
	for _, device := range c.Devices {
		if p.RunsOn(device) {
			results = append(results, Result{Program: p, Variant: variant, Device: device, Outcome: Passed})
		}
	}
	if len(results) == 0 {
		return nil
	}
	dir, buildErr := os.MkdirTemp("", "accgo-suite-")
	if buildErr == nil {
		defer os.RemoveAll(dir)
		buildErr = c.Build(ctx, p, variant, dir)
	}
	for i := range results {
		r := &results[i]
		if buildErr != nil {
			r.fail(BuildFailed, buildErr)
		} else if err := c.RunOn(ctx, p, r.Device, dir); err != nil {
			r.fail(RunFailed, err)
		}
	}
	return results
}

func (r *Result) fail(outcome Outcome, err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		outcome = TimedOut
	}
	r.Outcome, r.Detail = outcome, err.Error()
}

// The files that a build leaves in its folder.
const (
	ExecutableName = "program"
	referenceName  = "reference"
	toolName       = "tool.so"
)

// Build leaves in dir what RunOn needs.
func (c Config) Build(ctx context.Context, p *Program, variant []string, dir string) error {
	compile := func(output string, inputs []string, flags ...string) error {
		start := []string{c.deviceOption(), "-o", filepath.Join(dir, output)}
		if p.IsCXX() {
			start = append(start, "--driver-mode=g++")
		}
		if p.IsFortran() {
			start = append(start, "-J", dir)
		}
		arguments := c.Machine.Arguments(slices.Concat(start, inputs, c.Flags, p.Flags, variant, flags))
		return c.execute(ctx, Machine{}, "", nil, c.Compiler, arguments...).failure()
	}
	sources := append([]string{p.Path}, p.Companions...)
	if p.IsFortran() {
		// A module must be compiled before its users.
		sources = append(slices.Clone(p.Companions), p.Path)
	}
	if p.Tool != "" {
		if err := compile(toolName, []string{p.Tool}, "-shared", "-fPIC"); err != nil {
			return err
		}
	}
	if p.Reference != nil {
		if err := compile(referenceName, sources, p.Reference...); err != nil {
			return fmt.Errorf("the reference build: %w", err)
		}
	}
	return compile(ExecutableName, sources)
}

// deviceOption names the devices whose code is not in every object.
func (c Config) deviceOption() string {
	var names []string
	for _, device := range c.Devices {
		switch device {
		case "host", "multicore":
		case "nvidia":
			names = append(names, "gpu")
		default:
			names = append(names, device)
		}
	}
	if len(names) == 0 {
		return "-acc=multicore"
	}
	return "-acc=" + strings.Join(names, ",")
}

// RunOn runs a program that has been built in dir, and judges the runs.
func (c Config) RunOn(ctx context.Context, p *Program, device, dir string) error {
	base := append([]string{"ACC_DEVICE_TYPE=" + device}, c.Environment...)
	if p.Tool != "" {
		base = append(base, "ACC_PROFLIB="+filepath.Join(dir, toolName))
	}
	// Each run must print what the model does.
	var model *execution
	modelName := "the first run"
	if p.Reference != nil {
		run := c.execute(ctx, c.Machine, dir, base, filepath.Join(dir, referenceName))
		model = &run
		modelName = "the reference build"
		if err := p.judge(run); err != nil {
			return fmt.Errorf("%s: %w", modelName, err)
		}
	}
	for _, env := range p.environmentsOn(device) {
		run := c.execute(ctx, c.Machine, dir, slices.Concat(base, env), filepath.Join(dir, ExecutableName))
		model = cmp.Or(model, &run)
		err := cmp.Or(p.judge(run), difference(run.stdout, model.stdout, modelName))
		if err != nil && len(env) > 0 {
			return fmt.Errorf("with %s: %w", strings.Join(env, " "), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// difference describes the first few lines of an output that are not as in its model.
func difference(output, model, modelName string) error {
	const mostLines = 10
	got, want := strings.Split(output+"\n(end)", "\n"), strings.Split(model+"\n(end)", "\n")
	var errs []error
	for i := 0; i < min(len(got), len(want)) && len(errs) < mostLines; i++ {
		if got[i] != want[i] {
			errs = append(errs, fmt.Errorf("output differs from %s at line %d\n got: %s\nwant: %s",
				modelName, i+1, got[i], want[i]))
		}
	}
	return errors.Join(errs...)
}

// judge compares a run with what the program's header expects.
func (p *Program) judge(run execution) error {
	if len(p.Fails) > 0 && run.err == nil {
		return errors.New("exit status 0, want 1")
	}
	if expected := len(p.Fails) > 0 && run.status == 1; run.err != nil && !expected {
		return run.failure()
	}
	return errors.Join(
		requireTexts("standard output", run.stdout, p.Prints),
		requireTexts("standard error", run.stderr, p.Fails),
	)
}

func requireTexts(stream, output string, texts []string) error {
	for _, text := range texts {
		if !strings.Contains(output, text) {
			return fmt.Errorf("%s lacks %q\n%s", stream, text, output)
		}
	}
	return nil
}

// execution is a finished command.
type execution struct {
	stdout, stderr string
	status         int
	err            error
}

func (c Config) execute(
	ctx context.Context, on Machine, dir string, env []string, name string, args ...string,
) execution {
	timeout := c.Timeout
	if c.Machine.IsEmulated() {
		timeout *= 5
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := on.Command(ctx, name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// A child that outlives the command would hold its pipes open.
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return execution{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), err}
}

func (e execution) failure() error {
	if e.err == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s%s", e.err, e.stderr, e.stdout)
}
