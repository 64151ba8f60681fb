package simd

import (
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// update has the lanes take turns.
func (e *emitter) update(o *prepared.Update) {
	values := e.spill(e.vector(o.Value))
	if e.mask == nil && e.Lanes <= mostUnrolledLanes && e.mayUsePieces(o.Address) {
		addressOf := e.pieces(o.Address)
		for lane := range e.Lanes {
			e.updateLane(o, addressOf(lane), e.Load(values.at(ir.Index(lane))))
		}
		return
	}
	addressOf := e.laneAddresses(o.Address)
	e.eachActiveLane(func(lane ir.Value) { e.updateLane(o, addressOf(lane), e.Load(values.at(lane))) })
}

func (e *emitter) updateLane(o *prepared.Update, address, value ir.Value) {
	t := o.Value.Type()
	if o.Ordering == ir.NotAtomic {
		old := ir.Emit(e.Builder, t, &ir.Load{Address: address, Access: laneAccess(o.Access, t)})
		ir.Do(e.Builder, &ir.Store{Value: e.Binary(o.Operator, old, value), Address: address, Access: old.Access})
		return
	}
	body := ir.NewRegion(t)
	e.Into(body, func() { body.Result = e.Binary(o.Operator, body.Params[0], value) })
	ir.Emit(e.Builder, t, &ir.AtomicUpdate{Address: address, Ordering: o.Ordering, Tally: o.Tally, Body: body})
}
