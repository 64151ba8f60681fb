package simd

import "accgo/internal/ir"

// Code that handles the lanes one at a time.

// lanePlace is a vector on the stack.
type lanePlace struct {
	*ir.Builder
	whole ir.Value
}

func (e *emitter) spill(vector ir.Value) lanePlace { return lanePlace{e.Builder, e.Slot(vector)} }

func (p lanePlace) at(lane ir.Value) ir.Value {
	return p.Stride(p.Convert(p.whole, ir.PointerTo(p.whole.Type().Elem.Elem)), lane)
}

// laneAddresses returns what builds the address of one lane.
func (e *emitter) laneAddresses(address ir.Value) func(lane ir.Value) ir.Value {
	s := e.shapes[address]
	if s.varying || s.guarded {
		pointers := e.spill(e.pointers(address))
		return func(lane ir.Value) ir.Value { return e.Load(pointers.at(lane)) }
	}
	return func(lane ir.Value) ir.Value {
		at := e.advance(e.asBytes(e.scalar(address)), e.Binary(ir.Mul, lane, ir.Index(s.stride)))
		return e.Convert(at, ir.PointerTo(inMemory(address.Type().Elem)))
	}
}

// mostUnrolledLanes is the longest loop over lanes that LLVM is free to unroll.
const mostUnrolledLanes = 16

// eachActiveLane builds a loop over the numbers of the active lanes, in order.
func (e *emitter) eachActiveLane(body func(lane ir.Value)) {
	if e.mask == nil {
		loop := e.Count(ir.Index(0), ir.Index(e.Lanes), body)
		loop.AsWritten = e.Lanes > mostUnrolledLanes
		return
	}
	// left has a bit for each lane that is yet to run.
	left := e.Slot(e.bitsOf(e.mask))
	anyLeft := func() ir.Value { return e.Convert(e.Load(left), ir.Bool) }
	runLowest := func() { body(e.Convert(e.Intrinsic("cttz", e.Load(left)), ir.Long)) }
	clearLowest := func() {
		e.Store(e.Binary(ir.And, e.Load(left), e.Binary(ir.Sub, e.Load(left), ir.Number(ir.Size, 1))), left)
	}
	loop := e.While(anyLeft, runLowest, clearLowest)
	loop.AsWritten = true
}

// lastActive returns a value as the last of the active iterations has it.
func (e *emitter) lastActive(v ir.Value) ir.Value {
	if e.shapes[v].isUniform() {
		return e.scalar(v)
	}
	lane := e.Binary(ir.Sub, ir.Number(ir.Size, 63), e.Intrinsic("ctlz", e.bitsOf(e.activeLanes())))
	return e.Extract(e.vector(v), lane)
}

// laneByLane builds a scalar op for each active lane.
func (e *emitter) laneByLane(args []ir.Value, op func(scalars []ir.Value) ir.Value) ir.Value {
	var places []lanePlace
	for _, arg := range args {
		places = append(places, e.spill(arg))
	}
	e.eachActiveLane(func(lane ir.Value) {
		var scalars []ir.Value
		for _, place := range places {
			scalars = append(scalars, e.Load(place.at(lane)))
		}
		e.Store(op(scalars), places[0].at(lane))
	})
	return e.Load(places[0].whole)
}
