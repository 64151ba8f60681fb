package cpu

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/analysis/stride"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// mostTallies bounds the arrays of one loop that threads have their own sums for.
const mostTallies = 8

// TallyAtomics lets each thread collect its atomic additions to an array in a tally: a copy of its own, of as much of
// the array as it touches. The runtime adds the copies to the array after the launch. Atomics have no order, so only
// the iteration that made an addition could miss it. Where that may touch the array again, it first settles its sum.
//
//	accgo.gangs {                           %tally = tally_begin(...)
//	  acc.loop gang {                       accgo.gangs { %own = tally_of_thread(%tally)
//	    atomic rho[k] += x           =>       acc.loop gang {
//	    ... q[i] ...                            atomic rho[k] += x, by %own
//	  }                                         if (&q[i] is in %own) tally_settle(%own, &q[i]); ... q[i] ... } }
//	}                                       tally_end(%tally)
func TallyAtomics(c *pass.Context, function *ir.Function) {
	if function.Devices&device.Cores == 0 || c.Sanitize || c.Vectors.Bytes == 0 {
		return
	}
	ir.Expand(function.Body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
		loop := loops.LoneGangLoop(gangs)
		if loop == nil || !ir.Has[*ir.AtomicUpdate](loop.Body) || !suitsTallies(gangs, loop) {
			b.Append(gangs)
			return nil
		}
		t := &tallier{Context: c, gangs: gangs, loop: loop, aliases: alias.New(function.Body, c.SafePointers)}
		t.build(b)
		return nil
	})
}

// suitsTallies reports whether a loop is the last thing that its gangs do, and its iterations cannot wait for each
// other or lend each other memory.
func suitsTallies(gangs *ir.Gangs, loop *ir.Loop) bool {
	isLast := gangs.Body.Ops[len(gangs.Body.Ops)-1] == loop
	if gangs.IsSingle() || !gangs.HasFreeCount() || !loop.MayUseLanes() || !isLast {
		return false
	}
	uses := flow.UsesIn(gangs.Body)
	return !slices.ContainsFunc(flow.WithRoutines(gangs.Body), func(body *ir.Region) bool {
		return body.Contains(func(o ir.Op) bool {
			switch o := o.(type) {
			case *ir.AtomicUpdate:
				return o.Ordering != ir.Relaxed || len(uses[o]) > 0 || body != gangs.Body
			case *ir.Load:
				return !ir.IsPure(o)
			case *ir.Store:
				publishesPointer := o.Value.Type().Kind == ir.PointerKind && !flow.IsLocal(flow.Root(o.Address))
				return o.Volatile || o.Ordering != ir.NotAtomic || publishesPointer
			}
			return ir.IsStrict(o) || ir.Is[*ir.Critical](o) || ir.Is[*ir.Label](o)
		})
	})
}

type tallier struct {
	*pass.Context
	gangs   *ir.Gangs
	loop    *ir.Loop
	aliases *alias.Analysis
}

// tally is the additions to one array.
type tally struct {
	updates []*ir.AtomicUpdate
	// settled is the loads and stores that may touch what an addition has.
	settled []ir.Op
}

func (t *tallier) build(b *ir.Builder) {
	hoister := pass.LaunchHoister(t.gangs)
	var handles []ir.Value
	for _, each := range t.find() {
		kind, _ := tallyKind(each.updates[0].Type())
		handle := t.CallRuntime(b, rt.TallyBegin, ir.Index(kind), t.countUpdates(b, hoister, each.updates))
		handles = append(handles, handle)
		start := ir.NewBuilder(t.loop.Pos())
		own := start.Convert(t.CallRuntime(start, rt.TallyOfThread, handle), ir.PointerTo(ir.Long))
		t.gangs.Body.Prepend(start.Region.Ops...)
		for _, update := range each.updates {
			update.Tally = own
			const remark = "where it pays, each thread adds to a copy of its own, which is merged before it is read"
			t.Remark(update.Pos(), source.LoopTopic, remark)
		}
		t.settleBefore(each.settled, own)
	}
	b.Append(t.gangs)
	for _, handle := range handles {
		t.CallRuntime(b, rt.TallyEnd, handle)
	}
}

func tallyKind(t *ir.Type) (kind int64, ok bool) {
	switch {
	case t.Kind == ir.IntKind && t.Size() == 4:
		return abi.TallyInt32, true
	case t.Kind == ir.IntKind && t.Size() == 8:
		return abi.TallyInt64, true
	case t.Kind == ir.FloatKind && t.Format == ir.Binary32:
		return abi.TallyFloat, true
	}
	return abi.TallyDouble, t.Kind == ir.FloatKind && t.Format == ir.Binary64
}

