package cxx

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// The host can find rows[k] before a construct that leaves k alone, and so can take a container there apart.

// pathToElement returns nil unless the host can work out a subscript.
func (s *splitter) pathToElement(element *ir.PtrStride) *path {
	index := s.hostInteger(element.Index)
	if index == nil {
		return nil
	}
	first := s.pathOf(element.Base)
	if first == nil {
		return nil
	}
	bytes := program.Product{Count: index, Factor: element.Type().Elem.Size()}
	// The construct may test the subscript before it uses it.
	return &path{program.Moved{Base: first.address, Bytes: bytes}, s.nameOf(element, first), true}
}

// hostInteger returns nil for a value that the host cannot compute, or that may differ in the construct.
func (s *splitter) hostInteger(v ir.Value) program.Expression {
	if v.Type().Kind != ir.IntKind {
		return nil
	}
	bits := 8 * v.Type().Size()
	switch o := v.(type) {
	case *ir.IntConst:
		return program.Operand{Type: fmt.Sprint("i", bits), Value: o.Value.String()}
	case *ir.Load:
		if variable := flow.HostVariableAt(o.Address); variable != nil && ir.IsPure(o) && s.isFixed(variable) {
			return program.IntegerAt{Address: variable.HostAddress.(program.Expression), Bits: bits}
		}
	case *ir.Cast:
		return converted(s.hostInteger(o.Value), o.Value.Type(), bits)
	case *ir.Binary:
		x, y := s.hostInteger(o.X), s.hostInteger(o.Y)
		if opcode := opcodeOf(o); opcode != "" && x != nil && y != nil {
			return program.Arithmetic{Opcode: opcode, X: x, Y: y}
		}
	}
	return nil
}

func converted(value program.Expression, from *ir.Type, bits int64) program.Expression {
	conversion := program.Conversion{Opcode: "zext", Value: value, Bits: bits}
	switch {
	case value == nil || bits == 8*from.Size():
		return value
	case bits < 8*from.Size():
		conversion.Opcode = "trunc"
	case from.Signed:
		conversion.Opcode = "sext"
	}
	return conversion
}

var (
	opcodes   = map[ir.Operator]string{ir.Add: "add", ir.Sub: "sub", ir.Mul: "mul", ir.And: "and", ir.Xor: "xor"}
	divisions = map[ir.Operator]string{ir.Div: "div", ir.Rem: "rem"}
)

// opcodeOf returns nothing for an operation that could trap.
func opcodeOf(o *ir.Binary) string {
	switch divisor, _ := ir.AsInt(o.Y); {
	case divisions[o.Operator] == "" || divisor <= 0:
		return opcodes[o.Operator]
	case o.Type().Signed:
		return "s" + divisions[o.Operator]
	}
	return "u" + divisions[o.Operator]
}

// isFixed reports whether a scalar has the host's value throughout the construct.
func (s *splitter) isFixed(variable *ir.Variable) bool {
	body, slot := s.host.Function.Body(), s.host.Slots[variable]
	takesAddress := func(user *text.Instruction) bool { return !isAccess(user, slot) }
	isMapped := func(site *mark.Site) bool { return namesPartOf(s.host.File, site, variable.Name) }
	isOwn := slot != "" && !slices.ContainsFunc(body.Users[slot], takesAddress) || s.isCaptured[variable] && !variable.Escapes
	return isOwn && !s.uses.Through(s.host.Variable(variable)).Writes &&
		!slices.ContainsFunc(s.host.SitesIn(s.host.Function), isMapped)
}

// spellIndex returns nothing for a subscript that is more than a number or a variable.
func spellIndex(index ir.Value) string {
	switch o := index.(type) {
	case *ir.IntConst:
		return o.Value.String()
	case *ir.Cast:
		return spellIndex(o.Value)
	case *ir.Load:
		if variable := flow.VariableAt(o.Address); variable != nil {
			return variable.Name
		}
	}
	return ""
}
