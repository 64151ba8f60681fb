package region

import (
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
	return part.operator != "" && g.updatesTotals() && part.isReadForTotals(variable)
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
		return !o.KeepsBits && (isExact || o.Type().Kind == ir.FloatKind) && p.goesIntoTotals(o)
	case *ir.Select:
		return o.Condition != v && p.goesIntoTotals(o)
	case *ir.If:
		return o.Condition != v && p.goesIntoTotals(o)
	}
	operator, operands := asCombination(user)
	isOperand := operator == p.operator && slices.Contains(operands, v)
	return (isOperand || p.operator == ir.Add && p.scales(user, v)) && p.goesIntoTotals(user)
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
	var factors []ir.Value
	switch o := o.(type) {
	case *ir.Binary:
		if o.Operator == ir.Mul || o.Operator == ir.Div && o.X == v && o.Type().Kind == ir.FloatKind {
			factors = []ir.Value{o.X, o.Y}
		}
	case *ir.Intrinsic:
		if o.Name == "fmuladd" {
			factors = o.Args[:2]
		}
	}
	hoister := flow.NewHoister(p.region)
	hoister.AllWouldRun = true
	return slices.ContainsFunc(factors, func(factor ir.Value) bool { return hoister.Can(factor) })
}
