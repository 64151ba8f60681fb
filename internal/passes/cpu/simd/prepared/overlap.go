package prepared

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Reference is what a load or store touches.
type Reference struct {
	Address ir.Value
	ir.Access
}

// ReferenceOf returns what an op touches, if that is memory and not a variable.
func (c *Code) ReferenceOf(o ir.Op) (r Reference, ok bool) {
	switch o := o.(type) {
	case *ir.Load:
		r = Reference{o.Address, o.Access}
	case *ir.Store:
		r = Reference{o.Address, o.Access}
	case *Update:
		r = Reference{o.Address, o.Access}
	}
	return r, r.Address != nil && !c.IsVariable(r.Address)
}

// WrittenBy returns the memory that an op, or one inside it, stores to.
func (c *Code) WrittenBy(o ir.Op) (written []Reference) {
	flow.Alone(o).Walk(func(o ir.Op) bool {
		if r, isMemory := c.ReferenceOf(o); isMemory && !is[*ir.Load](o) {
			written = append(written, r)
		}
		return true
	})
	return written
}

func (c *Code) relate(earlier, written Reference) alias.Relation {
	if c.areAssumedApart(earlier.Address, written.Address) {
		return alias.Apart
	}
	x := alias.Scalar(earlier.Address, earlier.Access, false)
	y := alias.Scalar(written.Address, written.Access, true)
	return c.aliases.RelateInIteration(x, y)
}

// MayOverlap reports whether one access of an iteration may read what another writes.
func (c *Code) MayOverlap(read, written Reference) bool {
	return c.relate(read, written) > alias.OtherType
}

// MayOverwrite reports whether two stores of an iteration must keep their order.
func (c *Code) MayOverwrite(first, second Reference) bool {
	return c.relate(first, second) > alias.Apart
}

// MayReadAny reports whether an access may read what one of some others writes.
func (c *Code) MayReadAny(read Reference, written []Reference) bool {
	return slices.ContainsFunc(written, func(other Reference) bool { return c.MayOverlap(read, other) })
}

// arePlainlyApart is a quick test of two roots: one is an iteration's own object, which the other cannot lead to.
func (c *Code) arePlainlyApart(x, y ir.Value) bool {
	return x != y && (c.Objects[x] && (c.Objects[y] || c.isOlder[y]) || c.Objects[y] && c.isOlder[x])
}

// MayEverOverlap is like mayOverlap, for accesses in different iterations of an inner loop.
func (c *Code) MayEverOverlap(read, written Reference) bool {
	x, y := alias.Scalar(read.Address, read.Access, false), alias.Scalar(written.Address, written.Access, true)
	return c.aliases.Relate(x, y) > alias.OtherType
}
