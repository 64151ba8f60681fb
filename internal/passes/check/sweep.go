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

// sweep is an innermost loop whose addresses are all linear in its counter, so that the checker can look at every
// iteration before the first. If it finds no fault, a copy with no checks runs.
type sweep struct {
	loop *ir.Loop
	// inside has the values that the loop's body defines.
	inside map[ir.Value]bool
	checks []check
	// addresses has the address of each check as it was before checkAccess replaced it.
	addresses []ir.Value
	// unchecked is a copy of the loop and of its private operands, made before any instrumentation.
	unchecked *ir.Region
}

// planSweep returns nil for a loop that has to be checked access by access.
func (s *sanitizer) planSweep(loop *ir.Loop) *sweep {
	isSharedByGangs := loop.Level&ir.Gang != 0 && !s.unshared[loop]
	if len(loop.Dimensions) != 1 || isSharedByGangs {
		return nil
	}
	w := &sweep{loop: loop, inside: loop.Body.Defined()}
	for _, o := range loop.Body.Ops {
		if s.preventsSweep(o) {
			return nil
		}
		for _, c := range s.checks[o] {
			if !w.movesEvenly(*c.address) || flow.IsLocal(c.base) || s.accessFlags(o, c.kind) != 0 {
				return nil
			}
			w.checks = append(w.checks, c)
			w.addresses = append(w.addresses, *c.address)
		}
	}
	if len(w.checks) == 0 {
		return nil
	}
	w.unchecked = cloneWithPrivates(loop)
	return w
}

// preventsSweep reports whether an op in a loop's body has an effect other than a store, makes a tracked variable, or
// holds accesses that may not happen in every iteration.
func (s *sanitizer) preventsSweep(o ir.Op) bool {
	hasOtherEffect := !ir.Is[*ir.Store](o) && !ir.IsPure(o)
	return hasOtherEffect || s.tracked[o] || len(s.checks[o]) == 0 && s.hasChecksWithin(o)
}

func cloneWithPrivates(loop *ir.Loop) *ir.Region {
	original := &ir.Region{}
	for _, private := range flow.PrivatesOf(loop) {
		original.Ops = append(original.Ops, private)
	}
	original.Ops = append(original.Ops, loop)
	return original.Clone(map[ir.Value]ir.Value{})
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
	trips := w.loop.Dimensions[0].Count
	isWorthwhile := b.Binary(ir.And, isOnSim(b), b.Compare(ir.GreaterEqual, trips, ir.Index(shortestSweep)))
	askChecker := b.Yielding(func() ir.Value {
		records := abi.Pack(b, abi.Words(w.records(b)...)...)
		return b.Convert(s.CallRuntime(b, hook.Sweep, records, ir.Index(int64(len(w.checks))), trips), ir.Bool)
	})
	hasNoFault := b.Ternary(isWorthwhile, askChecker, &ir.Region{Result: ir.Truth(false)})
	b.If(hasNoFault, func() { b.Append(w.unchecked.Ops...) }, checked)
}

// records describes each access by its address in the first, the second and the last iteration.
func (w *sweep) records(b *ir.Builder) (records []abi.CheckSweep) {
	dimension := w.loop.Dimensions[0]
	iteration := func(number ir.Value) map[ir.Value]ir.Value {
		return map[ir.Value]ir.Value{w.loop.Body.Params[0]: b.CounterAt(dimension, number)}
	}
	lastNumber := b.Binary(ir.Sub, dimension.Count, ir.Index(1))
	first, second, last := iteration(ir.Index(0)), iteration(ir.Index(1)), iteration(lastNumber)
	for i, c := range w.checks {
		records = append(records, abi.CheckSweep{
			Site:    c.site,
			Base:    w.valueAt(b, c.base, first),
			Size:    c.bytes,
			IsWrite: abi.FlagIf(c.kind == writeAccess, 1),
			First:   w.valueAt(b, w.addresses[i], first),
			Second:  w.valueAt(b, w.addresses[i], second),
			Last:    w.valueAt(b, w.addresses[i], last),
		})
	}
	return records
}
