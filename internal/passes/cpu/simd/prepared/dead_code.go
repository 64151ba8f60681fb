package prepared

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// liveness takes the accumulators of reductions for the only variables that outlive an iteration.
func (c *Code) liveness() *flow.Liveness { return flow.Live(c.Body, &c.Variables, c.Accumulators()) }

// RemoveDeadCode drops the stores that nothing reads, and what computes their values. It returns the liveness of what
// is left.
func (c *Code) RemoveDeadCode() *flow.Liveness {
	for {
		c.Body.RemoveUnused()
		live := c.liveness()
		isDead := func(store *ir.Store) bool {
			return c.IsVariable(store.Address) && !live.After[store].Has(c.Variables.Number(store.Address))
		}
		if !RemoveStores(c.Body, isDead) {
			return live
		}
	}
}

// RemoveStores drops the stores that pass a test, and reports whether there were any.
func RemoveStores(r *ir.Region, isRemoved func(*ir.Store) bool) (changed bool) {
	ir.Expand(r, func(b *ir.Builder, store *ir.Store) ir.Value {
		if isRemoved(store) {
			changed = true
		} else {
			b.Append(store)
		}
		return nil
	})
	return changed
}
