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
		reads, replaces := flow.FirstUse(loop.Body.Ops, scalar)
		if reads {
			if match := flow.MatchReduction(loop.Body, uses, scalar); match != nil {
				shareable = append(shareable, p.asReduction(scalar, match))
			} else {
				carried = append(carried, carriedScalar{scalar, true})
			}
			continue
		}
		use := scalarUse{scalar: scalar, needsLast: p.hasLabels || flow.IsLiveAfter(p.body, loop, scalar), mayKeep: !replaces}
		if use.needsLast && !replaces && !isSetEveryTime(loop, scalar, uses) {
			if use.flag = onlyConstant(scalar, uses); use.flag == nil {
				carried = append(carried, carriedScalar{scalar, false})
				continue
			}
		}
		shareable = append(shareable, use)
	}
	return shareable, carried
}

func (p *parallelizer) asReduction(scalar ir.Value, match *flow.Reduction) scalarUse {
	if outer, ok := scalar.(*ir.Private); ok && ir.IsReduction(outer) && flow.AsInClause(outer.Recipe.Operator) == match.Operator {
		return scalarUse{scalar: scalar, reduction: outer.Recipe.Operator}
	}
	return scalarUse{scalar: scalar, reduction: match.SerialOperator(), order: orderOf(p.Context, match)}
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
	path := flow.PathTo(p.body, loop)
	region := path[len(path)-1].Region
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
	p.scalars[isSet], p.scalars[addReduction(p.Context, p.body, loop, isSet, ir.Or)] = true, true
	region.InsertAfter(loop, func(b *ir.Builder) {
		b.If(b.Convert(b.Load(isSet), ir.Bool), func() { b.Store(use.flag, use.scalar) }, nil)
	})
}

// writeThrough lets each iteration work on its own copy of a scalar, and pass on whatever it stores there.
func (p *parallelizer) writeThrough(loop *ir.Loop, scalar ir.Value) {
	local := p.scalars.Localize(loop, scalar, func(*ir.Builder, ir.Value) {})
	loop.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		b.Append(o)
		if _, isPrivate := o.(*ir.Private); !isPrivate && writesTo(o, local) || slices.ContainsFunc(flow.PrivatesOf(o), func(private *ir.Private) bool { return private.Var == local }) {
			b.Copy(scalar, local)
		}
		return nil
	})
}

// isSetEveryTime reports whether a scalar that any iteration sets is set by all.
func isSetEveryTime(loop *ir.Loop, scalar ir.Value, uses flow.Uses) bool {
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

// shareOut gives a loop a reduction of a scalar, or each iteration its own copy.
func (p *parallelizer) shareOut(loop *ir.Loop, use scalarUse) *ir.Private {
	if use.needsAny {
		p.writeThrough(loop, use.scalar)
		return nil
	}
	if use.flag != nil {
		p.reduceFlag(loop, use)
		return nil
	}
	if use.reduction != "" {
		private := addReduction(p.Context, p.body, loop, use.scalar, use.reduction)
		p.scalars[private] = true
		return private
	}
	local := p.scalars.Localize(loop, use.scalar, func(b *ir.Builder, local ir.Value) {
		if use.needsLast && use.mayKeep {
			b.If(isLastIteration(b, loop), func() { b.Copy(local, use.scalar) }, nil)
		}
	})
	if b := (&ir.Builder{Region: loop.Body, At: loop.Pos()}); use.needsLast {
		b.If(isLastIteration(b, loop), func() { b.Copy(use.scalar, local) }, nil)
	}
	return nil
}

func isLastIteration(b *ir.Builder, loop *ir.Loop) ir.Value {
	isLast := ir.Truth(true)
	for i, d := range loop.Dimensions {
		isLast = b.Binary(ir.And, isLast, b.Compare(ir.Equal, loop.Body.Params[i], b.CounterAt(d, b.Binary(ir.Sub, d.Count, ir.Index(1)))))
	}
	return isLast
}
