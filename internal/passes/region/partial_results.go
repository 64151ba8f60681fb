package region

import (
	"maps"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

// A program may mean each gang to have its own part of a result. It shows that by combining the parts with the
// operator that made them, and doing nothing else with them:
//
//	double part = 0;
//	#pragma acc loop reduction(+:part)
//	for (i...) part += a[i];
//	#pragma acc atomic
//	total += part;
//
// A total is the target of an atomic update, or a reduction of the construct.

// updatesTotals reports whether each gang, outside the loops that they share, updates some total.
func (g *gangValues) updatesTotals() (found bool) {
	g.region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.AtomicUpdate, *ir.Critical:
			found = true
		case *ir.Store:
			found = found || g.totalOperator(o.Address) != ""
		}
		return loops.GangDimensionOf(o) == 0
	})
	return found
}

// totalOperator returns the operator of the construct's reduction that an address is in, or "".
func (g *gangValues) totalOperator(address ir.Value) ir.Operator {
	private, _ := flow.Origin(address).(*ir.Private)
	if !slices.Contains(g.privates, private) || !ir.IsReduction(private) {
		return ""
	}
	return flow.AsInClause(private.Recipe.Operator)
}

// isPartialResult reports whether what a loop accumulates in a variable only goes into totals, by the same operator.
func (g *gangValues) isPartialResult(loop *ir.Loop, variable ir.Value) bool {
	whole := flow.WithPrivates(loop)
	part := &partialResult{gangValues: g, operator: accumulationOperator(whole, variable), inLoop: whole.Defined()}
	return part.operator != "" && g.updatesTotals() && part.startsAtIdentity(variable) && part.isReadForTotals(variable)
}

// accumulationOperator returns the one operator by which a region updates a variable, or "".
func accumulationOperator(region *ir.Region, variable ir.Value) ir.Operator {
	if match := flow.MatchReduction(region, flow.UsesIn(region), variable); match != nil {
		return match.Operator
	}
	isOld := func(v ir.Value) bool {
		load, isLoad := v.(*ir.Load)
		return isLoad && flow.Origin(load.Address) == variable
	}
	var operators []ir.Operator
	for _, o := range ir.All[ir.Op](region) {
		if !writesTo(o, variable) {
			continue
		}
		var operator ir.Operator
		switch o := o.(type) {
		case *ir.Private:
			if !ir.IsReduction(o) {
				continue
			}
			operator = flow.AsInClause(o.Recipe.Operator)
		case *ir.Store:
			operator = operatorOn(o.Value, isOld)
		case *ir.AtomicUpdate:
			operator = operatorOn(o.Body.Result, func(v ir.Value) bool { return v == ir.Value(o.Body.Params[0]) })
		}
		operators = append(operators, operator)
	}
	if len(slices.Compact(operators)) != 1 {
		return ""
	}
	return operators[0]
}

// operatorOn returns the operator by which a value is computed from a wanted operand, or "".
func operatorOn(v ir.Value, isWanted func(ir.Value) bool) ir.Operator {
	operator, operands := asCombination(withoutCast(v))
	if !slices.ContainsFunc(operands, func(operand ir.Value) bool { return isWanted(withoutCast(operand)) }) {
		return ""
	}
	return operator
}

func withoutCast(v ir.Value) ir.Value {
	if cast, ok := v.(*ir.Cast); ok && cast.Type().Kind == cast.Value.Type().Kind {
		return cast.Value
	}
	return v
}

// asCombination returns the reduction operator that a value applies, if any, and what it applies it to.
func asCombination(v ir.Value) (ir.Operator, []ir.Value) {
	switch o := v.(type) {
	case *ir.Binary:
		switch o.Operator {
		case ir.Add, ir.Sub:
			return ir.Add, []ir.Value{o.X, o.Y}
		case ir.Mul, ir.And, ir.Or, ir.Xor:
			return o.Operator, []ir.Value{o.X, o.Y}
		}
	case *ir.Intrinsic:
		switch o.Name {
		case "fmuladd":
			return ir.Add, o.Args[2:]
		case "fmax":
			return ir.Max, o.Args
		case "fmin":
			return ir.Min, o.Args
		}
	}
	return "", nil
}

