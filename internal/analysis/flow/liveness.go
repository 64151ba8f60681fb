package flow

import (
	"slices"

	"accgo/internal/ir"
)

// MayJump reports whether control can leave an op other than by its end.
func MayJump(o ir.Op) bool { return jumps(o, true, true) }

// MayEndEarly reports whether a loop's body can leave the loop.
func MayEndEarly(body *ir.Region) bool { return anyJumps(body, true, false) }

func anyJumps(region *ir.Region, breakLeaves, continueLeaves bool) bool {
	return region != nil && slices.ContainsFunc(region.Ops, func(o ir.Op) bool { return jumps(o, breakLeaves, continueLeaves) })
}

func jumps(o ir.Op, breakLeaves, continueLeaves bool) bool {
	switch o.(type) {
	case *ir.Goto, *ir.Return:
		return true
	case *ir.Break:
		return breakLeaves
	case *ir.Continue:
		return continueLeaves
	case *ir.For, *ir.Loop:
		breakLeaves, continueLeaves = false, false
	case *ir.Switch:
		breakLeaves = false
	}
	return slices.ContainsFunc(o.Regions(), func(inner *ir.Region) bool { return anyJumps(inner, breakLeaves, continueLeaves) })
}

// FirstUse reports whether some ops may read the value that a scalar has before them, and whether
// they surely replace it.
func FirstUse(ops []ir.Op, scalar ir.Value) (reads, replaces bool) {
	reads, replaces = firstUse(ops, scalar, false)
	return reads, replaces && !slices.ContainsFunc(ops, MayJump)
}

func firstUse(ops []ir.Op, scalar ir.Value, isReplaced bool) (reads, replaces bool) {
	for _, o := range ops {
		switch o := o.(type) {
		case *ir.Load:
			reads = reads || o.Address == scalar && !isReplaced
		case *ir.Private:
			reads = reads || o.Var == scalar && !isReplaced
		case *ir.Store:
			isReplaced = isReplaced || o.Address == scalar
		case *ir.Label, *ir.Case:
			isReplaced = false
		}
		// A jump that lands inside an op passes over the stores before it.
		if o.Regions() != nil && HasEntry(Alone(o)) && !ir.Is[*ir.If](o) {
			isReplaced = false
		}
		_, eitherArmReplaces := o.(*ir.If)
		for _, inner := range o.Regions() {
			innerReads, innerReplaces := false, isReplaced
			if inner != nil {
				innerReads, innerReplaces = firstUse(inner.Ops, scalar, isReplaced)
			}
			reads, eitherArmReplaces = reads || innerReads, eitherArmReplaces && innerReplaces
		}
		if ir.Is[*ir.If](o) {
			isReplaced = eitherArmReplaces
		}
	}
	return reads, isReplaced
}

// IsLiveAfter reports whether the value that a scalar has after an op may be read. body is the
// construct or routine, which has no labels.
func IsLiveAfter(body *ir.Region, o ir.Op, scalar ir.Value) bool {
	mayHaveJumped := false
	for i, step := range slices.Backward(PathTo(body, o)) {
		here := step.Region.Ops[step.Index]
		if private, ok := scalar.(*ir.Private); ok && slices.Contains(PrivatesOf(here), private) {
			// The combiner reads the copy, and so may a destroy that does more than release it.
			return private.Recipe.Kind == ir.ReductionRecipe || !private.Recipe.IsPlain
		}
		if here != o && repeats(here) && slices.ContainsFunc(here.Regions(), func(again *ir.Region) bool {
			reads, _ := FirstUse(again.Ops, scalar)
			return reads
		}) {
			return true
		}
		rest := step.Region.Ops[step.Index+1:]
		if reads, replaces := FirstUse(rest, scalar); reads || replaces && !mayHaveJumped {
			return reads
		}
		mayHaveJumped = mayHaveJumped || slices.ContainsFunc(rest, MayJump)
		if variable, ok := scalar.(*ir.Alloca); ok && (i == 0 || slices.Contains(step.Region.Ops, ir.Op(variable))) {
			return false
		}
	}
	return true
}

func repeats(o ir.Op) bool {
	loop, isLoop := o.(*ir.Loop)
	_, isFor := o.(*ir.For)
	return isFor || isLoop && len(loop.Dimensions) > 0
}

// VariableAt returns the variable that an address is the whole of, or nil.
func VariableAt(address ir.Value) *ir.Variable {
	switch o := address.(type) {
	case *ir.Alloca:
		return o.Variable
	case *ir.Private:
		return o.Variable
	case *ir.HostVariable:
		return o.Variable
	case *ir.DevicePointer:
		return o.Variable
	case *ir.Global:
		if o.Host != nil {
			return o.Host.Variable
		}
	}
	return nil
}

// Localize gives each iteration of a loop its own variable in place of a scalar. first builds at
// the top of the body, where both can be used.
func (s Scalars) Localize(loop *ir.Loop, scalar ir.Value, first func(b *ir.Builder, local ir.Value)) ir.Value {
	local := &ir.Alloca{}
	if original := VariableAt(scalar); original != nil {
		local.Variable = &ir.Variable{Name: original.Name, Type: original.Type, At: loop.Pos()}
		local.Variable.Scope.Start = loop.Pos()
		loop.Body.Walk(func(o ir.Op) bool {
			local.Variable.Scope.End = max(local.Variable.Scope.End, o.Pos()+1)
			return true
		})
	}
	loop.Body.Replace(map[ir.Value]ir.Value{scalar: local})
	b := ir.NewBuilder(loop.Pos())
	first(b, ir.Emit(b, scalar.Type(), local))
	loop.Body.Ops, s[local] = append(b.Region.Ops, loop.Body.Ops...), true
	return local
}
