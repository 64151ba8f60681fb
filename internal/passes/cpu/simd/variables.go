package simd

import (
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// slotKey names one of the places that hold a variable. Its shape at a point says which is valid there,
// but the vector always is.
type slotKey struct {
	variable ir.Value
	kind     slotKind
	lanes    int64
}

type slotKind uint8

const (
	// uniformSlot holds the value of all lanes, baseSlot that of lane 0 of a linear value, and vectorSlot each lane's.
	uniformSlot slotKind = iota
	baseSlot
	vectorSlot
)

func (e *emitter) slot(variable ir.Value, kind slotKind) ir.Value {
	key := slotKey{variable, kind, e.Lanes}
	t := variable.Type().Elem.Unqualified()
	if e.slots[key] == nil {
		if kind == vectorSlot {
			t = ir.VectorOf(t, e.Lanes)
		} else if kind == baseSlot && t.Kind != ir.PointerKind {
			t = ir.Long
		}
		e.slots[key] = e.storage.Temporary(t)
	}
	return e.slots[key]
}

func (e *emitter) scalarSlot(variable ir.Value, s shape) ir.Value {
	if s.stride == 0 {
		return e.slot(variable, uniformSlot)
	}
	return e.slot(variable, baseSlot)
}

// placeObjects makes the storage of each local object, with the lanes interleaved.
func (e *emitter) placeObjects() {
	for _, local := range e.Locals {
		if e.Objects[local] {
			copies := ir.ArrayOf(local.Type().Elem, e.Lanes).Aligned(e.machine.Bytes)
			e.scalars[local] = e.Convert(e.storage.Temporary(copies), local.Type())
		}
	}
}

func (e *emitter) loadVariable(o *ir.Load) {
	if s := e.shapes[o]; s.varying {
		e.setVector(o, e.Load(e.slot(o.Address, vectorSlot)))
	} else {
		e.scalars[o] = e.Load(e.scalarSlot(o.Address, s))
	}
}

func (e *emitter) storeVariable(o *ir.Store) {
	if s := e.shapes[o.Value].stored(); !s.varying {
		e.Store(e.scalar(o.Value), e.scalarSlot(o.Address, s))
	}
	value := e.vector(o.Value)
	slot := e.slot(o.Address, vectorSlot)
	if e.mask != nil && e.preserved.Has(e.Variables.Number(o.Address)) {
		value = e.Select(e.mask, value, e.Load(slot))
	}
	e.Store(value, slot)
}

// removeUnreadSlots drops the stores to those slots whose values reach no effect. Liveness would keep a slot that
// feeds only itself, as the vector of a uniform counter does.
func removeUnreadSlots(r *ir.Region, slots map[ir.Value]bool) {
	storesTo := map[ir.Value][]ir.Value{}
	var work []ir.Value
	for _, o := range ir.All[ir.Op](r) {
		if store, ok := o.(*ir.Store); ok && slots[store.Address] {
			storesTo[store.Address] = append(storesTo[store.Address], store)
		} else if o.Type().Kind == ir.VoidKind || !ir.IsPure(o) {
			work = append(work, o)
		}
	}
	needed := map[ir.Value]bool{}
	for i := 0; i < len(work); i++ {
		o, isOp := work[i].(ir.Op)
		if !isOp || needed[o] {
			continue
		}
		needed[o] = true
		work = append(work, storesTo[o]...)
		for _, place := range o.Operands() {
			work = append(work, *place)
		}
		for _, inner := range o.Regions() {
			if inner != nil {
				work = append(work, inner.Result)
			}
		}
	}
	prepared.RemoveStores(r, func(store *ir.Store) bool { return !needed[store] })
	r.RemoveUnused()
}
