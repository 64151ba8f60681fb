package simd

import (
	"math/big"

	"accgo/internal/ir"
)

// convertsByHalves reports whether a cast is from a long to a double, on an x86 that has no vector instruction for it.
func (p *Plan) convertsByHalves(o *ir.Cast) bool {
	isToDouble := o.Type().Kind == ir.FloatKind && o.Type().Format == ir.Binary64 && !o.KeepsBits
	return isToDouble && isLongInteger(o.Value.Type()) && p.machine.Bytes >= 32 && !p.machine.HasMasks
}

// longsAsDoubles puts each half of a long in the low bits of a power of two, and takes the powers away again. Only the
// last addition rounds.
func (e *emitter) longsAsDoubles(longs ir.Value) ir.Value {
	const bitsOf2To52, bitsOf2To84 = 0x433 << 52, 0x453 << 52
	highBits, excess := int64(bitsOf2To84), 0x1p84+0x1p52
	if longs.Type().Elem.Signed {
		highBits, excess = highBits|1<<31, excess+0x1p63
	}
	bits := e.Convert(longs, ir.Size)
	inPower := func(half ir.Value, power int64) ir.Value {
		joined := e.Binary(ir.Xor, half, e.splatNumber(ir.Size, power))
		return ir.Emit(e.Builder, ir.VectorOf(ir.Double, e.Lanes), &ir.Cast{Value: joined, KeepsBits: true})
	}
	low := inPower(e.Binary(ir.And, bits, e.splatNumber(ir.Size, 1<<32-1)), bitsOf2To52)
	high := inPower(e.Binary(ir.ShiftRight, bits, e.splatNumber(ir.Size, 32)), highBits)
	powers := e.Splat(ir.NewFloatConst(ir.Double, big.NewFloat(excess)), e.Lanes)
	return e.Binary(ir.Add, e.Binary(ir.Sub, high, powers), low)
}

// addressesAsLongs does a pointer's arithmetic again on integers. LLVM 22 makes invalid IR of the difference between
// two vectors of addresses that come from one scalar.
func (e *emitter) addressesAsLongs(pointer ir.Value) ir.Value {
	if s := e.shapes[pointer]; !s.varying && !s.guarded {
		return e.Binary(ir.Add, e.Splat(e.Convert(e.scalar(pointer), ir.Long), e.Lanes), e.ramp(ir.Long, s.stride))
	}
	switch o := pointer.(type) {
	case *ir.GetMember:
		return e.Binary(ir.Add, e.addressesAsLongs(o.Base), e.splatNumber(ir.Long, o.Field().Offset))
	case *ir.PtrStride:
		bytes := e.Binary(ir.Mul, e.Convert(e.vector(o.Index), ir.Long), e.splatNumber(ir.Long, o.Type().Elem.Size()))
		return e.Binary(ir.Add, e.addressesAsLongs(o.Base), bytes)
	case *ir.Cast:
		if o.Value.Type().Kind == ir.PointerKind {
			return e.addressesAsLongs(o.Value)
		}
	}
	return e.Convert(e.vector(pointer), ir.Long)
}
