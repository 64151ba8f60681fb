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
)

// A construct that does not resize the host's containers takes their pointers and sizes from the host, by value. A
// vector then works as a pointer does: its elements may be present, be in a section, or have their range inferred.

// holderOf returns the outermost of the library's containers that an address is of a member of, or nil.
func (s *splitter) holderOf(address ir.Value) (holder ir.Value) {
	for member, _ := address.(*ir.GetMember); member != nil; member, _ = member.Base.(*ir.GetMember) {
		if s.classAt(member.Base).IsHolder() {
			holder = member.Base
		}
	}
	return holder
}

// mayChangeHolders reports whether some code may resize or assign a container that is not its own.
func (s *splitter) mayChangeHolders(region *ir.Region, visited map[*ir.Function]bool) bool {
	isOthers := func(address ir.Value) bool {
		return address.Type().Kind == ir.PointerKind && !flow.IsLocal(flow.Root(address)) && !s.hasPrivateRoot(address) &&
			(s.holderOf(address) != nil || s.holdsHolder(address.Type().Elem))
	}
	return region.Contains(func(o ir.Op) bool {
		call, isCall := o.(*ir.Call)
		if !isCall {
			return flow.Written(o) != nil && isOthers(flow.Written(o))
		}
		routine := flow.RoutineOf(call)
		if routine == nil {
			return slices.ContainsFunc(call.Args, isOthers)
		}
		if visited[routine] {
			return false
		}
		visited[routine] = true
		return routine.HostOnly != "" && slices.ContainsFunc(call.Args, isOthers) || s.mayChangeHolders(routine.Body, visited)
	}) || s.passesHolderToThunk(region, isOthers)
}

// changedHolders returns the host's containers whose own members the code writes.
func (s *splitter) changedHolders() (holders []*ir.Variable) {
	for _, write := range s.writes {
		holder := flow.Written(write)
		if !s.classAt(holder).IsHolder() {
			holder = s.holderOf(holder)
		}
		if holder == nil {
			continue
		}
		if p := s.pathOf(holder); p != nil && !p.mayBeAbsent {
			variable := s.variable(p.address, p.name, holder.Type().Elem, write)
			if !slices.Contains(holders, variable) {
				holders = append(holders, variable)
			}
		}
	}
	return holders
}

// sendBack has a construct copy some containers to the host even if they stay present, since later constructs take
// their sizes from there. For the same reason the host waits for its queue.
func (h *hostFunction) sendBack(compute *ir.Compute, holders []*ir.Variable) {
	for _, holder := range holders {
		operand := ir.Operand{Var: h.host.Variable(holder), Name: holder.Name, At: compute.At, Implicit: true}
		entry := &ir.DataEntry{Operand: operand, Clause: ir.CopyClause, Modifiers: ir.AlwaysOut, Structured: true}
		h.Region.InsertBefore(compute, func(b *ir.Builder) { ir.Emit(b, operand.Var.Type(), entry) })
		compute.DataOperands = append(compute.DataOperands, entry)
		ir.Do(&h.Builder, &ir.DataExit{Entry: entry})
	}
	if len(holders) > 0 && compute.Async != nil {
		source, queue := ir.Source{Directive: ir.Wait, At: compute.At}, ir.Queue{Waits: []ir.Value{compute.Async}}
		ir.Do(&h.Builder, &ir.Executable{Clauses: ir.Clauses{Source: source, Queue: queue}})
	}
}

// passesHolderToThunk finds the arguments of a host function that go by their addresses.
func (s *splitter) passesHolderToThunk(region *ir.Region, isOthers func(ir.Value) bool) bool {
	uses := flow.UsesIn(region)
	return region.Contains(func(o ir.Op) bool {
		store, isStore := o.(*ir.Store)
		return isStore && isOthers(store.Value) && flow.IsLocal(store.Address) && uses.Through(store.Address).Escapes
	})
}

func (s *splitter) hasPrivateRoot(address ir.Value) bool {
	root := flow.Root(address)
	return ir.Is[*ir.HostVariable](root) && s.pathOf(root) == nil
}

func (s *splitter) holdsHolder(t *ir.Type) bool {
	class := s.host.ClassOf(t.Innermost())
	holds := func(field ir.Field) bool { return s.holdsHolder(field.Type) }
	return class != nil && (class.IsHolder() || slices.ContainsFunc(t.Innermost().Record.Fields, holds))
}

// word returns a variable that holds the host's value of a container's pointer or size, or nil. It is a temporary, so
// that its clauses attach nothing.
func (s *splitter) word(address ir.Value, at ir.Op) *ir.Variable {
	p, t := s.pathOf(address), address.Type().Elem
	if p == nil || s.holderOf(address) == nil || !t.IsScalar() || t.Size() != ir.Address.Size() {
		return nil
	}
	variable := s.variable(program.Spilled{Value: wordAt(p)}, p.name, t.Unqualified(), at)
	if t.Kind != ir.PointerKind {
		variable.Name, variable.At = "size of "+p.name, 0
	} else if variable.Length == nil {
		variable.Length = s.lengthBehind(address, at)
	}
	return variable
}

