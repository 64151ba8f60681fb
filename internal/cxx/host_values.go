package cxx

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/cxx/raise"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// What the host can work out before a construct. It can find rows[k] if that leaves k alone, and so can take a
// container there apart.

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

// splitDistances has the host subtract two of its pointers, as a loop from one iterator to another does. On a device
// the second need not lead to anything present, and the range of the first depends on the difference.
func (h *hostObjects) splitDistances(d *raise.Directive) {
	s := &splitter{hostObjects: h, site: d.Marked, region: flow.Alone(d)}
	// A difference in elements is better for the analyses than one in bytes that is then divided.
	s.rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		quotient, _ := o.(*ir.Binary)
		if quotient == nil || quotient.Operator != ir.Div {
			return nil
		}
		size, _ := ir.AsInt(quotient.Y)
		return s.splitDistance(b, quotient.X, size)
	})
	s.rewrite(func(b *ir.Builder, o ir.Op) ir.Value { return s.splitDistance(b, o, 1) })
}

// splitDistance returns nil unless a value is the bytes between two pointers of the host's.
func (s *splitter) splitDistance(b *ir.Builder, bytes ir.Value, elementSize int64) ir.Value {
	difference, _ := bytes.(*ir.Binary)
	if difference == nil || difference.Operator != ir.Sub || !ir.Same(difference.Type(), ir.Long) || elementSize <= 0 {
		return nil
	}
	pointer := func(integer ir.Value) program.Expression {
		if cast, isCast := integer.(*ir.Cast); isCast && cast.Value.Type().IsDataPointer() {
			return s.hostPointer(cast.Value)
		}
		return nil
	}
	distance := program.Distance{From: pointer(difference.Y), To: pointer(difference.X), ElementSize: elementSize}
	if distance.From == nil || distance.To == nil {
		return nil
	}
	count := s.variable(program.Spilled{Value: distance}, "distance", ir.Long, difference)
	count.At = 0
	return b.Load(s.host.Variable(count))
}

// hostPointer returns nil for a value that the host cannot compute, or that may differ in the construct.
func (s *splitter) hostPointer(v ir.Value) program.Expression {
	switch o := v.(type) {
	case *ir.Load:
		if variable := flow.HostVariableAt(o.Address); variable != nil && ir.IsPure(o) && s.isFixed(variable) {
			return program.Word{Address: variable.HostAddress.(program.Expression)}
		}
	case *ir.PtrStride:
		base, index := s.hostPointer(o.Base), s.hostInteger(o.Index)
		if base != nil && index != nil {
			return program.Moved{Base: base, Bytes: program.Product{Count: index, Factor: o.Type().Elem.Size()}}
		}
	case *ir.Cast:
		if base := flow.Base(o); base != nil {
			return s.hostPointer(base)
		}
	}
	return nil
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
	if isSpilled(variable) {
		return true
	}
	body, slot := s.host.Function.Body(), s.host.Slots[variable]
	takesAddress := func(user *text.Instruction) bool { return !isAccess(user, slot) }
	isMapped := func(site *mark.Site) bool { return namesPartOf(s.host.File, site, variable.Name) }
	isLocal := slot != "" && !slices.ContainsFunc(body.Users[slot], takesAddress) && !s.isSetInQueue(slot)
	isCopy := s.isCaptured[variable] && !variable.Escapes && !variable.IsReferent
	return (isLocal || isCopy) && !s.uses.Through(s.host.Variable(variable)).Writes &&
		!slices.ContainsFunc(s.host.SitesIn(s.host.Function), isMapped)
}

// isSetInQueue reports whether a queued construct assigns a variable, whose value may then be on its way to the host.
func (s *splitter) isSetInQueue(slot string) bool {
	body := s.host.Function.Body()
	return slices.ContainsFunc(body.Users[slot], func(user *text.Instruction) bool {
		site := s.inConstruct[body.BlockOf[user]]
		return user.Opcode == text.Store && site != nil && site.Has(directive.AsyncClause)
	})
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
