package region

import (
	"slices"
	"sync"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A construct that uses m->p->v[i] needs more than the section of v: the structs on the way must be present, and each
// pointer attached to the next. These functions follow the paths that are the same throughout the construct, and add
//
//	copyin(m->p[0:1]) attach(m->p, m->p->v)
//
// The runtime attaches a pointer only if its target is present, and the program has not set it itself.

// path is a place that the host can find before the construct.
type path struct {
	name string
	// member tells apart those of one struct, which need not all have names.
	member int
	// isPointer says that name is that of a pointer to the place.
	isPointer bool
	// onHost builds the address. Nothing need be there.
	onHost func() ir.Value
	// repeats is how many such places an array has, stride bytes apart, if the construct may use any of them.
	repeats, stride int64
}

type pathKey struct {
	name     string
	member   int
	isMember bool
}

// followPaths goes on from some addresses, which are all those of one place.
func (d *clauseChooser) followPaths(addresses []ir.Value, from path) {
	var keys []pathKey
	steps, paths := map[pathKey][]ir.Value{}, map[pathKey]path{}
	for _, address := range addresses {
		for _, user := range d.uses[address] {
			to, ok := d.step(user, address, from)
			if !ok {
				continue
			}
			key := pathKey{to.name, to.member, ir.Is[*ir.GetMember](user)}
			if steps[key] == nil {
				keys = append(keys, key)
				paths[key] = to
			}
			steps[key] = append(steps[key], user)
		}
	}
	for _, key := range keys {
		to := paths[key]
		switch {
		case !steps[key][0].Type().Elem.IsDataPointer():
			d.followPaths(steps[key], to)
		case ir.Is[*ir.Cast](steps[key][0]):
			// The address of an array of pointers is also that of its first.
			d.followPaths(steps[key], to)
			to.name, to.isPointer = d.Module.Notation.Element(to.name, "0"), false
			d.followPointer(steps[key], to)
		default:
			d.followPointer(steps[key], to)
		}
	}
}

// step extends a path by an op that uses its address.
func (d *clauseChooser) step(user ir.Op, address ir.Value, from path) (to path, ok bool) {
	if flow.Base(user) != address || !mayHoldPointers(user.Type().Elem) {
		return to, false
	}
	to = from
	to.isPointer = false
	notation := d.Module.Notation
	switch o := user.(type) {
	case *ir.GetMember:
		to.member, to.isPointer = o.Index, from.isPointer && o.Field().Name == ""
		if o.Field().Name != "" {
			to.name = notation.Member(from.name, o.Field().Name, from.isPointer)
		}
		to.onHost = func() ir.Value { return d.b.Member(from.onHost(), o.Index) }
	case *ir.Cast:
		to.isPointer = true
		to.onHost = func() ir.Value { return d.b.Convert(from.onHost(), o.Type()) }
		return to, isDecay(o)
	case *ir.PtrStride:
		return d.elementStep(o, from)
	}
	return to, true
}

func (d *clauseChooser) elementStep(element *ir.PtrStride, from path) (to path, ok bool) {
	to = from
	to.isPointer = false
	if d.isKnownOnHost(element.Index) {
		to.name = d.Module.Notation.Element(from.name, d.spellIndex(element.Index))
		to.onHost = func() ir.Value { return d.b.Stride(from.onHost(), d.valueOnHost(element.Index)) }
		return to, true
	}
	decay, _ := element.Base.(*ir.Cast)
	if decay == nil || !isDecay(decay) || decay.Value.Type().Elem.Len <= 0 {
		return to, false
	}
	array := decay.Value.Type().Elem
	// The rows of an array of arrays make one long row.
	isJoined := from.repeats == 0 || from.stride == array.Size()
	to.name = d.Module.Notation.Element(from.name, "")
	to.repeats, to.stride = max(from.repeats, 1)*array.Len, array.Elem.Size()
	return to, isJoined && to.stride%ir.Address.Size() == 0
}

// spellIndex writes a subscript that the host can work out. Equal spellings mean equal values.
func (d *clauseChooser) spellIndex(index ir.Value) string {
	switch o := index.(type) {
	case *ir.Binary:
		return "(" + d.spellIndex(o.X) + string(o.Operator) + d.spellIndex(o.Y) + ")"
	case *ir.Cast:
		from, to := o.Value.Type(), o.Type()
		// A subscript that is converted to an unsigned type as wide as an address selects the same element.
		keepsSign := to.Signed == from.Signed || to.Size() > from.Size() && to.Signed || to.Size() == ir.Address.Size()
		if from.IsInteger() && to.Size() >= from.Size() && keepsSign {
			return d.spellIndex(o.Value)
		}
		return ""
	}
	return d.speller().Value(index)
}

func isDecay(cast *ir.Cast) bool {
	array := cast.Value.Type().Elem
	return array.Kind == ir.ArrayKind && !array.HasVariableSize() && ir.Same(array.Elem, cast.Type().Elem)
}

func mayHoldPointers(t *ir.Type) bool {
	t = t.Innermost()
	return t.IsDataPointer() || t.Kind == ir.RecordKind && t.IsComplete()
}

func (d *clauseChooser) hostHoister() *flow.Hoister {
	hoister := flow.NewHoister(d.k.Body)
	hoister.MayLoad = func(load *ir.Load) bool {
		v, ok := load.Address.(*ir.HostVariable)
		return ok && !d.uses.Through(v).Writes && !v.Variable.IsInDataClause
	}
	return hoister
}

// isKnownOnHost reports whether a subscript is made of numbers and variables that the construct does not change.
func (d *clauseChooser) isKnownOnHost(index ir.Value) bool {
	switch o := index.(type) {
	case *ir.Binary:
		return d.isKnownOnHost(o.X) && d.isKnownOnHost(o.Y)
	case *ir.Cast:
		return d.spellIndex(o) != "" && d.isKnownOnHost(o.Value)
	}
	return d.spellIndex(index) != "" && d.hoister().Can(index)
}

func (d *clauseChooser) valueOnHost(v ir.Value) ir.Value { return d.hoister().Hoist(d.b, v) }

// followPointer attaches a pointer that the construct reads, given all its addresses, and goes on to its target.
func (d *clauseChooser) followPointer(slots []ir.Value, at path) {
	var values []ir.Value
	var effects flow.Effects
	for _, slot := range slots {
		own := d.uses.Through(slot)
		if ir.Is[*ir.Cast](slot) {
			own.Writes = slices.ContainsFunc(d.uses[slot], func(user ir.Op) bool { return ir.Is[*ir.Store](user) })
		}
		effects = flow.Effects{Reads: effects.Reads || own.Reads, Writes: effects.Writes || own.Writes}
		for _, user := range d.uses[slot] {
			if ir.Is[*ir.Load](user) {
				values = append(values, user)
			}
		}
	}
	// An element that is only copied must keep the host's address, since the copy may go back there.
	isFollowed := slices.ContainsFunc(values, func(v ir.Value) bool { return leadsToAccess(d.uses, v) })
	isPlainMember := ir.Is[*ir.GetMember](slots[0]) && at.repeats == 0
	if !isFollowed && !(isPlainMember && effects.Reads) {
		return
	}
	mayNeedDeviceValue := func(v ir.Value) bool { return !d.needsHostValue(v) }
	if len(values) > 0 && !effects.Writes && !slices.ContainsFunc(values, mayNeedDeviceValue) {
		return
	}
	if end, _ := slots[0].(*ir.GetMember); end != nil && isEnd(end) && !effects.Writes {
		endOnHost := at.onHost
		at.onHost = func() ir.Value { return d.b.Member(flow.Base(endOnHost()), 0) }
		d.attach(at, false)
		return
	}
	d.attach(at, effects.Writes)
	target := slots[0].Type().Elem
	if at.repeats > 0 || effects.Writes || !mayHoldPointers(target.Elem) || d.SeparateKinds() == 0 {
		return
	}
	d.mapTarget(values, at)
	value := sync.OnceValue(func() ir.Value { return d.b.Convert(d.CallRuntime(d.b, rt.Peek, at.onHost()), target) })
	d.followPaths(values, path{name: at.name, isPointer: true, onHost: value})
}

// isEnd reports whether a pointer is attached with the one before it. See ir.Record.HasEnd.
func isEnd(member *ir.GetMember) bool {
	return member.Base.Type().Elem.Record.HasEnd && member.Index == 1
}

func (d *clauseChooser) attach(at path, mayChange bool) {
	operand := ir.Operand{Var: at.onHost(), Name: at.name}
	if at.repeats > 0 {
		operand = rowOfPointers(d.b, operand, ir.Index(0), ir.Index(at.repeats), at.stride)
	}
	entry := d.add(ir.Attach, operand)
	if mayChange {
		entry.Modifiers = ir.MayChange
	}
}

// rowOfPointers makes the operand of a pointer stand for some that are stride bytes apart, counted from that one.
func rowOfPointers(b *ir.Builder, first ir.Operand, lower, extent ir.Value, stride int64) ir.Operand {
	bounds := &ir.Bounds{Lower: lower, Extent: extent, Stride: ir.Index(stride / ir.Address.Size())}
	first.Var = b.Convert(first.Var, ir.PointerTo(ir.ArrayOf(ir.Address, ir.UnknownLength)))
	first.Bounds = []ir.Value{ir.Emit(b, ir.BoundsType, bounds)}
	return first
}

// mapTarget maps what a pointer points to, if the construct uses only elements that the host can tell. values is each
// load of the pointer.
func (d *clauseChooser) mapTarget(values []ir.Value, at path) {
	var indexes []ir.Value
	isWritten := false
	for _, v := range values {
		isWritten = isWritten || d.uses.Through(v).Writes
		for _, user := range d.uses[v] {
			element, isElement := user.(*ir.PtrStride)
			switch {
			case isElement && d.isKnownOnHost(element.Index) && d.staysInElement(element):
				indexes = append(indexes, element.Index)
			case d.mayLeaveStruct(user):
				return
			}
		}
	}
	if d.aggregateClause() != ir.CopyClause {
		return
	}
	first, last := ir.Index(0), ir.Index(0)
	for _, index := range indexes {
		index = d.b.Convert(d.valueOnHost(index), ir.Long)
		first, last = d.b.Smaller(first, index), d.b.Larger(last, index)
	}
	bounds := d.b.Section(first, d.b.Binary(ir.Add, d.b.Binary(ir.Sub, last, first), ir.Index(1)))
	operand := ir.Operand{Var: at.onHost(), Bounds: []ir.Value{bounds}, Array: at.name}
	operand.Name = d.Module.Notation.Section(at.name, "0", "1")
	if len(indexes) > 0 {
		operand.Name = d.Module.Notation.Element(at.name, "")
	}
	clause := ir.CopyIn
	if isWritten {
		clause = ir.CopyClause
	}
	d.add(clause, operand).Modifiers = ir.Uncertain
}

func (d *clauseChooser) staysInElement(element ir.Value) bool {
	return !slices.ContainsFunc(d.uses[element], func(user ir.Op) bool {
		return !ir.Is[*ir.Load](user) && d.mayLeaveStruct(user)
	})
}
