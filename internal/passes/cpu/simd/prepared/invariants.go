package prepared

import "accgo/internal/ir"

// liftInvariants moves to the top of the body what its branches and loops compute from values that the loop does not
// change, where that cannot fault. splitInvariants then takes it out of the loop.
func (c *Code) liftInvariants() {
	var written []Reference
	for _, o := range c.Body.Ops {
		written = append(written, c.WrittenBy(o)...)
	}
	changes := c.Body.Defined()
	for _, local := range c.Locals {
		changes[local] = true
	}
	var lifted []ir.Op
	c.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		read, isMemory := c.ReferenceOf(o)
		isFixed := c.IsSpeculable(o) && !AnyOperand(o, func(v ir.Value) bool { return changes[v] })
		if isFixed && !(isMemory && c.MayReadAny(read, written)) {
			changes[o] = false
			lifted = append(lifted, o)
		} else {
			b.Append(o)
		}
		return nil
	})
	c.Body.Prepend(lifted...)
}
