package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/recipe"
)

// A tally is a reduction of an array of integers that is treated as a histogram is in CUDA. A block has one copy in
// shared memory, which its threads update atomically. With integers, the order of the updates cannot show.

const (
	// smallestTally is the bytes of integers below which a block's threads would keep meeting at the same ones.
	smallestTally = 256
	// varyingTally is the bytes that a block sets aside for integers whose number is not constant.
	varyingTally = 8 << 10
	// largestTally is the most bytes that get a copy. A larger array takes the updates itself.
	largestTally = 16 << 10
)

var tallyOperators = []ir.Operator{ir.Add, ir.And, ir.Or, ir.Xor}

// tallyUpdates returns the stores to a plain, contiguous reduction of integers, if all that a body does with it is
// to apply the operator to its elements. Otherwise it returns nil.
func tallyUpdates(body *ir.Region, private *ir.Private) map[*ir.Store]flow.Update {
	operator, element := private.Recipe.Operator, private.Element().Innermost()
	isContiguous := len(private.Bounds) <= 1 && hasUnitStrides(private.Operand)
	hasAtomics := element.Kind == ir.IntKind && element.Size() >= 4 && element.Size() <= 8 && !element.IsPacked()
	if !private.Recipe.IsPlain || !isContiguous || !hasAtomics || !slices.Contains(tallyOperators, operator) {
		return nil
	}
	accesses, areAll := elementAccesses(flow.UsesIn(body), private, private)
	if !areAll || len(accesses) == 0 {
		return nil
	}
	updates := flow.ElementUpdates(body, func(o ir.Op) bool { return slices.Contains(accesses, o) })
	for store, update := range updates {
		isPlain := store.Access == ir.Access{Through: store.Through}
		if update.Operator != operator || !ir.Same(store.Value.Type(), element) || !isPlain {
			return nil
		}
	}
	// Each update accounts for a load and a store.
	if 2*len(updates) < len(accesses) {
		return nil
	}
	return updates
}

// elementAccesses returns the loads and stores of a reduction's elements through an address, and whether the address
// is used for nothing else.
func elementAccesses(uses flow.Uses, private *ir.Private, address ir.Value) (accesses []ir.Op, areAll bool) {
	holdsPointer := address == ir.Value(private) && private.IsSectionOfPointer()
	for _, user := range uses[address] {
		isLoad := ir.Is[*ir.Load](user)
		store, isStore := user.(*ir.Store)
		switch {
		case flow.Base(user) == address || isLoad && holdsPointer:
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

// tally makes a reduction's updates atomic, and returns what they are to update: the block's copy if the array fits
// in shared memory, and else the original.
func (r *gangCopies) tally(private *ir.Private, updates map[*ir.Store]flow.Update) ir.Value {
	operator, element := private.Recipe.Operator, private.Element().Innermost().Unqualified()
	makeAtomic(r.scope.Body, operator, updates)

	b, original := r.first, private.Var
	offset := sectionOffset(b, private.Operand)
	if private.IsSectionOfPointer() {
		original = b.Load(original)
	}
	bytes := pass.SectionBytes(b, private.Operand)
	reserved, isKnown := ir.AsInt(bytes)
	if !isKnown {
		reserved = varyingTally
	}
	if reserved > largestTally || !r.launch.fitsShared(ir.OneBlock, reserved, element) {
		return private.Var
	}
	counts := r.allocateShared(ir.OneBlock, reserved, element)
	fits := b.Compare(ir.LessEqual, bytes, ir.Index(reserved))
	length := b.Select(fits, b.Binary(ir.Div, bytes, ir.Index(element.Size())), ir.Index(0))
	identity := recipe.Identity(b, operator, element)
	countAcrossBlock(b, length, func(i ir.Value) { b.Store(identity, b.Stride(counts, i)) })
	r.barrier(b, ir.OneBlock)

	last := r.last
	r.barrier(last, ir.OneBlock)
	countAcrossBlock(last, length, func(i ir.Value) {
		count := last.Load(last.Stride(counts, i))
		last.If(last.Compare(ir.NotEqual, count, identity), func() {
			recipe.UpdateAtomically(last, operator, last.Stride(last.Offset(original, offset, element), i), count)
		}, nil)
	})

	biased := moveBy(b, counts, b.Binary(ir.Sub, ir.Index(0), offset))
	target := b.Select(fits, b.Convert(biased, original.Type()), original)
	if private.IsSectionOfPointer() {
		return b.Slot(target)
	}
	return target
}

func makeAtomic(body *ir.Region, operator ir.Operator, updates map[*ir.Store]flow.Update) {
	ir.Expand(body, func(b *ir.Builder, store *ir.Store) ir.Value {
		if update, ok := updates[store]; ok {
			recipe.UpdateAtomically(b, operator, store.Address, update.Operand)
		} else {
			b.Append(store)
		}
		return nil
	})
}

// countAcrossBlock builds a loop whose indexes the block's threads take in turn.
func countAcrossBlock(b *ir.Builder, length ir.Value, visit func(index ir.Value)) {
	space := &iterationSpace{counts: []ir.Value{length}}
	thread, threads := placeIn(b, ir.OneBlock, ir.OneThread)
	space.stride(b, thread, length, threads, func(index ir.Value, _ []ir.Value) { visit(index) })
}
