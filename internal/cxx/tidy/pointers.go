package tidy

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// The analyses count with integers, and an iterator is a pointer.

// countByIndex gives a loop that steps a pointer of its own an index to step instead.
//
//	for (p = first; p != last; p += n) *p   =>   for (i = 0; first + i != last; i += n) first[i]
func (t tidier) countByIndex(region *ir.Region) {
	uses, replacements := flow.UsesIn(region), map[ir.Op]replacement{}
	for _, loop := range ir.All[*ir.For](region) {
		for _, o := range loop.Step.Ops {
			if step, isStore := o.(*ir.Store); isStore && isPointerStep(step, uses) {
				t.planIndex(flow.OpsBefore(region, loop), loop, step, uses, replacements)
			}
		}
	}
	if len(replacements) == 0 {
		return
	}
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if replace := replacements[o]; replace != nil {
			return replace(b)
		}
		b.Append(o)
		return nil
	})
	region.RemoveUnused()
}

// replacement builds what takes the place of an op.
type replacement func(*ir.Builder) ir.Value

func isPointerStep(store *ir.Store, uses flow.Uses) bool {
	pointer, _ := store.Address.(*ir.Alloca)
	next, _ := store.Value.(*ir.PtrStride)
	if pointer == nil || next == nil || !uses.IsPlainScalar(pointer) {
		return false
	}
	current, _ := next.Base.(*ir.Load)
	return current != nil && current.Address == store.Address
}

// planIndex needs the pointer to be set once before its loop, once in the step, and used only in the loop.
func (t tidier) planIndex(before []ir.Op, loop *ir.For, step *ir.Store, uses flow.Uses, plan map[ir.Op]replacement) {
	users, inside := uses[step.Address], flow.Alone(loop).Defined()
	start, _ := users[0].(*ir.Store)
	isOther := func(user ir.Op) bool { return !inside[user] || user != ir.Op(step) && !ir.Is[*ir.Load](user) }
	if start == nil || !slices.Contains(before, ir.Op(start)) || slices.ContainsFunc(users[1:], isOther) {
		return
	}
	next := step.Value.(*ir.PtrStride)
	if !slices.Contains(loop.Step.Ops, next.Base.(ir.Op)) {
		return
	}
	var index ir.Value
	for _, user := range users {
		plan[user] = func(b *ir.Builder) ir.Value { return b.Stride(start.Value, b.Load(index)) }
	}
	if variable := flow.VariableAt(step.Address); variable != nil && t.KeepsVariables {
		// Each iteration has the user's pointer for itself, for a debugger.
		own := ir.Emit(ir.NewBuilder(start.Pos()), step.Address.Type(), &ir.Alloca{Variable: variable})
		loop.Body.Prepend(own)
		plan[own] = func(b *ir.Builder) ir.Value {
			b.Append(own)
			b.Store(b.Stride(start.Value, b.Load(index)), own)
			return nil
		}
	}
	plan[start] = func(b *ir.Builder) ir.Value {
		index = b.Slot(ir.Index(0))
		return nil
	}
	plan[step] = func(b *ir.Builder) ir.Value {
		b.Store(b.Exact(ir.Add, b.Load(index), next.Index), index)
		return nil
	}
}

// indexesInOneArray returns how many elements two pointers are from a third, or nil if there is no such pointer.
func (t tidier) indexesInOneArray(b *ir.Builder, x, y ir.Value) (i, j ir.Value) {
	if !x.Type().IsDataPointer() || !ir.Same(x.Type(), y.Type()) {
		return nil, nil
	}
	firstBase, firstSteps := stepsTo(x)
	secondBase, secondSteps := stepsTo(y)
	if len(firstSteps)+len(secondSteps) == 0 || !t.areSame(firstBase, secondBase) {
		return nil, nil
	}
	sum := func(steps []ir.Value) ir.Value {
		total := ir.Index(0)
		for _, step := range steps {
			total = b.Exact(ir.Add, step, total)
		}
		return total
	}
	if len(firstSteps) > 1 {
		// A loop's test must have its counter alone on one side.
		return firstSteps[0], b.Exact(ir.Sub, sum(secondSteps), sum(firstSteps[1:]))
	}
	return sum(firstSteps), sum(secondSteps)
}

// stepsTo returns the pointer that another is computed from by subscripts, and those, the last first.
func stepsTo(pointer ir.Value) (base ir.Value, steps []ir.Value) {
	for {
		stride, isStride := pointer.(*ir.PtrStride)
		if !isStride {
			return pointer, steps
		}
		pointer, steps = stride.Base, append(steps, stride.Index)
	}
}

// areSame reports whether two values are equal wherever both can be used.
func (t tidier) areSame(x, y ir.Value) bool {
	first, isOp := x.(ir.Op)
	second, isOtherOp := y.(ir.Op)
	if x == y || !isOp || !isOtherOp || !ir.Same(x.Type(), y.Type()) {
		n, isConstant := ir.AsInt(x)
		return x == y || isConstant && ir.IsInt(y, n)
	}
	if load, isLoad := x.(*ir.Load); isLoad {
		variable := flow.HostVariableAt(load.Address)
		other, _ := y.(*ir.Load)
		return variable != nil && t.IsFixed != nil && t.IsFixed(variable) && other != nil && other.Address == load.Address
	}
	isSameOperand := func(a, b *ir.Value) bool { return t.areSame(*a, *b) }
	return flow.Operation(first) != "" && flow.Operation(first) == flow.Operation(second) &&
		slices.EqualFunc(first.Operands(), second.Operands(), isSameOperand)
}
