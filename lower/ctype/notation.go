package ctype

import (
	"cmp"

	"accgo/internal/ir"
)

// Notation is the ir.Notation of C.
type Notation struct{}

func (Notation) Type(t *ir.Type) string { return Spelling(t) }

func (Notation) Member(record, member string, throughPointer bool) string {
	if throughPointer {
		return record + "->" + member
	}
	return record + "." + member
}

func (Notation) Element(array, index string) string { return array + "[" + cmp.Or(index, "...") + "]" }

func (Notation) Section(array, lower, extent string) string {
	return array + "[" + lower + ":" + extent + "]"
}

func (Notation) Directive(words string) string { return "#pragma acc " + words }
