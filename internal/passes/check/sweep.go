package check

import (
	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/stride"
	"accgo/internal/ir"
)

// shortestSweep is the trip count from which checking a loop at once pays.
const shortestSweep = 8

// sweep is an innermost loop whose addresses all move evenly, so that the checker can look at every
// iteration before the first. If it finds nothing amiss, a copy with no checks runs.
type sweep struct {
	loop      *ir.Loop
	inside    map[ir.Value]bool
	checks    []check
	addresses []ir.Value
	unchecked *ir.Region
}

// planSweep returns nil for a loop that has to be checked access by access.
func (s *sanitizer) planSweep(loop *ir.Loop) *sweep {
	if len(loop.Dimensions) != 1 || loop.Level&ir.Gang != 0 && !s.unshared[loop] {
		return nil
	}
	w := &sweep{loop: loop, inside: loop.Body.Defined()}
	for _, o := range loop.Body.Ops {
		if _, isStore := o.(*ir.Store); !isStore && !ir.IsPure(o) || s.tracked[o] || len(s.checks[o]) == 0 && s.hasChecksWithin(o) {
			return nil
		}
		for _, c := range s.checks[o] {
			if !w.movesEvenly(*c.address) || flow.IsLocal(c.base) || s.accessFlags(o, c.hook) != 0 {
				return nil
			}
			w.checks, w.addresses = append(w.checks, c), append(w.addresses, *c.address)
		}
	}
	own := &ir.Region{}
	for _, private := range flow.PrivatesOf(loop) {
		own.Ops = append(own.Ops, private)
	}
	own.Ops = append(own.Ops, loop)
	if w.unchecked = own.Clone(map[ir.Value]ir.Value{}); len(w.checks) == 0 {
		return nil
	}
	return w
}

func (s *sanitizer) hasChecksWithin(o ir.Op) bool {
	return flow.Alone(o).Contains(func(inner ir.Op) bool { return len(s.checks[inner]) > 0 })
}

// movesEvenly reports whether an address changes by one amount from each iteration to the next.
func (w *sweep) movesEvenly(address ir.Value) bool {
	return stride.New(func(v ir.Value) (stride.Stride, bool) {
		if !w.inside[v] {
			return stride.Stride{}, true
		}
		switch v.(type) {
		case *ir.Param:
			return stride.Stride{Kind: stride.Symbolic}, true
		case *ir.GetMember, *ir.PtrStride, *ir.Cast, *ir.Binary:
			return stride.Stride{}, false
		}
		// Only arithmetic is computed ahead of the loop. A load may see what an iteration stores.
		return stride.Stride{Kind: stride.Irregular}, true
	}).Of(address).IsExact()
}

// valueAt computes a value as an iteration would. values starts with that iteration's counter.
func (w *sweep) valueAt(b *ir.Builder, v ir.Value, values map[ir.Value]ir.Value) ir.Value {
	if !w.inside[v] {
		return v
	}
	if values[v] == nil {
		for _, operand := range v.(ir.Op).Operands() {
			w.valueAt(b, *operand, values)
		}
		b.Append(ir.CloneOp(v.(ir.Op), values))
	}
	return values[v]
}

// sweepOr runs the unchecked copy if the checker allows, and else what checked builds.
func (s *sanitizer) sweepOr(b *ir.Builder, w *sweep, checked func()) {
	d := w.loop.Dimensions[0]
	isWorthwhile := b.Binary(ir.And, isOnSim(b), b.Compare(ir.GreaterEqual, d.Count, ir.Index(shortestSweep)))
	isClear := b.Ternary(isWorthwhile, b.Yielding(func() ir.Value {
		var iterations []map[ir.Value]ir.Value
		for _, number := range []ir.Value{ir.Index(0), ir.Index(1), b.Binary(ir.Sub, d.Count, ir.Index(1))} {
			iterations = append(iterations, map[ir.Value]ir.Value{w.loop.Body.Params[0]: b.CounterAt(d, number)})
		}
		var words []ir.Value
		for i, c := range w.checks {
			words = append(words, c.site, w.valueAt(b, c.base, iterations[0]), c.bytes, ir.Index(abi.FlagIf(c.hook == "write", 1)))
			for _, values := range iterations {
				words = append(words, w.valueAt(b, w.addresses[i], values))
			}
		}
		return b.Convert(s.CallRuntime(b, hook.Sweep, abi.Pack(b, words...), ir.Index(int64(len(w.checks))), d.Count), ir.Bool)
	}), &ir.Region{Result: ir.Truth(false)})
	b.If(isClear, func() { b.Append(w.unchecked.Ops...) }, checked)
}
