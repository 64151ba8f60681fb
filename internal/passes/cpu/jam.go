package cpu

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/analysis/alias"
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
//
// A loop between the two may have other bounds in each iteration, as in a triangle. The group then runs the part of it
// that all have, and each runs the rest by itself.

// jammedRows is the size of a group.
const jammedRows = 4

// jamAround jams the outermost loops of a function that gain from it, while the budget lasts.
func (ch *chooser) jamAround(function *ir.Function) {
	var inJammed map[ir.Value]bool
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		if inJammed[loop] {
			continue
		}
		j := ch.findJam(loop)
		if j == nil {
			continue
		}
		isPaid := ch.budget.code.spend(jammedRows * planOf(j.sum).Size(ch.Module))
		if !isPaid {
			continue
		}
		path := flow.PathTo(function.Body, loop)
		path[len(path)-1].Region.InsertBefore(loop, j.build)
		ch.replan(function, loop)
		inJammed = loop.Body.Defined()
		if hasRemarks(function) && !loop.IsQuiet {
			ch.remarkForCPU(loop.At, fmt.Sprint(jammedRows, " iterations at a time share the loop inside"))
		}
	}
}

// jammer rewrites one nest. middle may be nil.
type jammer struct {
	*simd.Jam
	loop, middle, sum *ir.Loop
	dimension         int
	// body is the copy of the loop's body that runs a group, and copies has the copy of each op.
	body   *ir.Region
	copies map[ir.Value]ir.Value
}

// findJam returns how to jam a loop, or nil. The outermost dimension is best, since all the others repeat its loads.
func (ch *chooser) findJam(loop *ir.Loop) *jammer {
	middle, sum := loopsAroundSum(loop)
	if sum == nil || !mayRegroup(loop) || middle != nil && ch.changesPrefix(loop, middle) {
		return nil
	}
	for dimension, d := range loop.Dimensions {
		if count, isKnown := ir.AsInt(d.Count); isKnown && count < jammedRows {
			continue
		}
		j := &jammer{loop: loop, middle: middle, sum: sum, dimension: dimension, copies: map[ir.Value]ir.Value{}}
		j.body = (&ir.Region{Ops: loop.Body.Ops}).Clone(j.copies)
		if middle != nil {
			j.copyOf(middle).Dimensions[0] = ir.Dimension{Step: ir.Index(1)}
		}
		isOwn := ch.ownVariables(loop, j.copies)
		j.Jam = simd.NewJam(j.body, loop.Body.Params[dimension], isOwn)
		if j.Jam != nil && j.sharesLoads() && !j.body.Contains(storesLocally(isOwn)) {
			return j
		}
	}
	return nil
}

func (j *jammer) copyOf(loop *ir.Loop) *ir.Loop { return j.copies[loop].(*ir.Loop) }

// loopsAroundSum returns the vectorised sum in a loop's body, and any loop between the two. Both are nil if the body
// has other loops.
func loopsAroundSum(loop *ir.Loop) (middle, sum *ir.Loop) {
	switch inner := ir.All[*ir.Loop](loop.Body); {
	case ir.Has[*ir.For](loop.Body):
	case len(inner) == 1:
		sum = inner[0]
	case len(inner) == 2 && maySplit(loop.Body, inner[0]):
		middle, sum = inner[0], inner[1]
	}
	if plan := planOf(sum); !isVectorized(plan) || !plan.IsPlainSum() {
		return nil, nil
	}
	return middle, sum
}

// maySplit reports whether a body may run twice, each time with a part of the iterations of the loop that ends it.
func maySplit(body *ir.Region, last *ir.Loop) bool {
	if body.Ops[len(body.Ops)-1] != ir.Op(last) || len(last.Dimensions) != 1 || !mayRegroup(last) {
		return false
	}
	own := body.Defined()
	hasEffect := func(o ir.Op) bool {
		store, isStore := o.(*ir.Store)
		return isStore && !(own[store.Address] && ir.Is[*ir.Alloca](store.Address)) || !isStore && o.Regions() != nil
	}
	countsUp := last.Body.Params[0].Type().Signed && ir.IsInt(last.Dimensions[0].Step, 1)
	return countsUp && last.Level&ir.Gang == 0 && !slices.ContainsFunc(body.Ops[:len(body.Ops)-1], hasEffect)
}