// find groups the additions by their array, and keeps the groups whose other accesses are all in sight.
func (t *tallier) find() (found []*tally) {
	var all []*tally
	uses := flow.UsesIn(t.loop.Body)
	for _, update := range ir.All[*ir.AtomicUpdate](t.loop.Body) {
		_, hasKind := tallyKind(update.Type())
		if !hasKind || !flow.IsFromOutside(update.Address) || !asAddition(update, uses) {
			// It might not commute with the others.
			return nil
		}
		i := slices.IndexFunc(all, func(other *tally) bool { return areOfOneArray(other.updates[0], update) })
		if i < 0 {
			i, all = len(all), append(all, &tally{})
		}
		all[i].updates = append(all[i].updates, update)
	}
	for _, each := range all {
		if len(found) < mostTallies && !t.isSumOfOneIteration(each) && t.findSettled(each) {
			found = append(found, each)
		}
	}
	return found
}

// isSumOfOneIteration reports whether each iteration adds repeatedly to an element of its own. Such a sum has an order,
// which a tally would change.
func (t *tallier) isSumOfOneIteration(each *tally) bool {
	update, counters := each.updates[0], t.loop.Body.Params
	isRepeated := slices.ContainsFunc(flow.PathTo(t.loop.Body, update), func(step flow.Step) bool {
		return loops.IsLoop(step.Region.Ops[step.Index])
	})
	if !isRepeated || len(each.updates) > 1 || len(counters) > 1 {
		return false
	}
	given := map[ir.Value]stride.Stride{counters[0]: stride.By(counters[0].Type(), 1)}
	for _, inner := range ir.All[*ir.Loop](t.loop.Body) {
		for _, counter := range inner.Body.Params {
			given[counter] = stride.Stride{Kind: stride.Irregular}
		}
	}
	for _, load := range ir.All[*ir.Load](t.loop.Body) {
		if flow.IsLocal(flow.Root(load.Address)) {
			given[load] = stride.Stride{Kind: stride.Irregular}
		}
	}
	step := stride.New(func(v ir.Value) (stride.Stride, bool) {
		s, isGiven := given[v]
		return s, isGiven
	}).Of(update.Address)
	return step.Kind == stride.Constant && !step.IsZero()
}

func areOfOneArray(x, y *ir.AtomicUpdate) bool {
	var samePath func(x, y ir.Value) bool
	samePath = func(x, y ir.Value) bool {
		first, isLoaded := flow.Root(x).(*ir.Load)
		second, isAlsoLoaded := flow.Root(y).(*ir.Load)
		if flow.Root(x) == flow.Root(y) || !isLoaded || !isAlsoLoaded {
			return flow.Root(x) == flow.Root(y)
		}
		_, here := alias.Locate(first.Address)
		_, there := alias.Locate(second.Address)
		return here == there && samePath(first.Address, second.Address)
	}
	return ir.Same(x.Type(), y.Type()) && samePath(x.Address, y.Address)
}

// asAddition reports whether an update adds or subtracts a value that does not depend on the old one. It takes a fused
// multiply-add apart for that.
func asAddition(update *ir.AtomicUpdate, uses flow.Uses) bool {
	body, old := update.Body, update.Body.Params[0]
	if len(uses[old]) != 1 || ir.Value(uses[old][0]) != body.Result {
		return false
	}
	if fused, ok := body.Result.(*ir.Intrinsic); ok && fused.Name == "fmuladd" && fused.Args[2] == ir.Value(old) {
		body.Remove(fused)
		b := &ir.Builder{Region: body, At: fused.Pos()}
		body.Result = b.Binary(ir.Add, old, b.Binary(ir.Mul, fused.Args[0], fused.Args[1]))
	}
	operator, _ := flow.OtherOperand(body.Result, old)
	return operator == ir.Add || operator == ir.Sub
}

