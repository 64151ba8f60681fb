package ptx

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/ir"
)

// Reached returns the routines that a record's kernels may call in other records, directly or not, with what those
// need. A routine that no record exports needs nothing.
func (r *Record) Reached(all []*Record) map[string]ir.Needs {
	reached := map[string]ir.Needs{}
	for pending := slices.Clone(r.needsOf(ir.AllKernels).Imports); len(pending) > 0; pending = pending[1:] {
		routine := pending[0]
		if _, isKnown := reached[routine]; isKnown {
			continue
		}
		reached[routine] = ir.Needs{}
		exportsIt := func(other *Record) bool { return slices.Contains(other.Exports, routine) }
		if index := slices.IndexFunc(all, exportsIt); index >= 0 {
			reached[routine] = all[index].needsOf(routine)
			pending = append(pending, reached[routine].Imports...)
		}
	}
	return reached
}

func (r *Record) needsOf(routine string) ir.Needs {
	if r.Needs == nil {
		return ir.Needs{Imports: r.Imports}
	}
	return r.Needs[routine]
}

// SourceName returns the name that the program has for the symbol of a routine.
func SourceName(routine string) string {
	name, _, _ := strings.Cut(routine, ".accgo1")
	return name
}

// Placeholders returns a record that defines some routines which other records import, so that their PTX can be
// loaded. Each stops the kernel that calls it.
func Placeholders(routines []string, all []*Record) *Record {
	var text strings.Builder
	text.WriteString("target triple = \"nvptx64-nvidia-cuda\"\n")
	text.WriteString("declare void @__assertfail(ptr, ptr, i32, ptr, i64)\n")
	for i, routine := range routines {
		declaration := regexp.MustCompile(`(?m)^declare (.* @"?` + regexp.QuoteMeta(Name(routine)) + `"?\(.*\))`)
		importer := all[slices.IndexFunc(all, func(r *Record) bool { return slices.Contains(r.Imports, routine) })]
		message := fmt.Sprintf("the routine '%s' has code for the GPU\x00", SourceName(routine))
		fmt.Fprintf(&text, "@text%d = private constant [%d x i8] c%s\n", i, len(message), ir.Quote(message))
		fmt.Fprintf(&text, `define %s {
  call void @__assertfail(ptr @text%d, ptr @nowhere, i32 0, ptr @nowhere, i64 1)
  unreachable
}
`, declaration.FindStringSubmatch(importer.IR)[1], i)
	}
	text.WriteString("@nowhere = private constant [6 x i8] c\"accgo\\00\"\n")
	return &Record{Name: "accgo_placeholders", IR: text.String(), Exports: routines}
}
