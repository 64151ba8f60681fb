package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

const (
	// smallestTally is the bytes of integers below which a block's threads would keep meeting at the same ones.
	smallestTally = 256
	// sharedTally is the bytes that a block sets aside for integers whose number is not constant.
	sharedTally = 8 << 10
)

// tallyUpdates returns the stores to a contiguous reduction of integers, if all that a body does with
// it is to apply the operator to its elements.
func tallyUpdates(body *ir.Region, private *ir.Private) (stores []*ir.Store) {
	operator, element := private.Recipe.Operator, elementOf(private.Operand).Innermost()
	if len(private.Bounds) > 1 || element.Kind != ir.IntKind || element.Size() < 4 || element.Size() > 8 ||
		!slices.Contains([]ir.Operator{ir.Add, ir.And, ir.Or, ir.Xor}, operator) {
		return nil
	}
	uses := flow.UsesIn(body)
	var follow func(address ir.Value) bool
	follow = func(address ir.Value) bool {
		return !slices.ContainsFunc(uses[address], func(user ir.Op) bool {
			switch o := user.(type) {
			case *ir.Load:
				if address == ir.Value(private) && flow.IsSectionOfPointer(private.Operand) {
					return !follow(o)
				}
				change, _ := firstOr(uses[o]).(*ir.Binary)
				if len(uses[o]) != 1 || change == nil || len(uses[change]) != 1 {
					return true
				}
				store, _ := uses[change][0].(*ir.Store)
				return store == nil || store.Address != address
			case *ir.Store:
				stores = append(stores, o)
				old, _ := tallyOperands(o)
				return old == nil || !ir.Same(o.Value.Type(), element) || o.Value.(*ir.Binary).Operator != operator || o.Access != ir.Access{}
			}
			return flow.Base(user) != address || !follow(user)
		})
	}
	if !follow(private) {
		return nil
	}
	return stores
}

func tallyOperands(store *ir.Store) (old *ir.Load, amount ir.Value) {
	if change, ok := store.Value.(*ir.Binary); ok {
		for _, pair := range [][2]ir.Value{{change.X, change.Y}, {change.Y, change.X}} {
			if load, ok := pair[0].(*ir.Load); ok && load.Address == store.Address {
				return load, pair[1]
			}
		}
	}
	return nil, nil
}

// tally gives a block one copy of an array of integers, in shared memory, which its threads update
// atomically. The order cannot show. An array that is too large for that takes the updates itself.
func (r *gangReductions) tally(private *ir.Private, stores []*ir.Store) ir.Value {
	operator, b := private.Recipe.Operator, r.first
	ir.Expand(r.launch.gangs.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		if _, amount := tallyOperands(store); slices.Contains(stores, store) {
			recipe.UpdateAtomically(b, operator, store.Address, amount)
		} else {
			b.Append(store)
		}
		return nil
	})
	element, original, lower := elementOf(private.Operand).Innermost().Unqualified(), private.Var, sectionOffset(b, private.Operand)
	if flow.IsSectionOfPointer(private.Operand) {
		original = b.Load(original)
	}
	bytes := sectionBytes(b, private.Operand)
	reserved, isKnown := ir.AsInt(bytes)
	if !isKnown {
		reserved = sharedTally
	}
	if reserved > 2*sharedTally || !r.launch.fitsShared(oneBlock, ir.Index(reserved), element) {
		return private.Var
	}
	counts, fits := r.inSharedMemory(oneBlock, ir.Index(reserved), element), b.Compare(ir.LessEqual, bytes, ir.Index(reserved))
	length, identity := b.Select(fits, b.Binary(ir.Div, bytes, ir.Index(element.Size())), ir.Index(0)), recipe.Identity(b, operator, element)
	eachCount := func(b *ir.Builder, visit func(index ir.Value)) {
		space := &iterationSpace{counts: []ir.Value{length}}
		thread, threads := memberOf(b, oneBlock, false)
		space.stride(b, thread, length, threads, func(index ir.Value, _ []ir.Value) { visit(index) })
	}
	eachCount(b, func(i ir.Value) { b.Store(identity, b.Stride(counts, i)) })
	r.barrier(b, oneBlock)
	r.barrier(r.final, oneBlock)
	eachCount(r.final, func(i ir.Value) {
		b := r.final
		count := b.Load(b.Stride(counts, i))
		b.If(b.Compare(ir.NotEqual, count, identity), func() { recipe.UpdateAtomically(b, operator, b.Stride(b.Offset(original, lower, element), i), count) }, nil)
	})
	biased := moveBy(b, counts, b.Binary(ir.Sub, ir.Index(0), lower))
	target := b.Select(fits, b.Convert(biased, original.Type()), original)
	if flow.IsSectionOfPointer(private.Operand) {
		return b.Slot(target)
	}
	return target
}
