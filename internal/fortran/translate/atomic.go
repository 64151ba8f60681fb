package translate

import (
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// atomic translates an atomic construct, on the device or on the host.
func (t *translator) atomic(o *mlir.Op) {
	var read, change *mlir.Op
	parts := []*mlir.Op{o}
	if o.Is("acc.atomic.capture") {
		parts = o.Entry().Ops
	}
	readsOld := false
	for _, part := range parts {
		switch {
		case part.Is("acc.atomic.read"):
			read, readsOld = part, change == nil
		case part.Is(fir.Atomics...):
			change = part
		case !isEnd(part):
			t.translate(part)
		}
	}
	t.At = t.file.At(o)
	var captured ir.Value
	if change == nil {
		captured = t.atomicRead(t.address(t.place(read.Operands[0])))
	} else if captured = t.atomicChange(change, read != nil); read != nil && !readsOld {
		captured = t.newValue(change, captured)
	}
	if read != nil {
		from, to := t.place(read.Operands[0]), t.place(read.Operands[1])
		t.Store(t.convertScalar(captured, from.element, to.element), t.address(to))
	}
}

// fitsProcessor reports whether an access can be atomic without a lock.
func fitsProcessor(address ir.Value) bool {
	target := address.Type().Elem
	return target.Kind != ir.ComplexKind && target.Size() <= ir.Long.Size()
}

func (t *translator) underLock(address ir.Value, body func() ir.Value) ir.Value {
	result := t.Temporary(address.Type().Elem)
	ir.Do(&t.Builder, &ir.Critical{Address: address, Body: t.Block(func() { t.Store(body(), result) })})
	return t.Load(result)
}

func (t *translator) atomicRead(address ir.Value) ir.Value {
	if !fitsProcessor(address) {
		return t.underLock(address, func() ir.Value { return t.Load(address) })
	}
	return ir.Emit(&t.Builder, address.Type().Elem, &ir.Load{Address: address, Access: ir.Access{Ordering: ir.Relaxed}})
}

// atomicChange translates a write or an update. It returns the old value, if that is wanted.
func (t *translator) atomicChange(o *mlir.Op, wantsOld bool) ir.Value {
	address := t.address(t.place(o.Operands[0]))
	target := address.Type().Elem.Unqualified()
	switch {
	case !fitsProcessor(address):
		return t.underLock(address, func() ir.Value {
			old := t.Load(address)
			t.Store(t.newValue(o, old), address)
			return old
		})
	case o.Is("acc.atomic.write") && !wantsOld:
		ir.Do(&t.Builder, &ir.Store{Value: t.newValue(o, nil), Address: address, Access: ir.Access{Ordering: ir.Relaxed}})
		return nil
	}
	update := &ir.AtomicUpdate{Address: address, Ordering: ir.Relaxed, Body: ir.NewRegion(target)}
	t.Into(update.Body, func() { update.Body.Result = t.newValue(o, update.Body.Params[0]) })
	return ir.Emit(&t.Builder, target, update)
}

func (t *translator) newValue(o *mlir.Op, old ir.Value) (result ir.Value) {
	if o.Is("acc.atomic.write") {
		return t.convertScalar(t.scalar(o.Operands[1]), t.types.Of(o.Operands[1]), t.place(o.Operands[0]).element)
	}
	t.values[o.Entry().Arguments[0]] = old
	t.body(o.Regions[0], func(yielded []*mlir.Value) { result = t.scalar(yielded[0]) })
	return result
}
