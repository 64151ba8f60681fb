package tidy

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// splitAggregates gives each scalar of a local object its own variable, if every access has a constant offset. That is
// what makes a pointer of an iterator, and of a lambda the variables that it captures.
func (t tidier) splitAggregates(region *ir.Region) {
	uses, scalars := flow.UsesIn(region), map[ir.Value]ir.Value{}
	ir.Expand(region, func(b *ir.Builder, whole *ir.Alloca) ir.Value {
		b.Append(whole)
		s := &splitter{uses: uses}
		if t.maySplit(whole) && s.follow(whole, 0) && s.areApart() && !uses.IsPlainScalar(whole) {
			s.split(b, whole, scalars)
		}
		return nil
	})
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if load, isLoad := o.(*ir.Load); isLoad && scalars[load.Address] != nil {
			return sameBits(b, b.Load(scalars[load.Address]), load.Type())
		}
		if store, isStore := o.(*ir.Store); isStore && scalars[store.Address] != nil {
			b.Store(sameBits(b, store.Value, scalars[store.Address].Type().Elem), scalars[store.Address])
			return nil
		}
		b.Append(o)
		return nil
	})
	region.RemoveUnused()
}

func (t tidier) maySplit(alloca *ir.Alloca) bool {
	typ := alloca.Type().Elem
	switch {
	case alloca.Bytes != nil:
		return false
	case alloca.Variable == nil:
		return true
	case typ.Kind != ir.RecordKind:
		return false
	}
	// Iterators and views must be seen through in any case.
	return !t.KeepsVariables || typ.HoldsPointers() || typ.Record.Tag == "lambda"
}

func sameBits(b *ir.Builder, v ir.Value, t *ir.Type) ir.Value {
	switch {
	case ir.Same(v.Type(), t):
		return v
	case (v.Type().Kind == ir.FloatKind) != (t.Kind == ir.FloatKind):
		return b.Reinterpret(v, t)
	}
	return b.Convert(v, t)
}

// splitter finds the accesses of one object.
type splitter struct {
	uses     flow.Uses
	accesses []access
}

type access struct {
	address ir.Value
	offset  int64
}

func (a access) typ() *ir.Type { return a.address.Type().Elem }

// follow reports whether an address, some bytes into the object, leads only to plain loads and stores.
func (s *splitter) follow(address ir.Value, offset int64) bool {
	isPlain := func(a ir.Access) bool { return !a.Volatile && a.Ordering == ir.NotAtomic }
	for _, user := range s.uses[address] {
		ok := false
		switch o := user.(type) {
		case *ir.Load:
			ok, s.accesses = isPlain(o.Access), append(s.accesses, access{address, offset})
		case *ir.Store:
			ok, s.accesses = isPlain(o.Access) && o.Value != address, append(s.accesses, access{address, offset})
		case *ir.GetMember:
			ok = s.follow(o, offset+o.Field().Offset)
		case *ir.PtrStride:
			index, isConstant := ir.AsInt(o.Index)
			ok = isConstant && s.follow(o, offset+index*o.Type().Elem.Size())
		case *ir.Cast:
			ok = flow.Base(o) != nil && s.follow(o, offset)
		}
		if !ok {
			return false
		}
	}
	return true
}

// areApart reports whether any two accesses are of the same scalar or else of different bytes.
func (s *splitter) areApart() bool {
	slices.SortStableFunc(s.accesses, func(a, b access) int { return int(a.offset - b.offset) })
	for i := 1; i < len(s.accesses); i++ {
		a, b := s.accesses[i-1], s.accesses[i]
		kinds := []ir.Kind{a.typ().Kind, b.typ().Kind}
		// Any value can pass for an integer of its size, but a byte cannot for a bool.
		isAlike := kinds[0] == kinds[1] || slices.Contains(kinds, ir.IntKind) && !slices.Contains(kinds, ir.ComplexKind)
		isSame := a.offset == b.offset && a.typ().Size() == b.typ().Size() && isAlike
		if !isSame && a.offset+a.typ().Size() > b.offset {
			return false
		}
	}
	return true
}

// split makes the variables, and notes the one for each address. Those of the user's keep a name, but for pointers,
// which may lead to other objects that are waiting to be split.
func (s *splitter) split(b *ir.Builder, whole *ir.Alloca, scalars map[ir.Value]ir.Value) {
	for start := 0; start < len(s.accesses); {
		end := start + 1
		for end < len(s.accesses) && s.accesses[end].offset == s.accesses[start].offset {
			end++
		}
		best := slices.MaxFunc(s.accesses[start:end], func(a, b access) int { return detail(a.typ()) - detail(b.typ()) })
		scalar, t := &ir.Alloca{}, best.typ().Unqualified()
		if named := whole.Variable; named != nil && t.Kind != ir.PointerKind {
			scalar.Variable = &ir.Variable{Name: nameOf(best.address, named), Type: t, At: named.At, Scope: named.Scope}
		}
		ir.Emit(b, ir.PointerTo(t), scalar)
		for _, a := range s.accesses[start:end] {
			scalars[a.address] = scalar
		}
		start = end
	}
}

// detail ranks the types that one scalar is accessed by.
func detail(t *ir.Type) int {
	switch {
	case t.Kind == ir.BoolKind:
		return -1
	case t.Kind == ir.IntKind:
		return 0
	case t.Kind == ir.PointerKind && t.Elem.Kind == ir.VoidKind:
		return 1
	}
	return 2
}

func nameOf(address ir.Value, whole *ir.Variable) string {
	if flow.Base(address) == nil {
		return whole.Name
	}
	name := nameOf(flow.Base(address), whole)
	// A name that starts with an underscore is the library's.
	member, isMember := address.(*ir.GetMember)
	if isMember && member.Field().Name != "" && member.Field().Name[0] != '_' {
		name += "." + member.Field().Name
	}
	return name
}
