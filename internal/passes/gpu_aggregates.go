package passes

import (
	"slices"

	"accgo/internal/flow"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// A small array or struct in a reduction is treated as its scalars would be: each thread has a copy,
// and the copies are combined by shuffles.

// smallAggregateBytes bounds that work, which every thread does for every scalar however few iterations it had.
const smallAggregateBytes = 1 << 10

// smallAggregate returns the type of a reduction's operand as one object, or nil unless it is contiguous
// and has a small, constant size.
func smallAggregate(private *ir.Private) *ir.Type {
	whole := private.Recipe.Elem
	t := whole
	for i, bounds := range slices.Backward(private.Bounds) {
		extent, isKnown := ir.AsInt(bounds.(*ir.Bounds).Extent)
		switch {
		case !isKnown || extent <= 0 || extent > smallAggregateBytes || t.Elem.HasVariableSize():
			return nil
		case i == len(private.Bounds)-1:
			whole = ir.ArrayOf(t.Elem, extent)
		case t.Kind != ir.ArrayKind || extent != t.Len:
			return nil
		}
		t = t.Elem
	}
	if isScalarCopy(private) || whole.HasVariableSize() || whole.Size() > smallAggregateBytes {
		return nil
	}
	return whole
}

// sectionStart returns the address of a contiguous operand's first byte, in the original or in a copy.
func sectionStart(b *ir.Builder, operand ir.Operand, variable ir.Value, t *ir.Type) ir.Value {
	if len(operand.Bounds) == 0 {
		return variable
	}
	if flow.IsSectionOfPointer(operand) {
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

// reduceObject gives each thread's copy of an object the combination of those of its team.
func (g *gpuCode) reduceObject(b *ir.Builder, t team, operator ir.Operator, object ir.Value) {
	recipe.ChangeScalars(b, object, func(b *ir.Builder, v ir.Value) ir.Value { return g.reduce(b, t, oneThread, operator, v) })
}

// inEachThread builds code that every thread of a team runs once, with variables of its own. It stands as
// a vector loop with no dimensions.
func inEachThread(b *ir.Builder, build func()) {
	ir.Do(b, &ir.Loop{Mode: ir.Independent, Level: ir.Vector, Body: b.Block(build)})
}

func isInEachThread(loop *ir.Loop) bool { return len(loop.Dimensions) == 0 }

// laneCopies gives each thread of a team its copy of a small aggregate. It returns the slot with the
// copy's address, and what builds the combination into the original.
func (g *gpuCode) laneCopies(b *ir.Builder, t team, private *ir.Private, isOwn bool) (slot ir.Value, end func(*ir.Builder)) {
	slot = b.Temporary(private.Type())
	g.copySlots[slot] = true
	inEachThread(b, func() {
		partial, _ := makeCopy(b, private)
		b.Store(partial, slot)
	})
	return slot, func(b *ir.Builder) {
		inEachThread(b, func() {
			partial := b.Load(slot)
			g.reduceObject(b, t, private.Recipe.Operator, sectionStart(b, private.Operand, partial, smallAggregate(private)))
			b.If(isFirstOf(b, t), func() { combineCopy(b, private, partial, isOwn) }, nil)
		})
	}
}

// isLaneCopy reports whether the root of an address is a thread's own copy of a reduction.
func (m *gpuMapper) isLaneCopy(root ir.Value) bool { return m.copySlots[flow.Origin(root)] }
