package simd

import (
	"maps"
	"slices"

	"accgo/internal/ir"
)

// mostSpeculated bounds the ops of a branch that run whatever its condition.
const mostSpeculated = 24

// forward replaces the loads of variables by the values last stored, and small branches by selects,
// so that how a value was computed shows through the names that it was given.
func (c *code) forward() {
	f := &forwarder{code: c, replaced: map[ir.Value]ir.Value{}}
	f.forwardIn(c.region, map[ir.Value]ir.Value{})
}

type forwarder struct {
	*code
	replaced map[ir.Value]ir.Value
}

func (f *forwarder) resolve(place *ir.Value) {
	if replacement := f.replaced[*place]; replacement != nil {
		*place = replacement
	}
}

// forwardIn keeps in known the value that each variable holds.
func (f *forwarder) forwardIn(r *ir.Region, known map[ir.Value]ir.Value) {
	ops := r.Ops
	r.Ops = nil
	b := &ir.Builder{Region: r}
	for _, o := range ops {
		for _, place := range o.Operands() {
			f.resolve(place)
		}
		b.At = o.Pos()
		switch o := o.(type) {
		case *ir.Load:
			if f.replaced[o] = known[o.Address]; known[o.Address] != nil {
				continue
			} else if f.isVariable(o.Address) {
				known[o.Address] = o
			}
		case *ir.Store:
			if f.isVariable(o.Address) {
				known[o.Address] = o.Value
			}
		case *ir.If:
			f.branch(b, o, known)
			continue
		case *ir.For:
			removeFinalContinues(o.Body)
			f.forget(o, known)
			for _, part := range o.Regions() {
				f.forwardIn(part, maps.Clone(known))
			}
		}
		f.replaced[o] = b.Refold(o)
	}
	f.resolve(&r.Result)
}

func (f *forwarder) forget(o ir.Op, known map[ir.Value]ir.Value) {
	for _, variable := range f.assignedIn(o.Regions()...) {
		delete(known, variable)
	}
}

func (f *forwarder) branch(b *ir.Builder, o *ir.If, known map[ir.Value]ir.Value) {
	then, otherwise := maps.Clone(known), maps.Clone(known)
	f.forwardIn(o.Then, then)
	f.forwardIn(o.Else, otherwise)
	ops := slices.Concat(o.Then.Ops, o.Else.Ops)
	if len(ops) > mostSpeculated || slices.ContainsFunc(ops, func(o ir.Op) bool { return !f.isHarmless(o) }) {
		f.forget(o, known)
		b.Append(o)
		return
	}
	assigned := f.assignedIn(o.Then, o.Else)
	b.Append(slices.DeleteFunc(ops, is[*ir.Store])...)
	for _, variable := range assigned {
		held := func(arm map[ir.Value]ir.Value) ir.Value {
			if arm[variable] == nil {
				return b.Load(variable)
			}
			return arm[variable]
		}
		known[variable] = b.Select(o.Condition, held(then), held(otherwise))
		b.Store(known[variable], variable)
	}
}

// isHarmless reports whether an op is cheap, cannot fault, and changes nothing but variables.
func (c *code) isHarmless(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return c.isVariable(o.Address)
	case *ir.Store:
		return c.isVariable(o.Address)
	case *ir.Binary:
		return !divides(o) || isPositive(o.Y)
	case *ir.Intrinsic:
		return instructions[o.Name] && o.Name != "sqrt"
	case *ir.Cast, *ir.Compare, *ir.Select, *ir.PtrStride, *ir.GetMember:
		return true
	}
	return false
}

func divides(o *ir.Binary) bool { return o.Operator == ir.Div || o.Operator == ir.Rem }

func isPositive(v ir.Value) bool {
	n, ok := ir.AsInt(v)
	return ok && n > 0
}

// part is a scalar at a constant offset in a local object.
type part struct {
	object ir.Value
	offset int64
}

// splitObjects makes a variable of each scalar in the local objects that are only accessed at constant offsets.
func (c *code) splitObjects() {
	parts, whole := map[ir.Value]part{}, map[ir.Value]bool{}
	for object := range c.objects {
		parts[object] = part{object, 0}
	}
	c.region.EachUse(func(user ir.Op, place *ir.Value) {
		at, ok := parts[*place]
		if !ok || isAddressOf(user, place) && fitsLane((*place).Type().Elem) && !(*place).Type().Elem.Is(ir.Volatile) {
			return
		}
		if offset, ok := constantOffset(user); ok {
			parts[user] = part{at.object, at.offset + offset}
		} else {
			whole[at.object] = true
		}
	})
	variables := map[part]ir.Value{}
	c.region.EachUse(func(user ir.Op, place *ir.Value) {
		if at, ok := parts[*place]; ok && !whole[at.object] && isAddressOf(user, place) {
			if variables[at] == nil && at.object.Type().Elem.IsScalar() {
				variables[at] = c.addVariable(at.object)
			} else if variables[at] == nil {
				variables[at] = c.newVariable((*place).Type().Elem)
			}
			*place = variables[at]
		}
	})
	maps.DeleteFunc(c.objects, func(object ir.Value, _ bool) bool { return !whole[object] })
	c.region.RemoveUnused()
}

func isAddressOf(user ir.Op, place *ir.Value) bool {
	switch access := user.(type) {
	case *ir.Load:
		return true
	case *ir.Store:
		return place == &access.Address
	}
	return false
}

// constantOffset returns how far an op moves a pointer, if it goes to a part of the object as declared.
func constantOffset(o ir.Op) (bytes int64, ok bool) {
	switch o := o.(type) {
	case *ir.GetMember:
		return o.Field().Offset, isPlain(o.Base.Type().Elem.Record)
	case *ir.PtrStride:
		index, ok := ir.AsInt(o.Index)
		return index * o.Type().Elem.Size(), ok
	case *ir.Cast:
		return 0, o.Type().Kind == ir.PointerKind && ir.Same(o.Type().Elem.Innermost(), o.Value.Type().Elem.Innermost())
	}
	return 0, false
}