// findSettled lists the accesses that must wait for a tally's sums, and reports whether each is a plain load or store.
// A load that comes before all additions in its iteration can only find those of other iterations, which is a race.
func (t *tallier) findSettled(each *tally) (arePlain bool) {
	mayTouch := func(r alias.Reference) bool {
		return slices.ContainsFunc(each.updates, func(update *ir.AtomicUpdate) bool {
			relation := t.aliases.Relate(alias.Of(update)[1], r)
			return relation > alias.OtherType || relation == alias.OtherType && r.Writes
		})
	}
	isUpdate := func(o ir.Op) bool {
		update, ok := o.(*ir.AtomicUpdate)
		return ok && slices.Contains(each.updates, update)
	}
	arePlain = true
	followsUpdate := false
	t.loop.Body.Walk(func(o ir.Op) bool {
		followsUpdate = followsUpdate || isUpdate(o) || loops.IsLoop(o) && flow.Alone(o).Contains(isUpdate)
		if o.Regions() != nil {
			return true
		}
		matters := func(r alias.Reference) bool { return (followsUpdate || r.Writes) && mayTouch(r) }
		if slices.ContainsFunc(t.aliases.Effects(flow.Alone(o)), matters) {
			each.settled = append(each.settled, o)
			arePlain = arePlain && alignedAddress(o) != nil
		}
		return true
	})
	return arePlain
}

// alignedAddress returns the address of a load or a store that cannot straddle the edge of a tally, or nil.
func alignedAddress(o ir.Op) ir.Value {
	var address ir.Value
	var access ir.Access
	switch o := o.(type) {
	case *ir.Load:
		address, access = o.Address, o.Access
	case *ir.Store:
		address, access = o.Address, o.Access
	default:
		return nil
	}
	if t := address.Type().Elem; access.Align != 0 && access.Align < t.Size() || t.Align() < t.Size() {
		return nil
	}
	return address
}

// countUpdates builds an estimate of how many additions the loop makes.
func (t *tallier) countUpdates(b *ir.Builder, hoister *flow.Hoister, updates []*ir.AtomicUpdate) ir.Value {
	e := &estimator{Builder: b, hoister: hoister}
	total := ir.Index(0)
	for _, update := range updates {
		count := ir.Index(1)
		for _, step := range flow.PathTo(t.gangs.Body, update) {
			switch o := step.Region.Ops[step.Index].(type) {
			case *ir.Loop:
				for _, dimension := range o.Dimensions {
					count = e.times(count, e.early(dimension.Count))
				}
			case *ir.For:
				count = e.times(count, e.trips(o))
			}
		}
		total = b.Binary(ir.Add, total, count)
	}
	return total
}

// isInTally builds the test that a thread's tally has a sum for an address.
func isInTally(b *ir.Builder, own, address ir.Value) ir.Value {
	offset := b.Binary(ir.Sub, b.Convert(address, ir.Long), b.Load(b.Stride(own, ir.Index(abi.TallyStart))))
	bytes := b.Load(b.Stride(own, ir.Index(abi.TallyBytes)))
	return b.Compare(ir.Less, b.Convert(offset, ir.Size), b.Convert(bytes, ir.Size))
}

func (t *tallier) settleBefore(accesses []ir.Op, own ir.Value) {
	t.loop.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if slices.Contains(accesses, o) {
			address := alignedAddress(o)
			b.If(isInTally(b, own, address), func() {
				t.CallRuntime(b, rt.TallySettle, own, address, ir.Index(address.Type().Elem.Size()))
			}, nil)
		}
		b.Append(o)
		return nil
	})
}

// ExpandTallies builds the additions that TallyAtomics has marked, once the vectoriser has given each lane its own.
//
//	atomic *p += x, by %own    =>    if (p is in %own) *(p + distance) += x
//	                                 else { tally_extend(%own, p); atomic *p += x }
func ExpandTallies(c *pass.Context, function *ir.Function) {
	ir.Expand(function.Body, func(b *ir.Builder, update *ir.AtomicUpdate) ir.Value {
		own := update.Tally
		if own == nil {
			b.Append(update)
			return nil
		}
		update.Tally = nil
		b.If(isInTally(b, own, update.Address), func() {
			distance := b.Load(b.Stride(own, ir.Index(abi.TallyDistance)))
			bytes := b.Binary(ir.Add, b.Convert(update.Address, ir.Long), distance)
			sum := b.Convert(bytes, ir.PointerTo(update.Type()))
			added := b.Yielding(func() ir.Value { return b.Inline(update.Body, b.Load(sum)) })
			if binary, ok := added.Result.(*ir.Binary); ok {
				// A thread's part of a sum may overflow where the whole does not.
				binary.NoWrap = false
			}
			b.Append(added.Ops...)
			b.Store(added.Result, sum)
		}, func() {
			c.CallRuntime(b, rt.TallyExtend, own, update.Address)
			b.Append(update)
		})
		return nil
	})
}
