package flow

import (
	"reflect"
	"slices"
	"strconv"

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
	if t := address.Type().Elem; !t.IsReal() || !uses.IsPlainScalar(address) {
		return nil
	}
	r := &Reduction{
		region: region, uses: uses, address: address,
		chain: map[ir.Value]bool{}, selections: map[ir.Op]*ir.Compare{}, chosen: map[*ir.Store]bool{},
	}
	for _, user := range uses[address] {
		if load, ok := user.(*ir.Load); ok {
			r.extend(load)
		}
	}
	if slices.ContainsFunc(uses[address], func(user ir.Op) bool {
		private, ok := user.(*ir.Private)
		return ok && (private.Recipe.Kind != ir.ReductionRecipe || !private.Recipe.IsPlain || !r.combinesBy(AsInClause(private.Recipe.Operator)))
	}) {
		return nil
	}
	// Comparisons go first, since they decide what the ops that they steer may do.
	for _, isComparison := range []bool{true, false} {
		for v := range r.chain {
			for _, user := range uses[v] {
				if _, ok := user.(*ir.Compare); ok == isComparison && !r.allows(user, v) {
					return nil
				}
			}
		}
	}
	for _, user := range uses[address] {
		if store, ok := user.(*ir.Store); ok && !r.chain[store.Value] && !r.chosen[store] {
			return nil
		}
	}
	if r.Operator == "" || r.castsInteger && r.isExtreme() || recipe.Unsuitable(r.Operator, address.Type().Elem) != nil {
		return nil
	}
	return r
}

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
		return slices.Contains([]ir.Operator{ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor}, o.Operator) && r.combinesBy(o.Operator)
	case *ir.Intrinsic:
		r.keepsOrder = r.keepsOrder || !o.Reorder
		r.extremes.callsLibrary = true
		if o.Name == "fmuladd" {
			return !r.chain[o.Args[0]] && !r.chain[o.Args[1]] && r.combinesBy(ir.Add)
		}
		operator := map[string]ir.Operator{"fmax": ir.Max, "fmin": ir.Min}[o.Name]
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
	choice, isNegated := r.onlyUser(comparison)
	if choice == nil || comparison.Operator == ir.Equal || comparison.Operator == ir.NotEqual {
		return false
	}
	own, other := r.sides(comparison.X, comparison.Y)
	before := OpsBefore(r.region, choice)
	var ifTrue, ifFalse ir.Value
	switch o := choice.(type) {
	case *ir.Select:
		ifTrue, ifFalse = o.Then, o.Else
	case *ir.If:
		if ir.IsPure(o) && o.Type().Kind != ir.VoidKind {
			ifTrue, ifFalse = o.Then.Result, o.Else.Result
		} else if store := r.onlyStore(o); store != nil && r.isCurrent(own, before) {
			ifTrue, ifFalse, r.chosen[store] = store.Value, own, true
			if rounded, ok := ifTrue.(*ir.Cast); ok && rounded.Type().Kind == ir.FloatKind && !ir.Same(rounded.Type(), other.Type()) {
				ifTrue = rounded.Value
			}
		}
	}
	if isNegated {
		ifTrue, ifFalse = ifFalse, ifTrue
	}
	quiet := before
	for i, o := range before {
		if !ir.IsPure(o) {
			quiet = before[i+1:]
		}
	}
	otherIsLarger := (comparison.Operator == ir.Greater || comparison.Operator == ir.GreaterEqual) == (comparison.X == other)
	r.selections[choice] = comparison
	extreme := map[bool]ir.Operator{true: ir.Max, false: ir.Min}
	holdsForEqual := comparison.Operator == ir.GreaterEqual || comparison.Operator == ir.LessEqual
	switch {
	case recomputes(ifTrue, other, quiet) && recomputes(ifFalse, own, quiet):
		r.extremes.note(other, false, holdsForEqual)
		return r.combinesBy(extreme[otherIsLarger])
	case recomputes(ifTrue, own, quiet) && recomputes(ifFalse, other, quiet):
		r.extremes.note(other, true, !holdsForEqual)
		return r.combinesBy(extreme[!otherIsLarger])
	}
	return false
}

