// Package notation writes the types and the places of the IR as Fortran does, for messages.
package notation

import (
	"strconv"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// HiddenMember starts the name of each member of a descriptor.
const HiddenMember = "."

// Fortran is an ir.Notation.
type Fortran struct{}

func (n Fortran) Type(t *ir.Type) string {
	kind := strconv.FormatInt(t.Size(), 10)
	switch t.Kind {
	case ir.BoolKind:
		return "logical"
	case ir.IntKind:
		return "integer(" + kind + ")"
	case ir.FloatKind:
		if t.Format == ir.Extended80 {
			kind = "10"
		}
		return "real(" + kind + ")"
	case ir.ComplexKind:
		return "complex" + strings.TrimPrefix(n.Type(t.Elem), "real")
	case ir.RecordKind:
		return "type(" + t.Record.Tag + ")"
	case ir.ArrayKind:
		return n.Type(t.Elem) + ", dimension(:)"
	}
	return "pointer"
}

// Member leaves out the members of a descriptor.
func (Fortran) Member(record, member string, _ bool) string {
	if strings.HasPrefix(member, HiddenMember) {
		return record
	}
	return record + "%" + member
}

// Element is given an index that counts elements from 0, whatever the array's bounds are.
func (Fortran) Element(array, index string) string {
	if index == "" {
		return array + "(:)"
	}
	return array + "(element " + index + ")"
}

func (Fortran) Section(array, _, _ string) string { return array + "(lower:upper)" }
func (Fortran) Directive(words string) string     { return "!$acc " + words }

// Expression writes an integer expression. leaf is given each variable in it, and each value that is not looked into.
func Expression(v ir.Value, leaf func(any) string) string {
	switch o := v.(type) {
	case *ir.IntConst:
		return o.Value.String()
	case *ir.Cast:
		if o.Value.Type().IsInteger() && o.Value.Type().Size() <= o.Type().Size() {
			return Expression(o.Value, leaf)
		}
	case *ir.Load:
		if variable := flow.VariableAt(o.Address); variable != nil {
			return leaf(variable)
		}
	case *ir.Binary:
		x, y := Expression(o.X, leaf), Expression(o.Y, leaf)
		const longest = 500
		if len(x)+len(y) < longest {
			return enclosed(o.X, x) + string(o.Operator) + enclosed(o.Y, y)
		}
	}
	return leaf(v)
}

func enclosed(v ir.Value, text string) string {
	if strings.ContainsAny(text, "+-*/%&|^<>") && !ir.IsConstant(v) {
		return "(" + text + ")"
	}
	return text
}
