package simd

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// reference is what a load or store touches.
type reference struct {
	address ir.Value
	ir.Access
}

// referenceOf returns what an op touches, if that is memory and not a variable.
func (c *code) referenceOf(o ir.Op) (r reference, ok bool) {
	switch o := o.(type) {
	case *ir.Load:
		r = reference{o.Address, o.Access}
	case *ir.Store:
		r = reference{o.Address, o.Access}
	case *update:
		r = reference{o.Address, o.Access}
	}
	return r, r.address != nil && !c.isVariable(r.address)
}

// writtenBy returns the memory that an op, or one inside it, stores to.
func (c *code) writtenBy(o ir.Op) (written []reference) {
	flow.Alone(o).Walk(func(o ir.Op) bool {
		if r, isMemory := c.referenceOf(o); isMemory && !is[*ir.Load](o) {
			written = append(written, r)
		}
		return true
	})
	return written
}

func (c *code) relate(earlier, written reference) alias.Relation {
	x := alias.Scalar(earlier.address, earlier.Access, false)
	y := alias.Scalar(written.address, written.Access, true)
	return c.aliases.RelateInIteration(x, y)
}

// mayOverlap reports whether one access of an iteration may read what another writes.
func (c *code) mayOverlap(read, written reference) bool {
	return c.relate(read, written) > alias.OtherType
}

// mayOverwrite reports whether two stores of an iteration must keep their order.
func (c *code) mayOverwrite(first, second reference) bool {
	return c.relate(first, second) > alias.Apart
}

// mayReadAny reports whether an access may read what one of some others writes.
func (c *code) mayReadAny(read reference, written []reference) bool {
	return slices.ContainsFunc(written, func(other reference) bool { return c.mayOverlap(read, other) })
}

// arePlainlyApart is a quick test of two roots: one is an iteration's own object, which the other cannot lead to.
func (c *code) arePlainlyApart(x, y ir.Value) bool {
	return x != y && (c.objects[x] && (c.objects[y] || c.isOlder[y]) || c.objects[y] && c.isOlder[x])
}

// mayEverOverlap is like mayOverlap, for accesses in different iterations of an inner loop.
func (c *code) mayEverOverlap(read, written reference) bool {
	x, y := alias.Scalar(read.address, read.Access, false), alias.Scalar(written.address, written.Access, true)
	return c.aliases.Relate(x, y) > alias.OtherType
}