// onlyStore returns the store to the scalar that is all that a conditional does, or nil.
func (r *Reduction) onlyStore(choice *ir.If) *ir.Store {
	ops := choice.Then.Ops
	if choice.Else != nil && len(choice.Else.Ops) > 0 || len(ops) == 0 || slices.ContainsFunc(ops[:len(ops)-1], func(o ir.Op) bool { return !ir.IsPure(o) }) {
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

// OpsBefore returns the ops before one in its own region, which is somewhere in the given one.
func OpsBefore(region *ir.Region, target ir.Op) []ir.Op {
	path := PathTo(region, target)
	last := path[len(path)-1]
	return last.Region.Ops[:last.Index]
}

// RegionOf returns the region that an op stands in, which is somewhere in the given one.
func RegionOf(region *ir.Region, target ir.Op) *ir.Region {
	path := PathTo(region, target)
	return path[len(path)-1].Region
}

// Step is an op, by its place.
type Step struct {
	Region *ir.Region
	Index  int
}

// PathTo returns the ops that enclose an op within a region, outermost first, and then the op.
func PathTo(region *ir.Region, target ir.Op) []Step {
	if region == nil {
		return nil
	}
	for i, o := range region.Ops {
		if o == target {
			return []Step{{region, i}}
		}
		for _, inner := range o.Regions() {
			if rest := PathTo(inner, target); rest != nil {
				return append([]Step{{region, i}}, rest...)
			}
		}
	}
	return nil
}

// recomputes reports whether again is the same value as first. Memory has not changed since the quiet ops began.
func recomputes(again, first ir.Value, quiet []ir.Op) bool {
	if again == first || again == nil || first == nil || reflect.TypeOf(again) != reflect.TypeOf(first) || !ir.Same(again.Type(), first.Type()) {
		return again == first
	}
	same := false
	switch a := again.(type) {
	case *ir.IntConst:
		return a.Value.Cmp(first.(*ir.IntConst).Value) == 0
	case *ir.FloatConst:
		other := first.(*ir.FloatConst).Value
		return a.Value != nil && other != nil && a.Value.Cmp(other) == 0
	case *ir.Load:
		same = ir.IsPure(a) && (&ir.Region{Ops: quiet}).Contains(func(o ir.Op) bool { return ir.Value(o) == first })
	case *ir.If:
		other := first.(*ir.If)
		same = recomputes(a.Then.Result, other.Then.Result, quiet) && recomputes(a.Else.Result, other.Else.Result, quiet)
	case ir.Op:
		same = Operation(a) != "" && Operation(a) == Operation(first.(ir.Op))
	}
	return same && slices.EqualFunc(again.(ir.Op).Operands(), first.(ir.Op).Operands(), func(x, y *ir.Value) bool { return recomputes(*x, *y, quiet) })
}

// Operation names what an op computes from its operands alone, or is empty if it depends on more.
func Operation(o ir.Op) string {
	if ir.IsStrict(o) {
		return ""
	}
	switch o := o.(type) {
	case *ir.Binary:
		return string(o.Operator)
	case *ir.Compare:
		return string(o.Operator)
	case *ir.Intrinsic:
		return o.Name
	case *ir.GetMember:
		return "." + strconv.Itoa(o.Index)
	case *ir.Cast:
		return "cast " + strconv.FormatBool(o.KeepsBits)
	case *ir.PtrStride:
		return "stride"
	case *ir.Select:
		return "select"
	}
	return ""
}

// Reassociate rewrites the updates so that they may be done in any order. The scalar must start as
// the operator's identity. A minimum or maximum then passes over NaN, as fmin and fmax do.
func (r *Reduction) Reassociate() { r.reassociate(r.Operator) }

// reassociate takes the operator for whose identity a NaN stands in a minimum or maximum.
func (r *Reduction) reassociate(nanLosesTo ir.Operator) {
	r.nanLosesTo = nanLosesTo
	r.region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if comparison := r.selections[o]; comparison != nil {
			extreme := r.extreme(b, comparison.X, comparison.Y)
			if o.Type().Kind != ir.VoidKind {
				return extreme
			}
			b.Store(b.Convert(extreme, r.address.Type().Elem), r.address)
			return nil
		}
		switch o := o.(type) {
		case *ir.Binary:
			if r.chain[o] {
				// A partial sum may overflow where the whole does not.
				o.NoWrap, o.Reorder = false, o.Type().Kind == ir.FloatKind
			}
		case *ir.Intrinsic:
			if r.chain[o] && r.isExtreme() && !o.Reorder {
				return r.extreme(b, o.Args[0], o.Args[1])
			}
			o.Reorder = o.Reorder || r.chain[o]
		}
		b.Append(o)
		return nil
	})
	r.region.RemoveUnused()
}

func (r *Reduction) extreme(b *ir.Builder, x, y ir.Value) (extreme ir.Value) {
	own, other := r.sides(x, y)
	if t := own.Type(); t.Kind == ir.FloatKind {
		number := recipe.Combine(b, r.nanLosesTo, recipe.Identity(b, r.nanLosesTo, t), other)
		extreme = ir.Emit(b, t, &ir.Intrinsic{Name: "f" + string(r.Operator), Args: []ir.Value{own, number}, Reorder: true})
	} else {
		extreme = recipe.Combine(b, r.Operator, own, other)
	}
	r.chain[extreme] = true
	return extreme
}