// partialResult follows what one loop has accumulated in one variable.
type partialResult struct {
	*gangValues
	operator ir.Operator
	inLoop   map[ir.Value]bool
}

// isIdempotent reports whether a total may take the same value many times over.
func (p *partialResult) isIdempotent() bool {
	return p.operator != ir.Add && p.operator != ir.Mul && p.operator != ir.Xor
}

// startsAtIdentity reports whether a variable brings nothing into the totals that each gang would bring again.
func (p *partialResult) startsAtIdentity(variable ir.Value) bool {
	if private, isPrivate := variable.(*ir.Private); isPrivate && private.Recipe.Kind == ir.FirstprivateRecipe {
		return p.isIdempotent()
	}
	inGangLoops := map[ir.Value]bool{}
	for _, loop := range p.loops {
		if accumulationOperator(flow.WithPrivates(loop), variable) == p.operator {
			maps.Copy(inGangLoops, flow.WithPrivates(loop).Defined())
		}
	}
	return p.isIdempotent() || !p.region.Contains(func(o ir.Op) bool {
		return !inGangLoops[o] && writesTo(o, variable) && !p.storesIdentity(o)
	})
}

func (p *partialResult) storesIdentity(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Store:
		if p.operator == ir.Mul {
			return ir.IsNumber(o.Value, 1)
		}
		return ir.IsNumber(o.Value, 0)
	case *ir.Fill:
		return p.operator != ir.Mul && ir.IsNumber(o.Byte, 0)
	}
	return false
}

// isSummand reports whether a value is made of totals and partial results alone. Anything else that joins them on the
// way to a total would be counted once for each gang.
func (p *partialResult) isSummand(v ir.Value) bool {
	switch v := withoutCast(v).(type) {
	case *ir.Param:
		return p.region.Contains(func(o ir.Op) bool {
			update, isUpdate := o.(*ir.AtomicUpdate)
			return isUpdate && update.Body.Params[0] == ir.Value(v)
		})
	case *ir.Load:
		accumulates := func(loop *ir.Loop) bool {
			return accumulationOperator(flow.WithPrivates(loop), flow.Origin(v.Address)) == p.operator
		}
		return p.totalOperator(v.Address) == p.operator || p.isCritical(v) || slices.ContainsFunc(p.loops, accumulates)
	case *ir.Cast:
		return p.isSummand(v.Value)
	case ir.Op:
		operator, operands := asCombination(v)
		factors := factorsOf(v)
		isOther := func(operand ir.Value) bool { return !p.isSummand(operand) }
		isSum := operator == p.operator && !slices.ContainsFunc(operands, isOther)
		if p.operator != ir.Add || factors == nil {
			return isSum
		}
		return slices.ContainsFunc(factors, p.isSummand) && (operator != ir.Add || isSum)
	}
	return false
}

// isReadForTotals reports whether all that is read through an address, outside the loop, only goes into totals.
func (p *partialResult) isReadForTotals(address ir.Value) bool {
	return !slices.ContainsFunc(p.uses()[address], func(user ir.Op) bool {
		if p.inLoop[user] {
			return false
		}
		switch o := user.(type) {
		case *ir.Load:
			if o.Type().Kind == ir.PointerKind {
				return !p.isReadForTotals(o)
			}
			return !p.goesIntoTotals(o)
		case *ir.Store:
			return o.Value == address
		case *ir.Copy:
			return o.From == address
		case *ir.Fill, *ir.Describe, *ir.Loop:
			return false
		}
		return flow.Base(user) != address || !p.isReadForTotals(user)
	})
}

func (p *partialResult) goesIntoTotals(v ir.Value) bool {
	return !slices.ContainsFunc(p.uses()[v], func(user ir.Op) bool { return !p.passesOn(user, v) })
}

