package loops

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Nest is two independent loops that may become one:
//
//	for (i...) { prefix; for (j...) body; }
//
// becomes
//
//	for (i..., j...) { prefix; body; }
//
// Whether that pays is for each pass to say.
type Nest struct {
	Outer, Inner *ir.Loop
	// Prefix is what the outer loop does before the inner. It is to run once for each inner iteration.
	Prefix *ir.Region
	// hoister moves the inner loop's dimensions and private copies out of the outer.
	hoister *flow.Hoister
}

// IsPlain reports whether a loop is independent, and no clause says how its iterations are to be grouped.
func IsPlain(loop *ir.Loop) bool {
	isShared := loop.Mode == ir.Independent && len(loop.Dimensions) > 0
	return isShared && loop.Chunk == nil && loop.Dimensions[0].Tile == nil
}

// CollapsibleNest returns nil unless a loop can be collapsed with one that is all the rest of its body.
func CollapsibleNest(outer *ir.Loop) *Nest {
	ops := outer.Body.Ops
	at := slices.IndexFunc(ops, func(o ir.Op) bool { return ir.Is[*ir.Loop](o) })
	if at < 0 || !IsPlain(outer) {
		return nil
	}
	inner := ops[at].(*ir.Loop)
	if !IsPlain(inner) || inner.Level&ir.Gang != 0 {
		return nil
	}
	isInnerCopy := func(o ir.Op) bool { return slices.Contains(inner.Privates, ir.Value(o)) }
	n := &Nest{
		Outer: outer, Inner: inner, hoister: flow.NewHoister(outer.Body),
		Prefix: &ir.Region{Ops: slices.DeleteFunc(slices.Clone(ops[:at]), isInnerCopy)},
	}
	// What follows the inner loop is dropped, so it must leave nothing behind.
	suffix := &ir.Region{Ops: ops[at+1:]}
	isTight := !n.Prefix.Contains(n.mustRunOnce) && !suffix.Contains(n.mustRunOnce)
	if !isTight || !n.hasFixedInnerLoop() || n.sharesOwnVariable() {
		return nil
	}
	return n
}

// mustRunOnce reports whether it matters how often an op runs in an iteration of the outer loop, if at all.
func (n *Nest) mustRunOnce(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		// The inner loop may write any other memory.
		return !ir.IsPure(o) || !flow.IsLocal(o.Address) || ir.IsReduction(o.Address)
	case *ir.Store:
		return o.Volatile || !n.belongsToIteration(o.Address)
	case *ir.If, *ir.Describe:
		return false
	case *ir.Cache:
		return true
	}
	return !ir.IsPure(o)
}

// belongsToIteration reports whether a variable's life is one iteration of the outer loop.
func (n *Nest) belongsToIteration(address ir.Value) bool {
	if slices.Contains(n.Outer.Privates, address) {
		return !ir.IsReduction(address)
	}
	return ir.Is[*ir.Alloca](address) && n.hoister.Inside[address]
}

// sharesOwnVariable reports whether the inner iterations may work together on a variable of the outer iteration, as
// on an atomic counter. Collapsing would give each of them its own.
func (n *Nest) sharesOwnVariable() bool {
	hasAtomics := func(region *ir.Region) bool { return region.Contains(isAtomic) }
	if !slices.ContainsFunc(flow.WithRoutines(n.Inner.Body), hasAtomics) {
		return false
	}
	variables := slices.Clone(n.Outer.Privates)
	for _, variable := range ir.All[*ir.Alloca](n.Prefix) {
		variables = append(variables, variable)
	}
	inOuter, inInner := flow.UsesIn(n.Outer.Body), flow.UsesIn(n.Inner.Body)
	hasCritical := ir.Has[*ir.Critical](n.Inner.Body)
	return slices.ContainsFunc(variables, func(variable ir.Value) bool {
		if ir.IsReduction(variable) {
			return false
		}
		private, isPrivate := variable.(*ir.Private)
		isSection := isPrivate && private.IsSectionOfPointer()
		return isSection || !inOuter.IsPlainScalar(variable) || inInner.Through(variable).Writes && hasCritical
	})
}

func isAtomic(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return o.Ordering != ir.NotAtomic
	case *ir.Store:
		return o.Ordering != ir.NotAtomic
	}
	return ir.Is[*ir.AtomicUpdate](o) || ir.Is[*ir.Critical](o)
}

// hasFixedInnerLoop reports whether the inner loop's heading and clauses are the same in each outer iteration.
func (n *Nest) hasFixedInnerLoop() bool {
	for _, d := range n.Inner.Dimensions {
		if !n.hoister.Can(d.First, d.Step, d.Count) {
			return false
		}
	}
	for _, private := range flow.PrivatesOf(n.Inner) {
		if !n.hoister.Can(private.Var) || !n.hoister.Can(private.Bounds...) {
			return false
		}
		// The outer loop's copy is to serve for both.
		if slices.Contains(n.Outer.Privates, private.Var) && !(private.IsScalar() && ir.IsReduction(private.Var)) {
			return false
		}
	}
	// A recipe that runs as written must not run more often.
	runsAsWritten := func(private *ir.Private) bool { return !private.Recipe.IsPlain }
	return !slices.ContainsFunc(flow.PrivatesOf(n.Outer), runsAsWritten)
}

// Collapse adds the inner loop's dimensions to the outer. before builds just before the outer loop.
func (n *Nest) Collapse(before *ir.Builder) {
	outer, inner := n.Outer, n.Inner
	hoist := func(v ir.Value) ir.Value { return n.hoister.Hoist(before, v) }
	for _, d := range inner.Dimensions {
		hoisted := ir.Dimension{First: hoist(d.First), Step: hoist(d.Step), Count: hoist(d.Count)}
		outer.Dimensions = append(outer.Dimensions, hoisted)
	}
	copies := map[ir.Value]ir.Value{}
	for _, private := range flow.PrivatesOf(inner) {
		copies[private] = private.Var
		if !slices.Contains(outer.Privates, private.Var) {
			copies[private] = hoist(private)
			outer.Privates = append(outer.Privates, copies[private])
		}
	}
	outer.Body.Params = slices.Concat(outer.Body.Params, inner.Body.Params)
	outer.Body.Ops = slices.Concat(n.Prefix.Ops, inner.Body.Ops)
	outer.Body.Replace(copies)
	outer.Level |= inner.Level
}
