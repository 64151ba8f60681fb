package driver

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"accgo/internal/cmdline"
)

// outputs lists the files that the command writes.
func (b *build) outputs() []string {
	var paths []string
	for _, in := range b.line.Inputs {
		paths = append(paths, b.line.OutputOf(in))
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !b.isOutputFile(path) })
}

// isOutputFile reports whether path is an ordinary file, unlike /dev/null, and is not also an input.
func (b *build) isOutputFile(path string) bool {
	isInput := func(in *cmdline.Input) bool { return in.Path == path }
	info, err := os.Lstat(path)
	return path != "-" && err == nil && info.Mode().IsRegular() && !slices.ContainsFunc(b.line.Inputs, isInput)
}

func (b *build) removeOutputs() {
	for _, path := range b.outputs() {
		os.Remove(path)
	}
}

func (b *build) removeOutput(path string) {
	if b.isOutputFile(path) {
		os.Remove(path)
	}
}

// setAside renames an output that is not final, so that a kill cannot leave it to pass for a result.
func setAside(output string) (string, error) {
	aside := fmt.Sprintf("%s.%d.tmp", output, os.Getpid())
	return aside, os.Rename(output, aside)
}

// holdBack keeps outputs out of sight until they are approved, and removes them if they are not.
func (b *build) holdBack(outputs []string, approve func() bool) (stand bool, err error) {
	held := map[string]string{}
	for _, output := range outputs {
		if !b.isOutputFile(output) {
			continue
		}
		// Where a file cannot be renamed, it stays in sight meanwhile.
		if aside, err := setAside(output); err == nil {
			held[output] = aside
			defer os.Remove(aside)
		}
	}
	if !approve() {
		for _, output := range outputs {
			b.removeOutput(output)
		}
		return false, nil
	}
	for output, aside := range held {
		// Some makefiles build an object again if it is older than its dependency file.
		err = errors.Join(err, unix.Utimes(aside, nil), os.Rename(aside, output))
	}
	return true, err
}
