package cpu

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
)

// Iterations that each take a vectorised sum, over some of the same data, run in groups that load it once.
//
//	acc.loop count(%n) {                        acc.loop count(%n / 4, rounded up) {
//	  acc.loop { s += a[i][k] * x[k] }     =>     if (the group has four)
//	}                                               acc.loop { s0 += a[i][k] * x[k]; ... s3 += a[i + 3][k] * x[k] }
//	                                              else for each in the group
//	                                                acc.loop { s += a[i][k] * x[k] }
//	                                            }

// jamAround jams each loop of a function that gains from it, while the budget lasts.
func (ch *chooser) jamAround(function *ir.Function) {
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		if sum := onlySum(loop); sum != nil && mayRegroup(loop) {
			path := flow.PathTo(function.Body, loop)
			path[len(path)-1].Region.InsertBefore(loop, func(b *ir.Builder) { ch.jam(b, loop, sum) })
		}
	}
}

// onlySum returns the vectorised sum that is the one loop in a loop's body, or nil.
func onlySum(loop *ir.Loop) *ir.Loop {
	inner := ir.All[*ir.Loop](loop.Body)
	if len(inner) != 1 || ir.Has[*ir.For](loop.Body) {
		return nil
	}
	if plan := planOf(inner[0]); !isVectorized(plan) || !plan.IsPlainSum() {
		return nil
	}
	return inner[0]
}

// mayRegroup relies on the vectoriser, which has a plan only for iterations that can run in step.
func mayRegroup(loop *ir.Loop) bool {
	plan := planOf(loop)
	if plan == nil || plan.Reduces() || !mayRearrange(loop) || hasTileClause(loop) || loop.Chunk != nil {
		return false
	}
	count, isKnown := ir.AsInt(loop.Dimensions[plan.Dimension].Count)
	return !isKnown || count >= simd.JammedRows
}

// jam rewrites a loop in place, if it can. b builds before it.
func (ch *chooser) jam(b *ir.Builder, loop, sum *ir.Loop) {
	dimension := planOf(loop).Dimension
	counter := loop.Body.Params[dimension]
	copies := map[ir.Value]ir.Value{}
	jammed := (&ir.Region{Ops: loop.Body.Ops}).Clone(copies)
	isOwn := ch.ownVariables(loop, copies)
	j := simd.NewJam(jammed, counter, isOwn)
	if j == nil || !sharesLoads(j, copies[sum].(*ir.Loop)) || jammed.Contains(storesLocally(isOwn)) {
		return
	}
	isPaid := ch.budget.code.spend(simd.JammedRows * planOf(sum).Size(ch.Module))
	if !isPaid {
		return
	}
	d := loop.Dimensions[dimension]
	each := groupSize(b, loop)
	loop.Dimensions[dimension] = ir.Dimension{First: ir.Index(0), Step: ir.Index(1), Count: b.DivideUp(d.Count, each)}
	single := &ir.Region{Ops: loop.Body.Ops}
	loop.Body.Ops, loop.Lanes = nil, nil
	loop.Body.Params[dimension] = ir.NewRegion(ir.Long).Params[0]
	b.Into(loop.Body, func() {
		first := b.Exact(ir.Mul, loop.Body.Params[dimension], each)
		end := b.Smaller(b.Exact(ir.Add, first, each), d.Count)
		b.If(b.Compare(ir.Equal, b.Exact(ir.Sub, end, first), ir.Index(simd.JammedRows)), func() {
			rows := rowsFrom(b, j, counter, d, first)
			j.Apply(rows[1:])
			jammed.Replace(rows[0])
			b.Append(jammed.Ops...)
			ch.adoptJammedSum(sum, copies, rows[1:])
		}, func() {
			b.Iterate(d, first, end, func(own ir.Value) {
				single.Replace(map[ir.Value]ir.Value{counter: own})
				b.Append(single.Ops...)
			})
		})
	})
	if hasRemarks(ch.owners[loop]) && !loop.IsQuiet {
		ch.remarkForCPU(loop.At, fmt.Sprint(simd.JammedRows, " iterations at a time share the loop inside, and its loads"))
	}
	// The plans name values that have been replaced.
	ch.replan(ch.owners[loop], loop.Body)
}

