package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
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
func tallyUpdates(body *ir.Region, private *ir.Private) map[*ir.Store]flow.Update {
	operator, element := private.Recipe.Operator, private.Element().Innermost()
	if len(private.Bounds) > 1 || element.Kind != ir.IntKind || element.Size() < 4 || element.Size() > 8 ||
		!slices.Contains([]ir.Operator{ir.Add, ir.And, ir.Or, ir.Xor}, operator) {
		return nil
	}
	accesses, areInSight := elementAccesses(flow.UsesIn(body), private, private)
	if !areInSight || len(accesses) == 0 {
		return nil
	}
	updates := flow.ElementUpdates(body, func(o ir.Op) bool { return slices.Contains(accesses, o) })
	for store, update := range updates {
		if update.Operator != operator || !ir.Same(store.Value.Type(), element) || store.Access != (ir.Access{}) {
			return nil
		}
	}
	// Each update accounts for a load and a store.
	if 2*len(updates) < len(accesses) {
		return nil
	}
	return updates
}

// elementAccesses returns the loads and stores of a reduction's elements through an address, and whether
// the address is used for nothing else.
func elementAccesses(uses flow.Uses, private *ir.Private, address ir.Value) (accesses []ir.Op, areAll bool) {
	for _, user := range uses[address] {
		_, isLoad := user.(*ir.Load)
		switch store, isStore := user.(*ir.Store); {
		case flow.Base(user) == address || isLoad && address == ir.Value(private) && private.IsSectionOfPointer():
			more, areAll := elementAccesses(uses, private, user)
			if !areAll {
				return nil, false
			}
			accesses = append(accesses, more...)
		case isLoad || isStore && store.Value != address:
			accesses = append(accesses, user)
		default:
			return nil, false
		}
	}
	return accesses, true
}

// tally gives a block one copy of an array of integers, in shared memory, which its threads update
// atomically. The order cannot show. An array that is too large for that takes the updates itself.
func (r *gangReductions) tally(private *ir.Private, updates map[*ir.Store]flow.Update) ir.Value {
	operator, b := private.Recipe.Operator, r.first
	ir.Expand(r.launch.gangs.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		if update, ok := updates[store]; ok {
			recipe.UpdateAtomically(b, operator, store.Address, update.Operand)
		} else {
			b.Append(store)
		}
		return nil
	})
	element, original, lower := private.Element().Innermost().Unqualified(), private.Var, sectionOffset(b, private.Operand)
	if private.IsSectionOfPointer() {
		original = b.Load(original)
	}
	bytes := pass.SectionBytes(b, private.Operand)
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
	if private.IsSectionOfPointer() {
		return b.Slot(target)
	}
	return target
}