// changesPrefix reports whether the loop that ends another's body may write what the ops before it read.
func (ch *chooser) changesPrefix(loop, last *ir.Loop) bool {
	aliases := ch.AliasesIn(ch.owners[loop].Body)
	reads := aliases.Effects(&ir.Region{Ops: loop.Body.Ops[:len(loop.Body.Ops)-1]})
	return slices.ContainsFunc(aliases.Effects(last.Body), func(write alias.Reference) bool {
		return write.Writes && slices.ContainsFunc(reads, func(read alias.Reference) bool {
			return !read.Writes && aliases.Relate(read, write) > alias.OtherType
		})
	})
}

// mayRegroup relies on the vectoriser, which has a plan only for iterations that can run in step.
func mayRegroup(loop *ir.Loop) bool {
	plan := planOf(loop)
	return plan != nil && !plan.Reduces() && mayRearrange(loop) && !hasTileClause(loop) && loop.Chunk == nil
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
		return isStore && !isOwn(store.Address) && !flow.IsFromOutside(store.Address)
	}
}

// sharesLoads reports whether the sum goes through an array that is the same for all iterations, and one that is not.
func (j *jammer) sharesLoads() bool {
	body := j.copyOf(j.sum).Body
	moves := flow.Spread(body, ir.Values(body.Params))
	loads := slices.DeleteFunc(ir.All[*ir.Load](body), func(load *ir.Load) bool { return !moves.Has(load.Address) })
	differs := func(load *ir.Load) bool { return j.Differs(load) }
	return slices.ContainsFunc(loads, differs) && len(slices.DeleteFunc(loads, differs)) > 0
}

// build rewrites the loop in place. b builds before it.
func (j *jammer) build(b *ir.Builder) {
	loop := j.loop
	d, counter, each := loop.Dimensions[j.dimension], loop.Body.Params[j.dimension], groupSize(b, loop)
	loop.Dimensions[j.dimension] = ir.Dimension{First: ir.Index(0), Step: ir.Index(1), Count: b.DivideUp(d.Count, each)}
	single, group := &ir.Region{Ops: loop.Body.Ops}, ir.NewRegion(ir.Long).Params[0]
	loop.Body.Ops, loop.Body.Params[j.dimension] = nil, group
	b.Into(loop.Body, func() {
		first := b.Exact(ir.Mul, group, each)
		end := b.Smaller(b.Exact(ir.Add, first, each), d.Count)
		isFull := b.Compare(ir.Equal, b.Exact(ir.Sub, end, first), ir.Index(jammedRows))
		inStep := func() []map[ir.Value]ir.Value { return j.inStep(b, counter, d, first) }
		inTurn := func() {
			b.Iterate(d, first, end, func(own ir.Value) {
				single.Replace(map[ir.Value]ir.Value{counter: own})
				b.Append(single.Ops...)
			})
		}
		if j.middle == nil {
			b.If(isFull, func() { inStep() }, inTurn)
			return
		}
		low, length := b.Slot(ir.Index(0)), b.Slot(ir.Index(0))
		b.If(isFull, func() { j.runCommonPart(b, inStep(), low, length) }, nil)
		j.skipCommonPart(single, b.Load(low), b.Load(length))
		inTurn()
	})
}

// groupSize builds the number of iterations in a group. A few iterations are better spread over the cores.
func groupSize(b *ir.Builder, loop *ir.Loop) ir.Value {
	if loop.Level&ir.Gang == 0 {
		return ir.Index(jammedRows)
	}
	hasPlenty := b.Compare(ir.GreaterEqual, timesCounts(b, 1, loop), ir.Index(jammedRows*unknownGangs))
	return b.Select(hasPlenty, ir.Index(jammedRows), ir.Index(1))
}

