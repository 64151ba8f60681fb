package driver

import (
	"bytes"
	"cmp"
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
	files := &scanner{sysroot: b.line.Sysroot, seen: map[string]bool{}}
	err = b.runWhole(ctx, clang.Command{
		Arguments: b.line.Whole(nil),
		Stdout:    &output.stdout,
		Stderr:    &output.stderr,
		Includes:  files,
	})
	isClear := files.sources >= len(b.units) && !files.foundSuspect && !b.hasSuspectOptions(files)
	// Under NVHPC's options, accgo forgives some C that clang rejects.
	isClear = isClear && (err == nil || !b.line.NVHPC)
	if !isClear {
		hasNoDirectives := func() bool { return !b.confirmDirectives(ctx) }
		stands, holdErr := b.holdBack(b.outputs(), hasNoDirectives)
		if !stands || holdErr != nil {
			return stands, holdErr
		}
	}
	return true, cmp.Or(err, output.show())
}

// hasSuspectOptions scans the command line, and the files that it makes clang read.
func (b *build) hasSuspectOptions(files *scanner) bool {
	if b.line.HiddenIncludes || pptext.MayMakeDirective([]byte(strings.Join(b.line.Whole(nil), "\n"))) {
		return true
	}
	return slices.ContainsFunc(b.line.ForcedIncludes, func(name string) bool {
		// Clang lists nothing that it takes from a precompiled header.
		return exists(name+".pch") || exists(name+".gch") || files.isSuspect(name)
	})
}

// scanner looks in the files that clang has read for anything that could make a directive.
type scanner struct {
	sysroot      string
	seen         map[string]bool
	sources      int
	foundSuspect bool
	// text is reused, since fresh memory costs more than the search does.
	text bytes.Buffer
}

func (s *scanner) Compiled() { s.sources++ }

func (s *scanner) Included(name string) {
	if !s.foundSuspect && !s.seen[name] {
		s.seen[name] = true
		s.foundSuspect = s.isSuspect(name, "/"+name, s.sysroot+name)
	}
}

// isSuspect scans the paths that a file may have. A file that has none of them is suspect.
func (s *scanner) isSuspect(paths ...string) bool {
	found := false
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if s.read(path) != nil || pptext.MayMakeDirective(s.text.Bytes()) {
			return true
		}
		found = true
	}
	return !found
}

func (s *scanner) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	s.text.Reset()
	_, err = s.text.ReadFrom(file)
	return err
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