// lengthBehind returns a variable that holds the number of a container's elements, given the address of its pointer
// to the first. It returns nil for any other pointer, and for a container that keeps no count.
func (s *splitter) lengthBehind(pointer ir.Value, at ir.Op) *ir.Variable {
	b, holder := ir.NewBuilder(0), s.holderOf(pointer)
	if !slices.Contains(counted, s.classAt(holder).Library) {
		return nil
	}
	first := memberNamed(b, holder, elementMembers...)
	if first == nil || s.pathOf(first).address != s.pathOf(pointer).address {
		return nil
	}
	if count := memberNamed(b, holder, countMembers...); count != nil {
		var length program.Expression = program.Conversion{Opcode: "ptrtoint", Value: wordAt(s.pathOf(count)), Bits: 64}
		if s.classAt(holder).Library == "basic_string" {
			// The null character may be read too.
			length = program.Arithmetic{Opcode: "add", X: length, Y: program.Operand{Type: "i64", Value: "1"}}
		}
		return s.count(length, s.pathOf(pointer), at)
	}
	if extent, isStatic := ir.AsInt(staticExtent(holder)); isStatic {
		return s.count(program.Operand{Type: "i64", Value: fmt.Sprint(extent)}, s.pathOf(pointer), at)
	}
	if end := endOf(b, holder); end != nil {
		return s.distance(first, end, at)
	}
	return nil
}

// distance returns a variable that holds the number of elements between two of a container's pointers.
func (s *splitter) distance(first, end ir.Value, at ir.Op) *ir.Variable {
	from, size := s.pathOf(first), max(first.Type().Elem.Elem.Size(), 1)
	return s.count(program.Distance{From: wordAt(from), To: wordAt(s.pathOf(end)), ElementSize: size}, from, at)
}

func (s *splitter) count(value program.Expression, container *path, at ir.Op) *ir.Variable {
	count := s.variable(program.Spilled{Value: value}, container.name+".size()", ir.Long, at)
	count.At = 0
	return count
}

func wordAt(p *path) program.Word {
	return program.Word{Address: p.address, MayBeAbsent: p.mayBeAbsent}
}

// pointsPastElements reports whether a member of a vector is an end, where nothing need be present.
func pointsPastElements(member *ir.GetMember) bool {
	// That of a vector of bits is in an iterator.
	for ; member != nil; member, _ = member.Base.(*ir.GetMember) {
		if name := member.Field().Name; name == "_M_finish" || name == "_M_end_of_storage" {
			return true
		}
	}
	return false
}

func (s *splitter) splitHolder(b *ir.Builder, o ir.Op) ir.Value {
	load, isLoad := o.(*ir.Load)
	if !isLoad {
		return nil
	}
	member, isMember := load.Address.(*ir.GetMember)
	if !isMember || s.pathOf(member) == nil || s.holderOf(member) == nil {
		return nil
	}
	if !pointsPastElements(member) || !load.Type().IsDataPointer() {
		if variable := s.word(member, load); variable != nil {
			return b.Load(s.host.Variable(variable))
		}
		return nil
	}
	first := memberNamed(b, s.holderOf(member), elementMembers...)
	start := s.word(first, load)
	if start == nil {
		return nil
	}
	count := s.distance(first, member, load)
	return b.Stride(b.Load(s.host.Variable(start)), b.Load(s.host.Variable(count)))
}

// splitSections makes the sections of containers name temporaries, which are the variables that the code uses if it
// keeps its containers as they are.
func (s *splitter) splitSections(keepsHolders bool) {
	isUnstructured := s.site.Kind == directive.EnterData || s.site.Kind == directive.ExitData
	for _, d := range ir.All[*raise.Directive](s.region) {
		for i, part := range d.Marked.Parts {
			if part.Role != mark.Stem || part.IsThis || part.IsPrivate && !keepsHolders {
				continue
			}
			member, _ := d.Parts[i].Result.(*ir.GetMember)
			if isUnstructured && member != nil && member.Base.Type().Elem.Record.HasEnd {
				// A vector that is present is attached, for the code that reaches it through a pointer.
				continue
			}
			if variable := s.word(d.Parts[i].Result, d); variable != nil {
				d.Parts[i].Result = s.host.Variable(variable)
			}
		}
	}
}

// splitLength makes a variable of an integer member of "this" that the construct only reads. The range of a pointer or
// a container may depend on it. A copy on the device still comes first.
func (s *splitter) splitLength(b *ir.Builder, o ir.Op) ir.Value {
	load, isLoad := o.(*ir.Load)
	if !isLoad || !load.Type().IsInteger() || !ir.IsPure(load) || !ir.Is[*ir.GetMember](load.Address) {
		return nil
	}
	pointer, _ := flow.Root(load.Address).(*ir.Load)
	p := s.pathOf(load.Address)
	if pointer == nil || p == nil || p.mayBeAbsent || !ir.Is[*ir.HostVariable](pointer.Address) {
		return nil
	}
	mayWrite := func(this ir.Op) bool { return s.mayWriteMember(this, offsetFrom(pointer, load.Address)) }
	if slices.ContainsFunc(s.uses[pointer.Address], mayWrite) {
		return nil
	}
	variable := s.variable(p.address, p.name, load.Address.Type().Elem, load)
	variable.IsReferent, variable.IsShared, variable.Escapes = true, true, true
	variable.MemberOf = flow.VariableAt(pointer.Address)
	return b.Load(s.host.Variable(variable))
}

// mayWriteMember reports whether the code may change the member that is some bytes into an object.
func (s *splitter) mayWriteMember(object ir.Value, offset int64) bool {
	return slices.ContainsFunc(s.uses[object], func(user ir.Op) bool {
		member, isMember := user.(*ir.GetMember)
		if !isMember || member.Base.Type().Elem.Record.IsUnion {
			return s.uses.Through(object).Writes
		}
		field, effects := member.Field(), s.uses.Through(member)
		holdsIt := offset >= field.Offset && offset < field.Offset+field.Type.Size()
		return effects.Escapes || effects.Writes && (holdsIt || s.leavesMember(member))
	})
}
