// Package places numbers the locations of flang's ops, and gives the middle the lines of source that they stand for.
package places

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/diag"
	"accgo/internal/mlir"
	"accgo/internal/source"
)

// File is the source.File of a module. Its places are the locations of the ops.
type File struct {
	main string
	// points has each place, from 1. Those of the ops come first, in the order of the text.
	points []point
	places map[string]source.Pos
	// spellings has the text of each place that stands for a part of a directive.
	spellings map[source.Pos]string
	// variants has the copies that have been made of each point, for loops.
	variants map[point]source.Pos
	loops    map[source.Pos][2]int
	read     func(name string) ([]byte, error)
	lines    map[string][]string
}

type point struct {
	file         string
	line, column int
	// includedAt is the line of the main file.
	includedAt int
	// purpose and isQuiet are as in source.LoopNamer.
	purpose string
	isQuiet bool
}

// NewFile numbers the places of a module. main is the name that the command line gave.
func NewFile(module *mlir.Op, main string, read func(name string) ([]byte, error)) *File {
	f := &File{
		main: main, points: []point{{file: main, line: 1}}, places: map[string]source.Pos{}, read: read,
		spellings: map[source.Pos]string{}, loops: map[source.Pos][2]int{}, lines: map[string][]string{},
		variants: map[point]source.Pos{},
	}
	found, names := map[string]point{}, map[string]string{}
	module.Walk(func(o *mlir.Op) bool {
		if _, isKnown := found[o.Location]; !isKnown {
			found[o.Location] = f.pointAt(o.Location, names)
		}
		return !o.Is("fir.global")
	})
	inOrder := func(x, y string) int {
		a, b := found[x], found[y]
		return cmp.Or(a.includedAt-b.includedAt, a.line-b.line, a.column-b.column, cmp.Compare(x, y))
	}
	for _, location := range slices.SortedFunc(maps.Keys(found), inOrder) {
		f.places[location] = source.Pos(len(f.points))
		f.points = append(f.points, found[location])
	}
	return f
}

// A location in an included file is fused with those of the lines that include it.
var fileLineColumn = regexp.MustCompile(`("(?:[^"\\]|\\.)*"):(\d+):(\d+)`)

func (f *File) pointAt(location string, names map[string]string) point {
	matches := fileLineColumn.FindAllStringSubmatch(location, -1)
	if matches == nil {
		return f.points[0]
	}
	quoted := matches[0][1]
	if names[quoted] == "" {
		names[quoted] = f.spellPath(mlir.Attribute(quoted).Text())
	}
	p := point{file: names[quoted]}
	p.line, _ = strconv.Atoi(matches[0][2])
	p.column, _ = strconv.Atoi(matches[0][3])
	p.includedAt, _ = strconv.Atoi(matches[len(matches)-1][2])
	return p
}

// spellPath undoes flang's making each path absolute.
func (f *File) spellPath(path string) string {
	if main, _ := filepath.Abs(f.main); main == filepath.Clean(path) {
		return f.main
	}
	folder, _ := os.Getwd()
	return strings.TrimPrefix(path, folder+"/")
}

// At returns an op's place.
func (f *File) At(o *mlir.Op) source.Pos { return f.places[o.Location] }

// ExtentOf returns the places from an op to the last inside it.
func (f *File) ExtentOf(o *mlir.Op) source.Range {
	last := f.At(o)
	o.Walk(func(inner *mlir.Op) bool {
		last = max(last, f.At(inner))
		return true
	})
	return source.Range{Start: f.At(o), End: last + 1}
}

// NewRange makes up a range for a part of a directive, which messages show at an op's place.
func (f *File) NewRange(at source.Pos, text string) source.Range {
	start := source.Pos(len(f.points))
	f.points = append(f.points, f.points[at], f.points[at])
	f.spellings[start] = text
	return source.Range{Start: start, End: start + 1}
}

// ForLoop returns a place for a loop that a statement implies.
func (f *File) ForLoop(statement source.Pos, purpose string) source.Pos {
	p := f.points[statement]
	p.purpose = purpose
	return f.variant(p)
}

// Quiet returns a place like another, of which no remark speaks.
func (f *File) Quiet(at source.Pos) source.Pos {
	p := f.points[at]
	p.isQuiet = true
	return f.variant(p)
}

func (f *File) variant(p point) source.Pos {
	if f.variants[p] == 0 {
		f.variants[p] = source.Pos(len(f.points))
		f.points = append(f.points, p)
	}
	return f.variants[p]
}

// Spell returns the text of a range that NewRange made.
func (f *File) Spell(r source.Range) string { return f.spellings[r.Start] }

// LinesOf returns those of a source, or one empty line if that cannot be read.
func (f *File) LinesOf(name string) []string {
	if f.lines[name] == nil {
		text, _ := f.read(name)
		f.lines[name] = strings.Split(string(text), "\n")
	}
	return f.lines[name]
}

// KnowsOnlyNvidia is as in ir.Module.
func (f *File) KnowsOnlyNvidia() bool {
	text := strings.ToLower(strings.Join(f.LinesOf(f.main), "\n"))
	return strings.Contains(text, "acc_device_nvidia") && !strings.Contains(text, "acc_device_sim")
}

// NoteLoops records the loops of host code around a directive.
func (f *File) NoteLoops(directive *mlir.Op) {
	var lines [2]int
	for loop := directive.Enclosing("fir.do_loop"); loop != nil; loop = loop.Enclosing("fir.do_loop") {
		_, lines[1] = f.Locate(f.At(loop))
		lines[0] = cmp.Or(lines[0], lines[1])
	}
	f.loops[f.At(directive)] = lines
}

func (f *File) Purpose(p source.Pos) string              { return f.points[p].purpose }
func (f *File) IsQuiet(p source.Pos) bool                { return f.points[p].isQuiet }
func (f *File) MainFile() string                         { return f.main }
func (f *File) Locate(p source.Pos) (string, int)        { return f.points[p].file, f.points[p].line }
func (f *File) IsInSystemHeader(source.Pos) bool         { return false }
func (f *File) LoopsAround(p source.Pos) (in, outer int) { return f.loops[p][0], f.loops[p][1] }

func (f *File) Position(p source.Pos) diag.Position {
	at := f.points[p]
	position := diag.Position{File: at.file, Line: at.line, Column: max(at.column, 1), Length: 1}
	if lines := f.LinesOf(at.file); 0 < at.line && at.line <= len(lines) {
		position.Text = strings.TrimSuffix(lines[at.line-1], "\r")
	}
	return position
}
