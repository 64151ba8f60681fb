package flow

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// Reduction is a scalar that a region only updates, with one associative operator.
type Reduction struct {
	Operator ir.Operator

	region  *ir.Region
	uses    Uses
	address ir.Value
	// chain is the values that are the scalar, combined with others by Operator.
	chain map[ir.Value]bool
	// selections gives the comparison of each op that takes a minimum or maximum by choosing.
	selections map[ir.Op]*ir.Compare
	// chosen is the stores inside those ops.
	chosen       map[*ir.Store]bool
	castsInteger bool
	extremes     extremeForms
	nanLosesTo   ir.Operator
	// keepsOrder says that some floating-point update has no leave from the options to be reordered.
	keepsOrder bool
}

// MatchReduction returns nil unless a scalar appears in a region only in updates of one kind. uses is the region's.
func MatchReduction(region *ir.Region, uses Uses, address ir.Value) *Reduction {
	t := address.Type().Elem
	if !t.IsReal() || !uses.IsPlainScalar(address) {
		return nil
	}
	r := &Reduction{
		region: region, uses: uses, address: address,
		chain: map[ir.Value]bool{}, selections: map[ir.Op]*ir.Compare{}, chosen: map[*ir.Store]bool{},
	}
	for _, user := range uses[address] {
		if ir.Is[*ir.Load](user) {
			r.extend(user)
		}
	}
	if !r.matchInnerReductions() || !r.matchChain() || !r.storesOnlyChain() || r.Operator == "" {
		return nil
	}
	if r.castsInteger && r.isExtreme() || recipe.Unsuitable(r.Operator, t) != nil {
		return nil
	}
	return r
}

// matchInnerReductions reports whether each private copy of the scalar is a reduction by one built-in operator.
func (r *Reduction) matchInnerReductions() bool {
	for _, user := range r.uses[r.address] {
		private, ok := user.(*ir.Private)
		if !ok {
			continue
		}
		if !ir.IsReduction(private) || !private.Recipe.IsPlain || !r.combinesBy(AsInClause(private.Recipe.Operator)) {
			return false
		}
	}
	return true
}

// matchChain reports whether the values of the chain are used for nothing but updates.
func (r *Reduction) matchChain() bool {
	// Comparisons go first, since they decide what the ops that they steer may do.
	for _, isComparison := range []bool{true, false} {
		for v := range r.chain {
			for _, user := range r.uses[v] {
				if ir.Is[*ir.Compare](user) == isComparison && !r.allows(user, v) {
					return false
				}
			}
		}
	}
	return true
}

func (r *Reduction) storesOnlyChain() bool {
	return !slices.ContainsFunc(r.uses[r.address], func(user ir.Op) bool {
		store, ok := user.(*ir.Store)
		return ok && !r.chain[store.Value] && !r.chosen[store]
	})
}

var associative = []ir.Operator{ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor}

var libraryExtremes = map[string]ir.Operator{"fmax": ir.Max, "fmin": ir.Min}

func (r *Reduction) isExtreme() bool { return r.Operator == ir.Max || r.Operator == ir.Min }

func (r *Reduction) extend(v ir.Value) {
	if r.chain[v] {
		return
	}
	r.chain[v] = true
	for _, user := range r.uses[v] {
		switch user.(type) {
		case *ir.Cast, *ir.Binary, *ir.Intrinsic, *ir.Select, *ir.If:
			r.extend(user)
		}
	}
}

func (r *Reduction) combinesBy(operator ir.Operator) bool {
	if r.Operator == "" {
		r.Operator = operator
	}
	return r.Operator == operator
}

// allows reports whether an op may use a value of the chain.
func (r *Reduction) allows(user ir.Op, v ir.Value) bool {
	if ir.IsStrict(user) {
		return false
	}
	switch o := user.(type) {
	case *ir.Store:
		return o.Address == r.address
	case *ir.Cast:
		t := r.address.Type().Elem
		r.castsInteger = r.castsInteger || t.Kind == ir.IntKind
		return !o.KeepsBits && o.Type().Kind == t.Kind && o.Type().Size() >= t.Size()
	case *ir.Binary:
		if r.chain[o.X] == r.chain[o.Y] {
			return false
		}
		r.keepsOrder = r.keepsOrder || !o.Reorder
		if o.Operator == ir.Sub {
			return o.X == v && r.combinesBy(ir.Add)
		}
		return slices.Contains(associative, o.Operator) && r.combinesBy(o.Operator)
	case *ir.Intrinsic:
		r.keepsOrder = r.keepsOrder || !o.Reorder
		r.extremes.callsLibrary = true
		if o.Name == "fmuladd" {
			return !r.chain[o.Args[0]] && !r.chain[o.Args[1]] && r.combinesBy(ir.Add)
		}
		operator := libraryExtremes[o.Name]
		return operator != "" && r.chain[o.Args[0]] != r.chain[o.Args[1]] && r.combinesBy(operator)
	case *ir.Compare:
		return r.chain[o.X] != r.chain[o.Y] && r.selects(o)
	case *ir.Select:
		return r.selections[o] != nil || !r.chain[o.Condition] && r.chain[o.Then] && r.chain[o.Else]
	case *ir.If:
		return r.selections[o] != nil || !r.chain[o.Condition] && r.chain[o.Then.Result] && r.chain[o.Else.Result]
	}
	return false
}

