package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// scalarUse is how a loop can share out a scalar that it writes.
type scalarUse struct {
	scalar ir.Value
	// reduction is empty for one that each iteration sets before it reads it.
	reduction ir.Operator
	// order is that of a reduction, less what a clause around the loop allows.
	order flow.Order
	// needsLast says that the last iteration's value is used later, and mayKeep that it may set none.
	needsLast, mayKeep bool
	// flag is the constant that is all that the loop ever stores in it, if some iterations do not.
	flag ir.Value
	// needsAny says that the value of any iteration that sets it will do.
	needsAny bool
}

// carriedScalar is a scalar that ties a loop's iterations together.
type carriedScalar struct {
	scalar ir.Value
	// isRead says that an iteration may read what an earlier one wrote. Otherwise it is read after the loop.
	isRead bool
}

// classifyScalars sorts the scalars that a loop's iterations write and have in common.
func (p *parallelizer) classifyScalars(loop *ir.Loop) (shareable []scalarUse, carried []carriedScalar) {
	_, written := p.scalars.Touched(loop.Body)
	inside, uses := loop.Body.Defined(), flow.UsesIn(loop.Body)
	for _, scalar := range written {
		if inside[scalar] || slices.Contains(loop.Privates, scalar) {
			continue
		}
		var use *scalarUse
		isReadFirst, isAlwaysSet := flow.FirstUse(loop.Body.Ops, scalar)
		if isReadFirst {
			use = p.asReduction(loop, scalar, uses)
		} else {
			use = p.asPrivate(loop, scalar, uses, isAlwaysSet)
		}
		if use != nil {
			shareable = append(shareable, *use)
		} else {
			carried = append(carried, carriedScalar{scalar, isReadFirst})
		}
	}
	return shareable, carried
}

// asReduction returns nil unless a loop only updates a scalar.
func (p *parallelizer) asReduction(loop *ir.Loop, scalar ir.Value, uses flow.Uses) *scalarUse {
	match := flow.MatchReduction(loop.Body, uses, scalar)
	if match == nil {
		return nil
	}
	if ir.IsReduction(scalar) {
		// A clause around the loop has given leave to reorder.
		outer := scalar.(*ir.Private).Recipe
		if outer.IsPlain && flow.AsInClause(outer.Operator) == match.Operator {
			return &scalarUse{scalar: scalar, reduction: outer.Operator}
		}
	}
	return &scalarUse{scalar: scalar, reduction: match.SerialOperator(), order: orderOf(p.Context, match)}
}

// asPrivate is for a scalar that no iteration reads before it sets it. It returns nil if the value after the loop
// is wanted, and depends on which iterations set it.
func (p *parallelizer) asPrivate(loop *ir.Loop, scalar ir.Value, uses flow.Uses, isAlwaysSet bool) *scalarUse {
	isLiveOut := p.hasLabels || flow.IsLiveAfter(p.body, loop, scalar)
	use := &scalarUse{scalar: scalar, needsLast: isLiveOut, mayKeep: !isAlwaysSet}
	if !use.needsLast || isAlwaysSet || isSetByAllOrNone(loop, scalar, uses) {
		return use
	}
	use.flag = onlyConstant(scalar, uses)
	if use.flag == nil {
		return nil
	}
	return use
}

// onlyConstant returns the integer that every use of a scalar stores in it, or nil.
func onlyConstant(scalar ir.Value, uses flow.Uses) (constant ir.Value) {
	for _, user := range uses[scalar] {
		store, isStore := user.(*ir.Store)
		if !isStore {
			return nil
		}
		n, isConstant := ir.AsInt(store.Value)
		if !isConstant || constant != nil && !ir.IsInt(constant, n) {
			return nil
		}
		constant = store.Value
	}
	return constant
}

// reduceFlag sets a flag after the loop, if a reduction finds that some iteration did.
func (p *parallelizer) reduceFlag(loop *ir.Loop, use scalarUse) {
	region := flow.RegionOf(p.body, loop)
	var isSet ir.Value
	region.InsertBefore(loop, func(b *ir.Builder) { isSet = b.Slot(ir.Number(ir.Int, 0)) })
	ir.Expand(loop.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		if store.Address == use.scalar {
			b.Store(b.Binary(ir.Or, b.Load(isSet), ir.Number(ir.Int, 1)), isSet)
		} else {
			b.Append(store)
		}
		return nil
	})
	reduction := addReduction(p.Context, p.body, loop, isSet, ir.Or)
	p.scalars[isSet], p.scalars[reduction] = true, true
	region.InsertAfter(loop, func(b *ir.Builder) {
		b.If(b.Convert(b.Load(isSet), ir.Bool), func() { b.Store(use.flag, use.scalar) }, nil)
	})
}

