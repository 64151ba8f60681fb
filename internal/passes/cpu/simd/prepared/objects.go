package prepared

import (
	"maps"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// part is a scalar at a constant offset in a local object.
type part struct {
	object ir.Value
	offset int64
}

// splitObjects makes a variable of each scalar in the local objects that are only accessed at constant offsets. It
// reports whether there were any.
func (c *Code) splitObjects() bool {
	parts, staysWhole := c.findParts()
	variables := map[part]ir.Value{}
	c.Body.EachUse(func(user ir.Op, place *ir.Value) {
		at, isPart := parts[*place]
		if !isPart || staysWhole[at.object] || !IsAddressOf(user, place) {
			return
		}
		switch {
		case variables[at] != nil:
		case canonical.FitsLane(at.object.Type().Elem):
			variables[at] = c.addVariable(at.object)
		default:
			variables[at] = c.NewVariable((*place).Type().Elem)
		}
		*place = variables[at]
	})
	maps.DeleteFunc(c.Objects, func(object ir.Value, _ bool) bool { return !staysWhole[object] })
	c.Body.RemoveUnused()
	return len(variables) > 0
}

// findParts returns the addresses at constant offsets in local objects, and the objects that have other uses.
func (c *Code) findParts() (parts map[ir.Value]part, staysWhole map[ir.Value]bool) {
	parts, staysWhole = map[ir.Value]part{}, map[ir.Value]bool{}
	for object := range c.Objects {
		parts[object] = part{object, 0}
	}
	c.Body.EachUse(func(user ir.Op, place *ir.Value) {
		at, isPart := parts[*place]
		if !isPart {
			return
		}
		if t := (*place).Type().Elem; IsAddressOf(user, place) && canonical.FitsLane(t) && !t.Is(ir.Volatile) {
			return
		}
		if offset, ok := ConstantOffset(user); ok {
			parts[user] = part{at.object, at.offset + offset}
		} else {
			staysWhole[at.object] = true
		}
	})
	return parts, staysWhole
}

// ConstantOffset returns how far an op moves a pointer, if it goes to a part of the object as declared.
func ConstantOffset(o ir.Op) (bytes int64, ok bool) {
	switch o := o.(type) {
	case *ir.GetMember:
		return o.Field().Offset, canonical.IsPlain(o.Base.Type().Elem.Record)
	case *ir.PtrStride:
		index, ok := ir.AsInt(o.Index)
		return index * o.Type().Elem.Size(), ok
	case *ir.Cast:
		if o.Type().Kind != ir.PointerKind || o.Value.Type().Kind != ir.PointerKind {
			return 0, false
		}
		from, to := o.Value.Type().Elem.Innermost(), o.Type().Elem.Innermost()
		return 0, ir.Same(from, to) || from.Kind == ir.ComplexKind && ir.Same(from.Elem, to)
	}
	return 0, false
}
