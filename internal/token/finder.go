package token

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Finder gives the tokens at the places that clang names, when it has compiled the file's text.
type Finder struct {
	file *File
	// markers has the indexes of the line markers, by the last part of the name of their file.
	markers map[string][]int
}

// NewFinder indexes a file.
func NewFinder(file *File) *Finder {
	f := &Finder{file: file, markers: map[string][]int{}}
	for i, m := range file.lines.markers {
		f.markers[path.Base(m.file)] = append(f.markers[path.Base(m.file)], i)
	}
	return f
}

// Find returns the tokens that a place may be, the likeliest first. A line occurs several times where a macro holds
// a pragma, or a header is read twice. The file's name may have lost or gained folders at its start.
func (f *Finder) Find(name string, line, column int) []Pos {
	type candidate struct {
		at   Pos
		rank int
	}
	var candidates []candidate
	table := &f.file.lines
	for _, i := range f.markers[path.Base(name)] {
		m, end := table.markers[i], len(table.starts)
		if i+1 < len(table.markers) {
			end = table.markers[i+1].index - 1
		}
		index := m.index + line - m.line
		if index < m.index || index >= end {
			continue
		}
		at, isExact := f.tokenAt(index, column)
		if at == 0 {
			continue
		}
		rank := 2 * commonSuffix(path.Clean(m.file), path.Clean(name))
		if isExact {
			rank++
		}
		candidates = append(candidates, candidate{at, rank})
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) })
	var found []Pos
	for _, c := range candidates {
		if c.rank == candidates[0].rank {
			found = append(found, c.at)
		}
	}
	return found
}

// tokenAt returns the token of a preprocessed line that is nearest to a column, or 0 if the line has none.
func (f *Finder) tokenAt(index, column int) (at Pos, isExact bool) {
	file := f.file
	code := file.Tokens[:file.Code.End]
	offset := file.lines.starts[index] + int32(max(column-1, 0))
	if index+1 < len(file.lines.starts) {
		// What takes the place of a directive may be longer.
		offset = min(offset, file.lines.starts[index+1]-1)
	}
	next, isExact := slices.BinarySearchFunc(code, offset, func(t Token, o int32) int { return cmp.Compare(t.Offset, o) })
	isOnLine := func(p int) bool { return p > 0 && p < len(code) && file.lines.index(code[p].Offset) == index }
	switch {
	case !isExact && isOnLine(next-1):
		return Pos(next - 1), false
	case isOnLine(next):
		return Pos(next), isExact
	}
	return 0, false
}

// commonSuffix counts the names that two paths end with.
func commonSuffix(a, b string) (count int) {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	for count < min(len(x), len(y)) && x[len(x)-1-count] == y[len(y)-1-count] {
		count++
	}
	return count
}
