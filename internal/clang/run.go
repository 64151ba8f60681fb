package clang

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"accgo/internal/cmdline"
)

// Runner starts one clang, as many times at once as there are processors.
type Runner struct {
	Path string

	tempDir string
	slots   chan struct{}
}

// NewRunner returns a runner whose processes keep their temporary files in tempDir. Clang leaves
// them behind when it is interrupted.
func NewRunner(path, tempDir string) *Runner {
	return &Runner{Path: path, tempDir: tempDir, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Command is one run of clang.
type Command struct {
	Arguments      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Includes may be nil.
	Includes IncludeWatcher
	// Waits says that its input comes from other commands, so it must not keep a processor from them.
	Waits bool
}

// ExitStatus is the error of a clang that failed and has said why.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprintf("clang exited with status %d", int(s)) }

// Run runs a command and waits for it. If ctx ends, so do clang and the programs that it started.
func (r *Runner) Run(ctx context.Context, c Command) error {
	if !c.Waits {
		r.slots <- struct{}{}
		defer func() { <-r.slots }()
	}

	var extraFiles []*os.File
	if c.Includes != nil {
		pipe, finish, err := watchIncludes(c.Includes)
		if err != nil {
			return err
		}
		defer finish()
		extraFiles = []*os.File{pipe}
		c.Arguments = append(includeGraphFlags(), c.Arguments...)
	}
	arguments, err := r.shorten(c.Arguments)
	if err != nil {
		return err
	}
	process := exec.CommandContext(ctx, r.Path, arguments...)
	process.Stdin, process.Stdout, process.Stderr, process.ExtraFiles = c.Stdin, c.Stdout, c.Stderr, extraFiles
	process.Env = append(os.Environ(), "TMPDIR="+r.tempDir)
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGTERM) }

	err = process.Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return ExitStatus(exit.ExitCode())
	}
	if err != nil {
		return fmt.Errorf("running %s: %w", r.Path, err)
	}
	return nil
}

// maxCommandBytes is below the least that Linux allows for a command line.
const maxCommandBytes = 100 << 10

// shorten moves a long command into a response file.
func (r *Runner) shorten(arguments []string) ([]string, error) {
	text := cmdline.JoinWords(arguments)
	if len(text) <= maxCommandBytes {
		return arguments, nil
	}
	file, err := os.CreateTemp(r.tempDir, "arguments")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(text)
	return []string{"@" + file.Name()}, errors.Join(err, file.Close())
}
