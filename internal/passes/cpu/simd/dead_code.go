package simd

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// liveness takes the accumulators of reductions for the only variables that outlive an iteration.
func (c *code) liveness() *flow.Liveness { return flow.Live(c.region, &c.variables, c.accumulators()) }

// removeDeadCode drops the stores that nothing reads, and what computes their values. It returns the liveness of what
// is left.
func (c *code) removeDeadCode() *flow.Liveness {
	for {
		c.region.RemoveUnused()
		live := c.liveness()
		isDead := func(store *ir.Store) bool {
			return c.isVariable(store.Address) && !live.After[store].Has(c.variables.Number(store.Address))
		}
		if !removeStores(c.region, isDead) {
			return live
		}
	}
}

func removeStores(r *ir.Region, isRemoved func(*ir.Store) bool) (changed bool) {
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

// removeUnreadSlots drops the stores to those slots whose values reach no effect. Liveness would keep a slot that
// feeds only itself, as the vector of a uniform counter does.
func removeUnreadSlots(r *ir.Region, slots map[ir.Value]bool) {
	storesTo := map[ir.Value][]ir.Value{}
	var work []ir.Value
	for _, o := range ir.All[ir.Op](r) {
		if store, ok := o.(*ir.Store); ok && slots[store.Address] {
			storesTo[store.Address] = append(storesTo[store.Address], store)
		} else if o.Type().Kind == ir.VoidKind || !ir.IsPure(o) {
			work = append(work, o)
		}
	}
	needed := map[ir.Value]bool{}
	for i := 0; i < len(work); i++ {
		o, isOp := work[i].(ir.Op)
		if !isOp || needed[o] {
			continue
		}
		needed[o] = true
		work = append(work, storesTo[o]...)
		for _, place := range o.Operands() {
			work = append(work, *place)
		}
		for _, inner := range o.Regions() {
			if inner != nil {
				work = append(work, inner.Result)
			}
		}
	}
	removeStores(r, func(store *ir.Store) bool { return !needed[store] })
	r.RemoveUnused()
}
