package simd

import "accgo/internal/ir"

// liftInvariants moves to the top of the body what its branches and loops compute from values that the loop does not
// change, where that cannot fault. splitInvariants then takes it out of the loop.
func (c *code) liftInvariants() {
	var written []reference
	for _, o := range c.region.Ops {
		written = append(written, c.writtenBy(o)...)
	}
	changes := c.region.Defined()
	for _, local := range c.locals {
		changes[local] = true
	}
	var lifted []ir.Op
	c.region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		read, isMemory := c.referenceOf(o)
		isFixed := c.isSpeculable(o) && !anyOperand(o, func(v ir.Value) bool { return changes[v] })
		if isFixed && !(isMemory && c.mayReadAny(read, written)) {
			changes[o] = false
			lifted = append(lifted, o)
		} else {
			b.Append(o)
		}
		return nil
	})
	c.region.Prepend(lifted...)
}
