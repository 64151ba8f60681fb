package cparse

import (
	"maps"
	"slices"

	"accgo/internal/directive"
	"accgo/internal/token"
)

// PGI's compilers took copy(a[n]) for copy(a[0:n]), where the standard means one element. A file is read in their way
// only if it has no section at all, and one of its loops shows the meaning:
//
//	#pragma acc parallel loop copy(a[n])
//	for (int i = 0; i < n; i++) a[i] = 0;

// findLengthSubscript returns the bracket of the first such subscript in a file that is read so, or 0.
func findLengthSubscript(file *token.File) (first token.Pos) {
	p := &parser{file: file}
	for _, pragma := range slices.Sorted(maps.Keys(file.Directives)) {
		words := file.Directives[pragma]
		for at := words.Start; at < words.End; at++ {
			if !file.Is(at, "[") || file.Closer(at) == 0 {
				continue
			}
			if inside := file.Inside(at); p.separatingColon(inside) < inside.End {
				return 0
			}
			if first == 0 && file.Is(words.Start, "parallel", "kernels", "serial") && endsLoop(file, at, pragma) {
				first = at
			}
		}
	}
	return first
}

// endsLoop reports whether the loop after a directive stops short of a subscript, and yet indexes that array.
func endsLoop(file *token.File, bracket, pragma token.Pos) bool {
	loop := pragma
	for file.Kind(loop) == token.Directive {
		loop++
	}
	if !file.Is(loop, "for") || file.Closer(loop+1) == 0 {
		return false
	}
	header, subscript := file.Inside(loop+1), file.Spell(file.Inside(bracket))
	test := token.Range{Start: file.Find(header, ";") + 1, End: header.End}
	test.End = file.Find(test, ";")
	if !file.Is(test.Start+1, "<") || file.Spell(token.Range{Start: test.Start + 2, End: test.End}) != subscript {
		return false
	}
	body := token.Range{Start: header.End + 1, End: file.Code.End}
	if body.End = file.Find(body, ";"); file.Is(body.Start, "{") {
		body = file.Inside(body.Start)
	}
	for at := body.Start; at < body.End; at++ {
		if file.Is(at, file.Text(bracket-1)) && file.Is(at+1, "[") && file.Is(at+2, file.Text(test.Start)) {
			return true
		}
	}
	return false
}

// keepElements is the clauses in which a subscript selects an element in any file.
var keepElements = []directive.ClauseName{
	directive.ReductionClause, directive.AttachClause, directive.DetachClause, directive.UseDeviceClause,
	directive.DevicePtrClause,
}

// readAsLengths makes sections of a variable's last subscripts.
func (p *parser) readAsLengths(clause *directive.Clause, v *directive.Variable) {
	if p.directive.Kind == directive.Cache || slices.Contains(keepElements, clause.Name) {
		return
	}
	for i := v.TrailingSubscripts(); i < len(v.Steps); i++ {
		step := &v.Steps[i]
		if step.At == p.lengthSubscript {
			p.Warnf(step.At, "acc-length-subscript", "'%s' is one element in the standard, but this loop stops short of "+
				"it; in this file's clauses '[n]' is taken for '[0:n]', as PGI's compilers took it", v.Text)
		}
		if !step.Lower.Empty() {
			step.IsSection, step.Lower, step.Length = true, token.Range{}, step.Lower
		}
	}
}
