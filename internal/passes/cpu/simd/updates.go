package simd

import (
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

func (e *emitter) update(o *prepared.Update) {
	t := o.Value.Type()
	addressOf := e.laneAddresses(o.Address)
	values := e.spill(e.vector(o.Value))
	e.eachActiveLane(func(lane ir.Value) {
		address, value := addressOf(lane), e.Load(values.at(lane))
		if o.Ordering == ir.NotAtomic {
			old := ir.Emit(e.Builder, t, &ir.Load{Address: address, Access: laneAccess(o.Access, t)})
			ir.Do(e.Builder, &ir.Store{Value: e.Binary(o.Operator, old, value), Address: address, Access: old.Access})
			return
		}
		body := ir.NewRegion(t)
		e.Into(body, func() { body.Result = e.Binary(o.Operator, body.Params[0], value) })
		ir.Emit(e.Builder, t, &ir.AtomicUpdate{Address: address, Ordering: o.Ordering, Tally: o.Tally, Body: body})
	})
}
