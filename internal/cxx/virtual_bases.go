package cxx

import (
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
)

// Where a virtual base lies is in the object's table of virtual functions, which only the host has. So the host looks
// it up before the construct, and passes a pointer to the base.

// splitVirtualBase returns nil unless some bytes are added to reach a virtual base of an object that the host can find.
func (s *splitter) splitVirtualBase(b *ir.Builder, sum *ir.PtrStride) ir.Value {
	base := s.host.VirtualOffsets[sum.Index]
	if base.Type == nil {
		return nil
	}
	object := s.pathOf(sum.Base)
	if object == nil {
		return nil
	}
	word := program.Word{Address: program.Plus(wordAt(object), -base.Slot), MayBeAbsent: object.mayBeAbsent}
	address := program.Moved{Base: object.address, Bytes: program.Conversion{Opcode: "ptrtoint", Value: word, Bits: 64}}
	pointer := s.variable(program.Spilled{Value: address}, object.name, ir.PointerTo(base.Type), sum)
	pointer.PointsToOne = true
	return b.Convert(b.Load(s.host.Variable(pointer)), sum.Type())
}

// refuseVirtualBases keeps a GPU from the tables of the host's other objects. One that the construct itself makes has a
// copy of its table.
func (s *splitter) refuseVirtualBases(body *ir.Region) {
	const reason = "only the host can find a virtual base, so its object must be the same throughout the construct"
	ir.Expand(body, func(b *ir.Builder, load *ir.Load) ir.Value {
		_, isOffset := s.host.VirtualOffsets[load]
		variable := flow.HostVariableAt(flow.Origin(load))
		if isOffset && variable != nil && !isTable(variable) && !s.hasPrivateRoot(flow.Origin(load)) {
			s.host.RefuseOnGPU(b, reason)
		}
		b.Append(load)
		return nil
	})
}

func isTable(variable *ir.Variable) bool {
	symbol, _ := variable.HostAddress.(program.Operand)
	return strings.HasPrefix(symbol.Value, "@_ZT")
}