// ownVariables returns a test for the scalars that belong to one iteration, in a copy of a loop's body.
func (ch *chooser) ownVariables(loop *ir.Loop, copies map[ir.Value]ir.Value) func(ir.Value) bool {
	isOwn, scope := map[ir.Value]bool{}, ch.scopeOf(loop)
	for _, local := range ir.All[*ir.Alloca](loop.Body) {
		isOwn[copies[local]] = scope.IsVariable(local)
	}
	for _, private := range loop.Copies {
		isOwn[private.Storage] = scope.IsVariable(private.Storage)
	}
	return func(v ir.Value) bool { return isOwn[v] }
}

func storesLocally(isOwn func(ir.Value) bool) func(ir.Op) bool {
	return func(o ir.Op) bool {
		store, isStore := o.(*ir.Store)
		return isStore && !isOwn(store.Address) && !isShared(store.Address)
	}
}

// sharesLoads reports whether a sum goes through an array that is the same for all iterations, and one that is not.
func sharesLoads(j *simd.Jam, sum *ir.Loop) bool {
	moves := flow.Spread(sum.Body, ir.Values(sum.Body.Params))
	loads := slices.DeleteFunc(ir.All[*ir.Load](sum.Body), func(load *ir.Load) bool { return !moves.Has(load.Address) })
	differs := func(load *ir.Load) bool { return j.Differs(load) }
	return slices.ContainsFunc(loads, differs) && len(slices.DeleteFunc(loads, differs)) > 0
}

// groupSize builds the number of iterations in a group. A few iterations are better spread over the cores.
func groupSize(b *ir.Builder, loop *ir.Loop) ir.Value {
	if loop.Level&ir.Gang == 0 {
		return ir.Index(simd.JammedRows)
	}
	total := ir.Index(1)
	for _, dimension := range loop.Dimensions {
		total = b.Binary(ir.Mul, total, dimension.Count)
	}
	hasPlenty := b.Compare(ir.GreaterEqual, total, ir.Index(simd.JammedRows*unknownGangs))
	return b.Select(hasPlenty, ir.Index(simd.JammedRows), ir.Index(1))
}

// rowsFrom builds the counter of each iteration of a group, and the variables of all but the first.
func rowsFrom(b *ir.Builder, j *simd.Jam, counter ir.Value, d ir.Dimension, first ir.Value) []map[ir.Value]ir.Value {
	var rows []map[ir.Value]ir.Value
	for row := range int64(simd.JammedRows) {
		own := map[ir.Value]ir.Value{counter: b.CounterAt(d, b.Exact(ir.Add, first, ir.Index(row)))}
		for _, variable := range j.Variables {
			if row > 0 {
				own[variable] = b.Temporary(variable.Type().Elem)
			}
		}
		rows = append(rows, own)
	}
	return rows
}

// adoptJammedSum gives the copy of a sum the private copies of each iteration.
func (ch *chooser) adoptJammedSum(original *ir.Loop, copies map[ir.Value]ir.Value, rows []map[ir.Value]ir.Value) {
	sum := copies[original].(*ir.Loop)
	sum.Copies = nil
	for _, private := range original.Copies {
		private.Storage = copies[private.Storage]
		sum.Copies = append(sum.Copies, private)
		for _, own := range rows {
			if storage := own[private.Storage]; storage != nil {
				sum.Copies = append(sum.Copies, ir.PrivateCopy{Private: private.Private, Storage: storage})
			}
		}
	}
}

// replan judges again the loops in a region that has changed.
func (ch *chooser) replan(function *ir.Function, region *ir.Region) {
	delete(ch.scopes, function)
	for _, loop := range ir.All[*ir.Loop](region) {
		ch.owners[loop], loop.Lanes = function, nil
		if plan := ch.judge(loop, vectorsOf(ch.Context, function)).plan; plan != nil {
			loop.Lanes = plan
		}
	}
}