// inStep builds the body for a whole group. It returns what each iteration has in place of the first one's values.
func (j *jammer) inStep(b *ir.Builder, counter ir.Value, d ir.Dimension, first ir.Value) []map[ir.Value]ir.Value {
	var rows []map[ir.Value]ir.Value
	for row := range int64(jammedRows) {
		own := map[ir.Value]ir.Value{counter: b.CounterAt(d, b.Exact(ir.Add, first, ir.Index(row)))}
		for _, variable := range j.Variables {
			if row > 0 {
				own[variable] = b.Temporary(variable.Type().Elem)
			}
		}
		rows = append(rows, own)
	}
	j.Apply(rows[1:])
	j.body.Replace(rows[0])
	b.Append(j.body.Ops...)

	sum := j.copyOf(j.sum)
	sum.Copies = nil
	for _, private := range j.sum.Copies {
		private.Storage = j.copies[private.Storage]
		sum.Copies = append(sum.Copies, private)
		for _, own := range rows {
			if storage := own[private.Storage]; storage != nil {
				sum.Copies = append(sum.Copies, ir.PrivateCopy{Private: private.Private, Storage: storage})
			}
		}
	}
	return rows
}

// runCommonPart bounds the group's middle loop, which b has just built, and stores its first counter and its count.
func (j *jammer) runCommonPart(b *ir.Builder, rows []map[ir.Value]ir.Value, lowSlot, lengthSlot ir.Value) {
	middle, d := j.copyOf(j.middle), j.middle.Dimensions[0]
	b.Region.InsertBefore(middle, func(b *ir.Builder) {
		var lows, highs []ir.Value
		for _, own := range rows {
			inRow := func(v ir.Value) ir.Value {
				v = cmp.Or(j.copies[v], v)
				return b.Convert(cmp.Or(own[v], v), ir.Long)
			}
			lows = append(lows, inRow(d.First))
			highs = append(highs, b.Binary(ir.Add, inRow(d.First), inRow(d.Count)))
		}
		low, high := lows[0], highs[0]
		for i := 1; i < len(rows); i++ {
			low, high = b.Larger(low, lows[i]), b.Smaller(high, highs[i])
		}
		length := b.Select(b.Compare(ir.Less, low, high), b.Binary(ir.Sub, high, low), ir.Index(0))
		b.Store(low, lowSlot)
		b.Store(length, lengthSlot)
		middle.Dimensions[0] = ir.Dimension{First: b.Convert(low, d.First.Type()), Step: d.Step, Count: length}
	})
}

// skipCommonPart takes some consecutive iterations out of the middle loop of a single iteration's body.
func (j *jammer) skipCommonPart(single *ir.Region, low, length ir.Value) {
	d, body := &j.middle.Dimensions[0], j.middle.Body
	single.InsertBefore(j.middle, func(b *ir.Builder) { d.Count = b.Exact(ir.Sub, d.Count, length) })
	b, counter := ir.NewBuilder(j.middle.Pos()), body.Params[0]
	before := b.Convert(counter, ir.Long)
	skipped := b.Select(b.Compare(ir.Less, before, low), ir.Index(0), length)
	body.Replace(map[ir.Value]ir.Value{counter: b.Convert(b.Exact(ir.Add, before, skipped), counter.Type())})
	body.Prepend(b.Region.Ops...)
}

// replan judges the sums in a jammed loop again, since their plans name values that have been replaced.
func (ch *chooser) replan(function *ir.Function, jammed *ir.Loop) {
	delete(ch.scopes, function)
	for _, loop := range ir.All[*ir.Loop](flow.Alone(jammed)) {
		ch.owners[loop], loop.Lanes = function, nil
		if ir.Has[*ir.Loop](loop.Body) {
			continue
		}
		if plan := ch.judge(loop, vectorsOf(ch.Context, function)).plan; plan != nil {
			loop.Lanes = plan
		}
	}
}
