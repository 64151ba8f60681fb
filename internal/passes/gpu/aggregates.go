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

// smallAggregate returns the type of a reduction's operand as one object, or nil unless it is contiguous
// and has a small, constant size.
func smallAggregate(private *ir.Private) *ir.Type {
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
	if private.IsScalar() || whole.HasVariableSize() || whole.Size() > min(smallAggregateBytes, smallAggregateElements*whole.Innermost().Size()) {
		return nil
	}
	return whole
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

func sectionOffset(b *ir.Builder, operand ir.Operand) ir.Value {
	if len(operand.Bounds) == 0 {
		return ir.Index(0)
	}
	lower := b.Part(operand.Bounds[len(operand.Bounds)-1], ir.LowerBound)
	return b.Binary(ir.Mul, lower, ir.Index(operand.Var.Type().Elem.Elem.Size()))
}

// moveBy adds bytes to a pointer that may lie outside its object, before or after.
func moveBy(b *ir.Builder, pointer, bytes ir.Value) ir.Value {
	t := ir.PointerTo(ir.Byte)
	return ir.Emit(b, t, &ir.PtrStride{Base: b.Convert(pointer, t), Index: bytes, MayLeave: true})
}

// prepareForStack reports whether a body's copy may be on the stack. A biased one may, if the body shows
// every step from its pointer. Those are then marked as ones that may be out of bounds.
func prepareForStack(private *ir.Private, body *ir.Region) bool {
	if !private.IsBiased() {
		return true
	}
	uses := flow.UsesIn(body)
	var loosen func(address ir.Value, isSlot bool) bool
	loosen = func(address ir.Value, isSlot bool) bool {
		return !slices.ContainsFunc(uses[address], func(user ir.Op) bool {
			switch o := user.(type) {
			case *ir.Load:
				return isSlot && !loosen(o, false)
			case *ir.Store:
				return o.Value == address
			case *ir.Private:
				return !loosen(o, o.IsSectionOfPointer())
			case *ir.Loop, *ir.Copy, *ir.Fill:
				return false
			case *ir.PtrStride:
				o.MayLeave = true
			}
			return flow.Base(user) != address || !loosen(user, false)
		})
	}
	return loosen(private, private.IsSectionOfPointer())
}

// reduceObject gives each member's copy of an object the combination of those of its team.
func (g *gpuCode) reduceObject(b *ir.Builder, t, member team, operator ir.Operator, object ir.Value) {
	recipe.ChangeScalars(b, object, func(b *ir.Builder, v ir.Value) ir.Value { return g.reduce(b, t, member, operator, v) })
}

// inEachMember builds code that each thread or each warp of a team runs once, with variables of its own.
func (g *gpuCode) inEachMember(b *ir.Builder, level ir.Level, build func()) {
	g.perMember[ir.Do(b, &ir.Loop{Mode: ir.Independent, Level: level, Body: b.Block(build)})] = true
}

// memberCopies gives a copy of a small aggregate to each thread or warp that a loop is spread over. It
// returns the slot with the copy's address, and what builds the combination into the original.
func (g *gpuCode) memberCopies(b *ir.Builder, t team, loop *ir.Loop, private *ir.Private, isOwn bool) (slot ir.Value, end func(*ir.Builder)) {
	slot = b.Temporary(private.Type())
	g.partials[slot] = true
	g.inEachMember(b, loop.Level&laneLevels, func() {
		partial, _ := makeCopyAt(b, private, prepareForStack(private, loop.Body))
		b.Store(partial, slot)
	})
	return slot, func(b *ir.Builder) {
		g.inEachMember(b, ir.Vector, func() {
			partial := b.Load(slot)
			g.reduceObject(b, t, t.inside(loop), private.Recipe.Operator, sectionStart(b, private.Operand, partial, smallAggregate(private)))
			b.If(isFirstOf(b, t), func() { combineCopy(b, private, partial, isOwn) }, nil)
		})
	}
}
