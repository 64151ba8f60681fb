package simd

import "accgo/internal/ir"

// AVX2 takes every other element of two registers by one cheap shuffle, if the middle quarters of the result may be
// swapped. Putting them in order is slow. So arithmetic goes on in the swapped order, and only results are put right.
//
//	x = order(pick(a)); y = order(pick(b)); z = x + y    =>    z = order(pick(a) + pick(b))

// paysToSwap reports whether the lanes of a type fill one such register.
func (e *emitter) paysToSwap(t *ir.Type) bool {
	return e.machine.Bytes == 32 && !e.machine.HasMasks && t.Size() >= 4 && e.Lanes*t.Size() == e.machine.Bytes
}

// swappedLane returns the lane that changes places with one.
func (e *emitter) swappedLane(lane int64) int64 {
	quarter := e.Lanes / 4
	switch lane / quarter {
	case 1:
		return lane + quarter
	case 2:
		return lane - quarter
	}
	return lane
}

// unswap returns a vector in order, and remembers where it came from.
func (e *emitter) unswap(swapped ir.Value) ir.Value {
	inOrder := e.Shuffle(swapped, swapped, e.Lanes, e.swappedLane)
	e.swapped[inOrder] = swapped
	return inOrder
}

// elementwise builds an op that treats all lanes alike, in the swapped order if its operands are at hand in that.
func (e *emitter) elementwise(operands []ir.Value, build func(operands []ir.Value) ir.Value) ir.Value {
	var swapped []ir.Value
	isAnySwapped := false
	for _, operand := range operands {
		switch {
		case e.swapped[operand] != nil:
			swapped, isAnySwapped = append(swapped, e.swapped[operand]), true
		case ir.Is[*ir.Splat](operand):
			swapped = append(swapped, operand)
		}
	}
	if isAnySwapped && len(swapped) == len(operands) {
		return e.unswap(build(swapped))
	}
	return build(operands)
}
