package cpu

import (
	"cmp"
	"math"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
)

// The innermost loop of a partitioned nest, in vectors or in scalar code.

const (
	// tinyBody is the most ops of a loop in which counting takes much of the time.
	tinyBody = 24
	// tinyBodyCopies is how far such a loop is unrolled.
	tinyBodyCopies = 8
)

// innermost runs the body along one row.
func (p *partitioner) innermost(outer []ir.Value, row span) {
	// counters is in the order of the body's parameters, with nil for the innermost dimension.
	counters := make([]ir.Value, len(p.order))
	for i, index := range outer {
		counters[p.order[i]] = p.CounterAt(p.dimensions[i], index)
	}
	switch {
	case !isVectorized(p.plan):
		p.adviseLLVM(p.scalarLoop(counters, row))
	case p.isErratic != nil:
		p.If(p.Binary(ir.And, p.isErratic, p.mayUseLanes),
			func() { p.plan.Ragged.Emit(p.Builder, p.module, counters, row.first, row.end, simd.Small()) },
			func() { p.lanesIfLong(counters, row) })
	case p.plan.ShortestRow() > 1:
		p.lanesIfLong(counters, row)
	default:
		p.lanesThenRest(counters, row)
	}
}

// scalarLoop moves the construct's body into an ordinary loop, so it can be called only once.
func (p *partitioner) scalarLoop(counters []ir.Value, row span) *ir.For {
	last, body := len(p.order)-1, p.loop.Body
	return p.Iterate(p.dimensions[last], row.first, row.end, func(counter ir.Value) {
		values := map[ir.Value]ir.Value{}
		for i, param := range body.Params {
			values[param] = cmp.Or(counters[i], counter)
		}
		body.Replace(values)
		p.Append(body.Ops...)
	})
}

// adviseLLVM marks a loop that is left to LLVM's vectoriser and unroller.
func (p *partitioner) adviseLLVM(loop *ir.For) {
	loop.Independent = p.loop.MayUseLanes()
	loop.AsWritten = p.isFallback || p.loop.Lanes == ir.LanePlan(asWritten{})
	// LLVM is too ready to gather and scatter.
	loop.Scalar = p.plan != nil && (p.plan.Gain < 1 || p.plan.HasSerialUpdates())
	if loop.Scalar && loop.Body.Size() <= tinyBody && !loop.Body.Contains(mayLoop) {
		// Only LLVM's tunings for particular processors do this by themselves.
		loop.Copies = tinyBodyCopies
	}
}

// vectorLoop returns the first iteration that it leaves.
func (p *partitioner) vectorLoop(counters []ir.Value, row span) ir.Value {
	return p.plan.Emit(p.Builder, p.module, counters, row.first, row.end, p.volume)
}

// lanesIfLong runs a whole row in vectors if it is long enough to pay for them, and else in scalar code.
func (p *partitioner) lanesIfLong(counters []ir.Value, row span) {
	shortest := p.Select(p.mayUseLanes, ir.Index(p.plan.ShortestRow()), ir.Index(math.MaxInt64))
	p.If(p.Compare(ir.GreaterEqual, p.Exact(ir.Sub, row.end, row.first), shortest),
		func() { p.vectorLoop(counters, row) },
		func() { p.scalarLoop(counters, row).AsWritten = true })
}

// lanesThenRest runs a row in vectors, and leaves to a scalar loop what they cannot or should not do.
func (p *partitioner) lanesThenRest(counters []ir.Value, row span) {
	inLanes := p.Yielding(func() ir.Value {
		rest := p.vectorLoop(counters, span{row.first, p.Select(p.isFew, row.first, row.end)})
		if p.plan.LeavesRest() {
			return rest
		}
		return row.end
	})
	rest := p.Ternary(p.mayUseLanes, inLanes, &ir.Region{Result: row.first})
	if !p.plan.LeavesRest() && ir.IsInt(p.mayUseLanes, 1) {
		return
	}
	scalar := p.scalarLoop(counters, span{rest, row.end})
	for _, loop := range ir.All[*ir.For](flow.Alone(scalar)) {
		loop.AsWritten = true
	}
	if !scalar.Body.Contains(mayLoop) {
		hideCounter(scalar)
	}
}

// hideCounter keeps LLVM from reducing the strength of a loop's addresses, which can take a quarter of its time for a
// file. A loop of a few iterations is faster without.
func hideCounter(loop *ir.For) {
	counter := loop.Body.Ops[slices.IndexFunc(loop.Body.Ops, isStore)].(*ir.Store).Address
	for _, load := range ir.All[*ir.Load](loop.Body) {
		load.Volatile = load.Volatile || load.Address == counter
	}
}

func isStore(o ir.Op) bool { return ir.Is[*ir.Store](o) }
