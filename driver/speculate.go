package driver

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/jobs"
	"accgo/internal/pptext"
)

// speculate runs the whole command as if it had no directives, which spares most files a run of the
// preprocessor. If that was so, the result stands. If not, nothing is shown and the outputs are removed.
func (b *build) speculate(ctx context.Context) (stands bool, err error) {
	var output transcript
	var graphs bytes.Buffer
	err = b.runWhole(ctx, clang.Command{
		Arguments:    b.line.Whole(nil),
		Stdout:       &output.stdout,
		Stderr:       &output.stderr,
		IncludeGraph: &graphs,
	})
	count, included := clang.IncludedFiles(graphs.Bytes())
	isClear := count >= len(b.units) && !b.mayHaveDirectives(included)
	if !isClear && b.confirmDirectives(ctx) {
		b.removeOutputs()
		return false, nil
	}
	if showErr := output.show(); err == nil {
		err = showErr
	}
	return true, err
}

// mayHaveDirectives scans all that the preprocessor read besides the main files.
func (b *build) mayHaveDirectives(included []string) bool {
	if b.line.HiddenIncludes || pptext.MayMakeDirective([]byte(strings.Join(b.line.Whole(nil), "\n"))) {
		return true
	}
	for _, name := range b.line.ForcedIncludes {
		// Clang lists nothing that it takes from a precompiled header.
		if exists(name+".pch") || exists(name+".gch") || anyMayMakeDirective(name) {
			return true
		}
	}
	slices.Sort(included)
	return slices.ContainsFunc(slices.Compact(included), func(name string) bool {
		return anyMayMakeDirective(name, "/"+name, b.line.Sysroot+name)
	})
}

// anyMayMakeDirective scans the paths that a file may have. A file that has none of them is suspect.
func anyMayMakeDirective(paths ...string) bool {
	found := false
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil || pptext.MayMakeDirective(text) {
			return true
		}
		found = true
	}
	return !found
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// confirmDirectives preprocesses every unit, and reports whether any must be compiled by accgo.
func (b *build) confirmDirectives(ctx context.Context) bool {
	var graph jobs.Graph
	for _, u := range b.units {
		graph.Add(u.preprocess)
	}
	graph.Run(ctx)
	return slices.ContainsFunc(b.units, func(u *unit) bool { return !u.isPlain })
}
