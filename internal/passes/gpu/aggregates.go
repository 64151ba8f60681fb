package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// A small array or struct in a reduction is treated as its scalars would be: each thread has a copy,
// and the copies are combined by shuffles.

// These bound that work, which every thread does for every scalar however few iterations it had.
const (
	smallAggregateBytes    = 1 << 10
	smallAggregateElements = 256
)

// smallAggregate returns the type of a reduction's operand as one object. It returns nil unless the recipe is plain,
// and the operand is contiguous and has a small, constant size.
func smallAggregate(private *ir.Private) *ir.Type {
	if !private.Recipe.IsPlain || private.IsScalar() || !hasUnitStrides(private.Operand) {
		return nil
	}
	whole := private.Recipe.Elem
	t := whole
	for i, bounds := range slices.Backward(private.Bounds) {
		extent, isKnown := ir.AsInt(bounds.(*ir.Bounds).Extent)
		switch {
		case !isKnown || extent <= 0 || extent > smallAggregateElements || t.Elem.HasVariableSize():
			return nil
		case i == len(private.Bounds)-1:
			whole = ir.ArrayOf(t.Elem, extent)
		case t.Kind != ir.ArrayKind || extent != t.Len:
			return nil
		}
		t = t.Elem
	}
	if whole.HasVariableSize() {
		return nil
	}
	if whole.Size() > min(smallAggregateBytes, smallAggregateElements*whole.Innermost().Size()) {
		return nil
	}
	return whole
}

// hasUnitStrides reports whether a section surely leaves no gaps between its elements.
func hasUnitStrides(operand ir.Operand) bool {
	return !slices.ContainsFunc(operand.Bounds, func(v ir.Value) bool { return !ir.IsInt(v.(*ir.Bounds).Stride, 1) })
}

// sectionStart returns the address of a contiguous operand's first byte, in the original or in a copy.
func sectionStart(b *ir.Builder, operand ir.Operand, variable ir.Value, t *ir.Type) ir.Value {
	if len(operand.Bounds) == 0 {
		return variable
	}
	if operand.IsSectionOfPointer() {
		variable = b.Load(variable)
	}
	return b.Convert(moveBy(b, variable, sectionOffset(b, operand)), ir.PointerTo(t))
}

// sectionOffset returns the bytes from the start of an operand's array to the start of its section.
func sectionOffset(b *ir.Builder, operand ir.Operand) ir.Value {
	if len(operand.Bounds) == 0 {
		return ir.Index(0)
	}
	first := b.First(operand.Bounds[len(operand.Bounds)-1])
	return b.Binary(ir.Mul, first, ir.Index(operand.Var.Type().Elem.Elem.Size()))
}

// moveBy adds bytes to a pointer that may lie outside its object, before or after.
func moveBy(b *ir.Builder, pointer, bytes ir.Value) ir.Value {
	t := ir.PointerTo(ir.Byte)
	return ir.Emit(b, t, &ir.PtrStride{Base: b.Convert(pointer, t), Index: bytes, MayLeave: true})
}

// prepareForStack reports whether a body's copy may be on the stack. A biased one may, if the body shows every step
// from its pointer. Those steps are then marked as ones that may be out of bounds.
func prepareForStack(private *ir.Private, body *ir.Region) bool {
	return !private.IsBiased() || markSteps(flow.UsesIn(body), private, private.IsSectionOfPointer())
}

// markSteps marks the steps from a biased pointer, and reports whether it has found them all. If isSlot, address is
// where the pointer is kept.
func markSteps(uses flow.Uses, address ir.Value, isSlot bool) bool {
	for _, user := range uses[address] {
		isFollowed := true
		switch o := user.(type) {
		case *ir.Load:
			isFollowed = !isSlot || markSteps(uses, o, false)
		case *ir.Store:
			isFollowed = o.Value != address
		case *ir.Private:
			isFollowed = markSteps(uses, o, o.IsSectionOfPointer())
		case *ir.Loop, *ir.Copy, *ir.Fill:
		default:
			if step, ok := o.(*ir.PtrStride); ok {
				step.MayLeave = true
			}
			isFollowed = flow.Base(o) == address && markSteps(uses, o, false)
		}
		if !isFollowed {
			return false
		}
	}
	return true
}

// reduceObject gives each member's copy of an object the combination of those of its team.
func (g *code) reduceObject(b *ir.Builder, team, member ir.Team, operator ir.Operator, object ir.Value) {
	recipe.ChangeScalars(b, object, func(b *ir.Builder, v ir.Value) ir.Value {
		return g.reduce(b, team, member, operator, v)
	})
}

// inEachMember builds code that each thread or each warp of a team runs once, with variables of its own.
func inEachMember(b *ir.Builder, level ir.Level, build func()) {
	loop := ir.Do(b, &ir.Loop{Mode: ir.Independent, Level: level, Body: b.Block(build)})
	loop.IsOncePerMember = true
}

// memberCopies gives a copy of a small aggregate to each thread or warp that a loop is spread over. It returns the
// slot with the copy's address, and adds to end what combines the copies into the original.
func (g *code) memberCopies(
	b *ir.Builder, team ir.Team, loop *ir.Loop, private *ir.Private, isExclusive bool, end *steps,
) ir.Value {
	slot := ir.Emit(b, ir.PointerTo(private.Type()), &ir.Alloca{})
	slot.LeadsToPartial = true
	inEachMember(b, loop.Level&laneLevels, func() {
		partial, _ := initCopy(b, private, prepareForStack(private, loop.Body))
		b.Store(partial, slot)
	})
	end.add(func(b *ir.Builder) {
		inEachMember(b, ir.Vector, func() {
			partial := b.Load(slot)
			object := sectionStart(b, private.Operand, partial, smallAggregate(private))
			g.reduceObject(b, team, team.Inside(loop), private.Recipe.Operator, object)
			b.If(isFirstThreadOf(b, team), func() { combineCopy(b, private, partial, isExclusive) }, nil)
		})
	})
	return slot
}