// sides returns the operand of a comparison that is in the chain, and the other.
func (r *Reduction) sides(x, y ir.Value) (own, other ir.Value) {
	if r.chain[x] {
		return x, y
	}
	return y, x
}

// onlyUser returns the one op that a condition steers, through any negations of it, or nil.
func (r *Reduction) onlyUser(condition ir.Value) (user ir.Op, isNegated bool) {
	for len(r.uses[condition]) == 1 {
		user = r.uses[condition][0]
		not, ok := user.(*ir.Binary)
		if !ok || !isNot(not) {
			return user, isNegated
		}
		condition, isNegated = not, !isNegated
	}
	return nil, false
}

func isNot(o *ir.Binary) bool {
	mask, _ := ir.AsInt(o.Y)
	return o.Operator == ir.Xor && mask == 1
}

// selects reports whether a comparison serves only to keep the larger or the smaller of its operands.
func (r *Reduction) selects(comparison *ir.Compare) bool {
	operator := comparison.Operator
	choice, isNegated := r.onlyUser(comparison)
	if choice == nil || operator == ir.Equal || operator == ir.NotEqual {
		return false
	}
	r.selections[choice] = comparison
	own, other := r.sides(comparison.X, comparison.Y)
	before := OpsBefore(r.region, choice)
	ifTrue, ifFalse := r.outcomes(choice, own, other, before)
	if isNegated {
		ifTrue, ifFalse = ifFalse, ifTrue
	}
	quiet := sinceLastEffect(before)
	saysOtherIsLarger := (operator == ir.Greater || operator == ir.GreaterEqual) == (comparison.X == other)
	holdsForEqual := operator == ir.GreaterEqual || operator == ir.LessEqual
	switch {
	case recomputes(ifTrue, other, quiet) && recomputes(ifFalse, own, quiet):
		r.extremes.note(other, false, holdsForEqual)
		return r.combinesBy(extremeOperator(saysOtherIsLarger))
	case recomputes(ifTrue, own, quiet) && recomputes(ifFalse, other, quiet):
		r.extremes.note(other, true, !holdsForEqual)
		return r.combinesBy(extremeOperator(!saysOtherIsLarger))
	}
	return false
}

func extremeOperator(keepsLarger bool) ir.Operator {
	if keepsLarger {
		return ir.Max
	}
	return ir.Min
}

// outcomes returns the scalar's next value on each side of a choice, or nils if the choice does more than give that.
func (r *Reduction) outcomes(choice ir.Op, own, other ir.Value, before []ir.Op) (ifTrue, ifFalse ir.Value) {
	switch o := choice.(type) {
	case *ir.Select:
		return o.Then, o.Else
	case *ir.If:
		if ir.IsPure(o) && o.Type().Kind != ir.VoidKind {
			return o.Then.Result, o.Else.Result
		}
		store := r.onlyStore(o)
		if store == nil || !r.isCurrent(own, before) {
			return nil, nil
		}
		r.chosen[store] = true
		// The comparison may have been made in a wider type than the scalar's.
		rounded, isCast := store.Value.(*ir.Cast)
		if isCast && rounded.Type().Kind == ir.FloatKind && !ir.Same(rounded.Type(), other.Type()) {
			return rounded.Value, own
		}
		return store.Value, own
	}
	return nil, nil
}

// sinceLastEffect returns the pure ops at the end of a list.
func sinceLastEffect(ops []ir.Op) []ir.Op {
	for i, o := range slices.Backward(ops) {
		if !ir.IsPure(o) {
			return ops[i+1:]
		}
	}
	return ops
}

// onlyStore returns the store to the scalar that is all that a conditional does, or nil.
func (r *Reduction) onlyStore(choice *ir.If) *ir.Store {
	ops := choice.Then.Ops
	hasElse := choice.Else != nil && len(choice.Else.Ops) > 0
	if hasElse || len(ops) == 0 || len(sinceLastEffect(ops[:len(ops)-1])) < len(ops)-1 {
		return nil
	}
	if store, ok := ops[len(ops)-1].(*ir.Store); ok && store.Address == r.address {
		return store
	}
	return nil
}

// isCurrent reports whether the scalar holds a value of the chain after some ops.
func (r *Reduction) isCurrent(v ir.Value, ops []ir.Op) bool {
	for _, o := range slices.Backward(ops) {
		store, _ := o.(*ir.Store)
		switch cast, _ := o.(*ir.Cast); {
		case cast != nil && ir.Value(cast) == v:
			v = cast.Value
		case ir.Value(o) == v:
			_, isLoad := o.(*ir.Load)
			return isLoad
		case store != nil && store.Address == r.address:
			return store.Value == v
		case o.Regions() != nil && !ir.IsPure(o):
			return false
		}
	}
	return false
}
