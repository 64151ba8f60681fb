package lower

import (
	"accgo/internal/ir"
	"accgo/internal/token"
)

// Atomic accesses, by the processor's instructions or else under a lock.

// fitsProcessor reports whether a place can be accessed atomically without a lock.
func fitsProcessor(place operand) bool {
	isWholeAndAligned := place.field.Width == 0 && !place.isUnderAligned()
	return isWholeAndAligned && place.typ.Size() <= 8 && place.typ.Kind != ir.ComplexKind
}

// critical runs work under the lock of a place. Bit-fields share one lock, since they share bytes.
func (f *function) critical(place operand, work func()) {
	address := place.value
	if place.field.Width > 0 {
		address = ir.Number(ir.Address, 0)
	}
	ir.Do(&f.Builder, &ir.Critical{Address: address, Body: f.Block(work)})
}

func (f *function) atomicLoad(place operand, ordering ir.Ordering) ir.Value {
	if fitsProcessor(place) {
		place.access.Ordering = ordering
		return f.read(place)
	}
	value := f.Temporary(place.typ.Unqualified())
	f.critical(place, func() { f.Store(f.read(place), value) })
	return f.Load(value)
}

func (f *function) atomicStore(value ir.Value, place operand, ordering ir.Ordering) {
	if fitsProcessor(place) {
		place.access.Ordering = ordering
		f.write(value, place)
		return
	}
	f.critical(place, func() { f.write(value, place) })
}

// atomicModify is modify as one atomic step. change must have no side effects.
func (f *function) atomicModify(
	place operand, ordering ir.Ordering, at token.Pos, change update,
) (before, after operand) {
	t := place.typ.Unqualified()
	changed := func(old ir.Value) ir.Value {
		return f.convert(change(operand{typ: t, value: old, field: place.field}), t, at).value
	}
	// Overflow is checked once the atomic step is over.
	replacement := func(old ir.Value) (value ir.Value) {
		f.unchecked(func() { value = changed(old) })
		return value
	}
	var old ir.Value
	if fitsProcessor(place) {
		body := ir.NewRegion(t)
		f.Into(body, func() { body.Result = replacement(body.Params[0]) })
		op := &ir.AtomicUpdate{Address: place.value, Ordering: ordering, Body: body}
		op.MayAlias = f.accessOf(place).MayAlias
		old = ir.Emit(&f.Builder, t, op)
	} else {
		slot := f.Temporary(t)
		f.critical(place, func() {
			f.Store(f.read(place), slot)
			f.write(replacement(f.Load(slot)), place)
		})
		old = f.Load(slot)
	}
	return scalar(old), f.asStored(changed(old), place)
}