// passesOn reports whether an op takes a partial result into a total, or on its way to one.
func (p *partialResult) passesOn(user ir.Op, v ir.Value) bool {
	switch o := user.(type) {
	case *ir.Store:
		isUnread := ir.Is[*ir.Alloca](o.Address) && !p.uses().Through(o.Address).Reads
		return isUnread || p.totalOperator(o.Address) == p.operator || p.isCritical(o) && p.isCombined(v)
	case *ir.AtomicUpdate:
		return o.Body.Result == v && p.isCombined(v) && len(p.uses()[o]) == 0
	case *ir.Compare:
		return p.isExtremeSoFar(o.X) || p.isExtremeSoFar(o.Y)
	case *ir.Cast:
		isExact := o.Type().Kind == v.Type().Kind && (o.Type().Size() >= v.Type().Size() || p.isCombined(v))
		keepsValue := !o.KeepsBits && !p.widensAfterWrapping(o) && (isExact || o.Type().Kind == ir.FloatKind)
		return keepsValue && p.goesIntoTotals(o)
	case *ir.Select:
		return o.Condition != v && p.goesIntoTotals(o)
	case *ir.If:
		return o.Condition != v && p.goesIntoTotals(o)
	}
	operator, operands := asCombination(user)
	isOperand := operator == p.operator && slices.Contains(operands, v)
	isPassedOn := isOperand || p.operator == ir.Add && p.scales(user, v)
	return isPassedOn && (p.isIdempotent() || p.isSummand(user)) && p.goesIntoTotals(user)
}

// widensAfterWrapping reports whether a cast keeps the carries that a whole result would have dropped.
func (p *partialResult) widensAfterWrapping(cast *ir.Cast) bool {
	from, to := cast.Value.Type(), cast.Type()
	mayWrap := from.IsInteger() && (!from.Signed || from.Size() < ir.Int.Size())
	hasCarries := p.operator == ir.Add || p.operator == ir.Mul
	return mayWrap && hasCarries && (to.Kind == ir.FloatKind || to.Size() > from.Size())
}

func (p *partialResult) isCombined(v ir.Value) bool {
	operator, _ := asCombination(withoutCast(v))
	return operator == p.operator
}

func (p *partialResult) isCritical(o ir.Op) bool {
	return slices.ContainsFunc(flow.PathTo(p.region, o), func(step flow.Step) bool {
		return ir.Is[*ir.Critical](step.Region.Ops[step.Index])
	})
}

// isExtremeSoFar reports whether a value is that of a total which is compared only to keep the same extreme.
func (p *partialResult) isExtremeSoFar(v ir.Value) bool {
	load, isLoad := withoutCast(v).(*ir.Load)
	if !isLoad || p.totalOperator(load.Address) != p.operator {
		return false
	}
	match := flow.MatchReduction(p.region, p.uses(), load.Address)
	return match != nil && match.Operator == p.operator
}

// scales reports whether an op multiplies a value by one that all gangs share, which distributes over a sum.
func (p *partialResult) scales(o ir.Op, v ir.Value) bool {
	if division, ok := o.(*ir.Binary); ok && division.Operator == ir.Div && division.X != v {
		return false
	}
	hoister := flow.NewHoister(p.region)
	hoister.AllWouldRun = true
	return slices.ContainsFunc(factorsOf(o), func(factor ir.Value) bool { return hoister.Can(factor) })
}

// factorsOf returns what an op multiplies or divides, or nil.
func factorsOf(o ir.Op) []ir.Value {
	switch o := o.(type) {
	case *ir.Binary:
		if o.Operator == ir.Mul || o.Operator == ir.Div && o.Type().Kind == ir.FloatKind {
			return []ir.Value{o.X, o.Y}
		}
	case *ir.Intrinsic:
		if o.Name == "fmuladd" {
			return o.Args[:2]
		}
	}
	return nil
}
