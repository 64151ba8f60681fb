package driver

import (
	"context"
	"io"

	"accgo/internal/clang"
	"accgo/internal/jobs"
)

// startsEarly reports whether the last clang of a file starts before its input is ready. Starting takes
// it as long as compiling a small file does. With several files the processors are busy anyway.
func (u *unit) startsEarly() bool {
	return len(u.units) == 1 && !u.line.Verbose && !u.hasOpenMPOffload()
}

// compileModuleEarly is compileModule, with a clang that waits for the jobs that make its input.
func (u *unit) compileModuleEarly(ctx context.Context, needs []*jobs.Job) error {
	input, feed := io.Pipe()
	finished := make(chan error, 1)
	go func() {
		defer input.Close()
		finished <- u.runBackend(ctx, clang.Command{Stdin: input, Waits: true})
	}()
	module, err := u.moduleAfter(needs)
	if err != nil {
		// Text that is not IR ends clang before it opens its output.
		module = []byte("?")
	}
	// If clang has gone, its own error tells why.
	feed.Write(module)
	feed.Close()
	if backendErr := <-finished; err == nil {
		return backendErr
	}
	u.output = transcript{}
	return err
}

func (u *unit) moduleAfter(needs []*jobs.Job) ([]byte, error) {
	for _, need := range needs {
		if <-need.Done(); need.Err() != nil {
			return nil, need.Err()
		}
	}
	return u.wholeModule()
}
