package cxx

import (
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// An object that is a copy already, and that a construct only reads, goes to the device member by member.

// unmappedParameters returns the objects that the function takes by value, and names in no clause. Being new, and
// having no constructor that could have mapped them, they cannot be present.
func (h *hostObjects) unmappedParameters() map[*ir.Variable]bool {
	parameters := map[*ir.Variable]bool{}
	for variable, slot := range h.host.Slots {
		declaration, class := h.host.Function.Body().Declarations[slot], h.host.ClassOf(variable.Type)
		isMapped := func(site *mark.Site) bool { return namesPartOf(h.host.File, site, variable.Name) }
		parameters[variable] = declaration != nil && declaration.IsParameter && class != nil && class.IsPassedInPlace &&
			!slices.ContainsFunc(h.host.SitesIn(h.host.Function), isMapped)
	}
	return parameters
}

// splitCapture goes on to the members of a functor, or of what a lambda holds, that the construct only reads. They are
// then passed by value, and so outlive an object that is gone before its queue has run.
func (s *splitter) splitCapture(_ *ir.Builder, o ir.Op) ir.Value {
	member, isMember := o.(*ir.GetMember)
	if !isMember || member.Base.Type().Elem.Record.IsUnion {
		return nil
	}
	whole := flow.HostVariableAt(member.Base)
	if !s.isCopy[whole] && (!s.isCaptured[whole] || whole.Escapes) || s.uses.Through(member.Base).Writes {
		return nil
	}
	if s.leavesMember(member) {
		return nil
	}
	return s.capturedCopy(member, s.nameOf(member, &path{name: whole.Name}), true)
}

// leavesMember reports whether the address of a member may be used to reach its neighbours, as in "(&x)[i]".
func (s *splitter) leavesMember(address ir.Value) bool {
	t := address.Type().Elem
	return slices.ContainsFunc(s.uses[address], func(user ir.Op) bool {
		switch o := user.(type) {
		case *ir.GetMember:
			return s.leavesMember(o)
		case *ir.Cast:
			isDecay := t.Kind == ir.ArrayKind && flow.Base(o) != nil && o.Type().Elem.Size() <= t.Size()
			return flow.Base(o) != nil && !isDecay && (o.Type().Elem.Size() > t.Size() || s.leavesMember(o))
		case *ir.Copy:
			size, isConstant := ir.AsInt(o.Bytes)
			return !isConstant || size > t.Size()
		}
		return ir.Is[*ir.PtrStride](user)
	})
}

// splitFirstprivate passes the scalars that are read from a private copy as they are at the launch. A pointer may
// change the original after that.
func (s *splitter) splitFirstprivate(b *ir.Builder, o ir.Op) ir.Value {
	load, isLoad := o.(*ir.Load)
	if !isLoad || !ir.IsPure(load) || !s.isFirstprivate[flow.HostVariableAt(flow.Root(load.Address))] {
		return nil
	}
	p, t := s.pathOf(load.Address), load.Type()
	if p == nil || p.mayBeAbsent || !t.IsReal() && t.Kind != ir.PointerKind {
		return nil
	}
	var value program.Expression = program.IntegerAt{Address: p.address, Bits: 8 * t.Size()}
	if t.Kind == ir.PointerKind {
		value = wordAt(p)
	}
	return b.Load(s.host.Variable(s.variable(program.Spilled{Value: value}, p.name, t, load)))
}

func (s *splitter) noteQueuedWrites() {
	for _, v := range s.region.Free() {
		if variable := flow.HostVariableAt(v); variable != nil && s.site.Has(directive.AsyncClause) {
			s.isQueuedResult[variable] = s.isQueuedResult[variable] || s.uses.Through(v).Writes
		}
	}
}

// shareQueuedMembers has constructs prefer the device's copy of an object, if the host's may be out of date.
func (h *hostObjects) shareQueuedMembers() {
	for member, whole := range h.wholeOf {
		for ; whole != nil; whole = h.wholeOf[whole] {
			if h.isQueuedResult[whole] {
				member.IsShared, member.IsReferent = true, true
			}
		}
	}
}

// isExposed reports whether a pointer may change the members of an object, or a copy on the device may differ from it.
func (s *splitter) isExposed(object ir.Value) bool {
	if class := s.classAt(object); class != nil && class.IsClosure {
		return class.IsMutable && !isOwnClosure(object)
	}
	whole := flow.HostVariableAt(object)
	return whole.IsReferent || s.givesAddress(s.host.Function, s.host.Slots[whole], passings{})
}

// givesAddress reports whether a function may keep a pointer into an object, or map it. A const method that is not in
// sight is taken not to, unless it returns a pointer or a reference.
func (s *splitter) givesAddress(function *program.Function, address string, visited passings) bool {
	body, isOwn := function.Body(), function == s.host.Function
	gives := func(derived string) bool { return s.givesAddress(function, derived, visited) }
	return slices.ContainsFunc(body.Users[address], func(user *text.Instruction) bool {
		switch {
		case isAccess(user, address) || isOwn && (isInClause(body, user) || s.inConstruct[body.BlockOf[user]] != nil):
			return false
		case user.Opcode == text.GetElementPtr:
			return gives(user.Result)
		case user.Opcode == text.Store && !isOwn:
			// Unoptimised code keeps each parameter in a slot.
			slot := user.Operands[1].Value
			isGiven := func(use *text.Instruction) bool { return use != user && gives(use.Result) }
			return isInClause(body, user) || body.OnlyStore(slot) == nil || slices.ContainsFunc(body.Users[slot], isGiven)
		}
		name := text.GlobalName(user.Callee)
		callee := s.host.Program.Function(name)
		if callee == nil || !callee.IsDefinition {
			onlyReads := strings.HasPrefix(name, "_ZNK") && user.Type != "ptr"
			return !onlyReads && !strings.HasPrefix(name, "llvm.")
		}
		return s.isGivenBy(callee, user, address, visited)
	})
}

// passing is a parameter of a function.
type passing struct {
	function *program.Function
	index    int
}

type passings map[passing]bool

func (s *splitter) isGivenBy(callee *program.Function, call *text.Instruction, address string, visited passings) bool {
	for i, argument := range call.Operands {
		if argument.Value != address || visited[passing{callee, i}] {
			continue
		}
		visited[passing{callee, i}] = true
		if i >= len(callee.Parameters) || s.givesAddress(callee, callee.Parameters[i].Value, visited) {
			return true
		}
	}
	return false
}