// writeThrough lets each iteration work on its own copy of a scalar, and pass on whatever it stores there.
func (p *parallelizer) writeThrough(loop *ir.Loop, scalar ir.Value) {
	local := p.scalars.Localize(loop, scalar, func(*ir.Builder, ir.Value) {})
	loop.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		b.Append(o)
		// A reduction writes its original when its loop ends.
		if !ir.Is[*ir.Private](o) && writesTo(o, local) || hasCopyOf(o, local) {
			storeAmongOthers(b, b.Load(local), scalar)
		}
		return nil
	})
}

// storeAmongOthers stores a value so that it cannot mix with one that another thread stores at the same time.
func storeAmongOthers(b *ir.Builder, value, address ir.Value) {
	if t := value.Type(); t.Kind == ir.ComplexKind || t.Size() > 8 || t.IsPacked() {
		ir.Do(b, &ir.Critical{Address: address, Body: b.Block(func() { b.Store(value, address) })})
		return
	}
	ir.Do(b, &ir.Store{Value: value, Address: address, Access: ir.Access{AnyWins: true}})
}

// isSetByAllOrNone reports whether a scalar that any iteration sets is set by all.
func isSetByAllOrNone(loop *ir.Loop, scalar ir.Value, uses flow.Uses) bool {
	hoister := flow.NewHoister(loop.Body)
	// Nothing is moved. This only asks what is the same in each iteration.
	hoister.AllWouldRun = true
	isFixed := func(step flow.Step) bool {
		switch o := step.Region.Ops[step.Index].(type) {
		case *ir.If:
			return hoister.Can(o.Condition)
		case *ir.Loop:
			return !slices.ContainsFunc(o.Dimensions, func(d ir.Dimension) bool { return !hoister.Can(d.Count) })
		case *ir.Store:
			return true
		}
		return false
	}
	return !slices.ContainsFunc(uses[scalar], func(user ir.Op) bool {
		_, isStore := user.(*ir.Store)
		return isStore && slices.ContainsFunc(flow.PathTo(loop.Body, user), func(step flow.Step) bool {
			return !isFixed(step) || slices.ContainsFunc(step.Region.Ops, flow.MayJump)
		})
	})
}

// shareOut keeps a loop's iterations from meeting in a scalar. It returns the reduction that it adds, if the user
// could have written that.
func (p *parallelizer) shareOut(loop *ir.Loop, use scalarUse) *ir.Private {
	switch {
	case use.needsAny:
		p.writeThrough(loop, use.scalar)
	case use.flag != nil:
		p.reduceFlag(loop, use)
	case use.reduction != "":
		reduction := addReduction(p.Context, p.body, loop, use.scalar, use.reduction)
		p.scalars[reduction] = true
		return reduction
	default:
		p.privatize(loop, use)
	}
	return nil
}

// privatize gives each iteration its own copy of a scalar. The last one passes its value on, if that is wanted and
// it has set one. Storing the old value back would not do: a loop around this one takes each store for the source's.
func (p *parallelizer) privatize(loop *ir.Loop, use scalarUse) {
	local := p.scalars.Localize(loop, use.scalar, func(*ir.Builder, ir.Value) {})
	if !use.needsLast {
		return
	}
	b := &ir.Builder{Region: loop.Body, At: loop.Pos()}
	passesOn := isLastIteration(b, loop)
	if use.mayKeep {
		passesOn = b.Binary(ir.And, passesOn, b.Load(p.trackStores(loop, local)))
	}
	b.If(passesOn, func() { b.Copy(use.scalar, local) }, nil)
}

// trackStores returns a new variable that tells whether the current iteration of a loop has stored to a scalar.
func (p *parallelizer) trackStores(loop *ir.Loop, scalar ir.Value) ir.Value {
	top := ir.NewBuilder(loop.Pos())
	isSet := top.Slot(ir.Truth(false))
	p.scalars[isSet] = true
	ir.Expand(loop.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		b.Append(store)
		if store.Address == scalar {
			b.Store(ir.Truth(true), isSet)
		}
		return nil
	})
	loop.Body.Prepend(top.Region.Ops...)
	return isSet
}

func isLastIteration(b *ir.Builder, loop *ir.Loop) ir.Value {
	isLast := ir.Truth(true)
	for i, d := range loop.Dimensions {
		last := b.CounterAt(d, b.Binary(ir.Sub, d.Count, ir.Index(1)))
		isLast = b.Binary(ir.And, isLast, b.Compare(ir.Equal, loop.Body.Params[i], last))
	}
	return isLast
}
