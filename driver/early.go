package driver

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/jobs"
)

// longestCheckDelay bounds the check's wait for the host step, which a slow or stuck front end holds up.
const longestCheckDelay = 100 * time.Millisecond

// startsEarly reports whether the runs of clang start before their input is ready. Starting takes
// clang as long as compiling a small file does. With several files the processors are busy anyway.
// Only the main output can be held back until the check has passed. For C++ the host step is part of the translation.
func (u *unit) startsEarly() bool {
	makesCode := u.line.Mode != cmdline.SyntaxOnly && u.line.Mode != cmdline.EmitACC
	makesCode = makesCode && !u.input.IsCXX()
	return makesCode && len(u.units) == 1 && !u.line.Verbose && !u.line.WritesSideFiles && !u.hasOpenMPOffload()
}

// addEarlyJobs starts the host step and the back end beside the translation. The check waits for the host step,
// so that it runs while the back end works.
func (u *unit) addEarlyJobs(add jobAdder, preprocess, expand *jobs.Job) *jobs.Job {
	var host *jobs.Job
	check := add(func(ctx context.Context) error {
		select {
		case <-host.Done():
		case <-time.After(longestCheckDelay):
		}
		return u.check(ctx)
	}, preprocess, expand)
	translate := add(func(ctx context.Context) error { return u.translate(ctx, check) }, preprocess, expand)
	kernels := add(u.compileKernels, translate)
	host = add(func(ctx context.Context) error { return u.compileHostEarly(ctx, translate) }, preprocess)
	return add(func(ctx context.Context) error { return u.compileModuleEarly(ctx, check, host, kernels) }, preprocess)
}

// compileHostEarly is compileHost with a source file that is a link to clang's standard input.
func (u *unit) compileHostEarly(ctx context.Context, translate *jobs.Job) error {
	run := func(ctx context.Context, c clang.Command) error {
		return u.runHost(ctx, c, func(path string) error { return os.Symlink("/dev/stdin", path) })
	}
	return runEarly(ctx, run, &u.hostErrors, func() ([]byte, error) { return u.hostSource(), nil }, translate)
}

// compileModuleEarly is compileModule, with an output that appears only once the check has passed.
func (u *unit) compileModuleEarly(ctx context.Context, check *jobs.Job, needs ...*jobs.Job) error {
	err := runEarly(ctx, u.runBackend, &u.output.stderr, u.wholeModule, needs...)
	_, holdErr := u.holdBack([]string{u.outputPath()}, func() bool { return check.Wait() == nil })
	if check.Wait() != nil {
		u.output = transcript{}
	}
	return cmp.Or(check.Wait(), err, holdErr)
}

// runEarly starts a run of clang, and feeds it its input once the jobs that make that have succeeded.
func runEarly(ctx context.Context, run func(context.Context, clang.Command) error, stderr io.Writer,
	input func() ([]byte, error), needs ...*jobs.Job) error {
	reader, feed := io.Pipe()
	var messages bytes.Buffer
	finished := make(chan error, 1)
	go func() {
		defer reader.Close()
		finished <- run(ctx, clang.Command{Stdin: reader, Stderr: &messages, Waits: true})
	}()
	var text []byte
	err := jobs.WaitAll(needs)
	if err == nil {
		text, err = input()
	}
	if err != nil {
		// Text that is neither C nor IR ends clang before it opens its output.
		text = []byte("?")
		stderr = io.Discard
	}
	// If clang has gone, its own error tells why.
	feed.Write(text)
	feed.Close()
	err = cmp.Or(err, <-finished)
	messages.WriteTo(stderr)
	return err
}
