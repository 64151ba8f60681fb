package simd

import (
	"math/big"
	"slices"

	"accgo/internal/ir"
)

// set is an immutable set of variables, by their numbers.
type set struct{ bits big.Int }

func (s *set) has(variable int) bool { return s.bits.Bit(variable) == 1 }

func (s *set) with(variable int, bit uint) *set {
	changed := &set{}
	changed.bits.SetBit(&s.bits, variable, bit)
	return changed
}

func (s *set) union(other *set) *set {
	both := &set{}
	both.bits.Or(&s.bits, &other.bits)
	return both
}

// liveness says which variables may be read before they are next written.
type liveness struct {
	*code
	after map[ir.Op]*set
	entry map[*ir.Region]*set
	// atBreak and atContinue belong to the innermost loop.
	atBreak, atContinue *set
}

func (c *code) liveness() *liveness {
	l := &liveness{code: c, after: map[ir.Op]*set{}, entry: map[*ir.Region]*set{}}
	l.through(c.region, c.accumulators())
	return l
}

func (l *liveness) through(r *ir.Region, live *set) *set {
	for _, o := range slices.Backward(r.Ops) {
		l.after[o] = live
		switch o := o.(type) {
		case *ir.Load:
			if l.isVariable(o.Address) {
				live = live.with(l.numbers[o.Address], 1)
			}
		case *ir.Store:
			if l.isVariable(o.Address) {
				live = live.with(l.numbers[o.Address], 0)
			}
		case *ir.If:
			live = l.through(o.Then, live).union(l.through(o.Else, live))
		case *ir.For:
			live = l.throughLoop(o, live)
		case *ir.Break:
			live = l.atBreak
		case *ir.Continue:
			live = l.atContinue
		}
	}
	l.entry[r] = live
	return live
}

func (l *liveness) throughLoop(loop *ir.For, after *set) *set {
	defer func(atBreak, atContinue *set) { l.atBreak, l.atContinue = atBreak, atContinue }(l.atBreak, l.atContinue)
	// Starting from the last visit's answer keeps nested loops from taking exponential time.
	body := l.entry[loop.Body]
	for {
		tested := after
		if body != nil && !isOnce(loop) {
			tested = after.union(body)
		}
		head := l.through(loop.Condition, tested)
		l.atBreak, l.atContinue = after, l.through(loop.Step, head)
		previous := body
		if body = l.through(loop.Body, l.atContinue); previous == nil || previous.bits.Cmp(&body.bits) != 0 {
			continue
		}
		if loop.BodyFirst {
			return body
		}
		return head
	}
}

// removeDeadCode drops the stores that nothing reads, and what computes their values.
func (c *code) removeDeadCode() *liveness {
	for {
		c.region.RemoveUnused()
		l, changed := c.liveness(), false
		ir.Expand(c.region, func(b *ir.Builder, store *ir.Store) ir.Value {
			if c.isVariable(store.Address) && !l.after[store].has(c.numbers[store.Address]) {
				changed = true
			} else {
				b.Append(store)
			}
			return nil
		})
		if !changed {
			return l
		}
	}
}

// removeUnreadSlots drops the stores to those slots whose values reach no effect, even if they feed themselves.
func removeUnreadSlots(r *ir.Region, slots map[ir.Value]bool) {
	stores, needed := map[ir.Value][]ir.Op{}, map[ir.Value]bool{}
	var work []ir.Value
	r.Walk(func(o ir.Op) bool {
		if store, ok := o.(*ir.Store); ok && slots[store.Address] {
			stores[store.Address] = append(stores[store.Address], store)
		} else if o.Type().Kind == ir.VoidKind || !ir.IsPure(o) {
			work = append(work, o)
		}
		return true
	})
	for len(work) > 0 {
		o, ok := work[len(work)-1].(ir.Op)
		if work = work[:len(work)-1]; !ok || needed[o] {
			continue
		}
		needed[o] = true
		for _, store := range stores[o] {
			work = append(work, store)
		}
		for _, place := range o.Operands() {
			work = append(work, *place)
		}
		for _, inner := range o.Regions() {
			if inner != nil {
				work = append(work, inner.Result)
			}
		}
	}
	ir.Expand(r, func(b *ir.Builder, store *ir.Store) ir.Value {
		if needed[store] {
			b.Append(store)
		}
		return nil
	})
	r.RemoveUnused()
}
