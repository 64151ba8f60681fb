package canonical

import (
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// HostPart is the real or imaginary part of a complex product or quotient that the host's library makes.
// In a body it is an Intrinsic of the four parts of the operands.
type HostPart struct {
	Thunk     *ir.Global
	Imaginary bool
}

// IsRare holds for products, which go to the library only if the plain formula gives NaN.
func (h HostPart) IsRare() bool { return strings.HasPrefix(h.Thunk.Host.Arithmetic, "multiply") }

// splitHostArithmetic replaces a call that takes the addresses of a complex result and two operands.
func (s *structurer) splitHostArithmetic(b *ir.Builder, call *ir.Call) bool {
	thunk, ok := call.Callee.(*ir.Global)
	if !ok || thunk.Host == nil || thunk.Host.Arithmetic == "" || len(call.Args) != 3 {
		return false
	}
	result := flow.Root(call.Args[0])
	if t := result.Type().Elem; t.Kind != ir.ComplexKind || t.Elem.Kind != ir.FloatKind {
		return false
	}
	xr, xi := b.Parts(b.Load(flow.Root(call.Args[1])))
	yr, yi := b.Parts(b.Load(flow.Root(call.Args[2])))
	part := func(suffix string, imaginary bool) ir.Value {
		s.hostParts[thunk.Name+suffix] = HostPart{thunk, imaginary}
		return ir.Emit(b, xr.Type(), &ir.Intrinsic{Name: thunk.Name + suffix, Args: []ir.Value{xr, xi, yr, yi}})
	}
	b.Store(b.Complex(part(".real", false), part(".imag", true)), result)
	return true
}

// partsAt returns the addresses of the two parts of a complex object.
func partsAt(b *ir.Builder, address ir.Value) (re, im ir.Value) {
	re = b.Convert(address, ir.PointerTo(address.Type().Elem.Elem))
	return re, b.Stride(re, ir.Index(1))
}

// splitComplex makes each op on complex values a pair of ops on their parts.
func splitComplex(r *ir.Region) {
	r.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		switch o := o.(type) {
		case *ir.Load:
			if t := o.Type(); t.Kind == ir.ComplexKind {
				re, im := partsAt(b, o.Address)
				load := func(part ir.Value) ir.Value {
					return ir.Emit(b, t.Elem, &ir.Load{Address: part, Access: partAccess(o.Access)})
				}
				return b.Complex(load(re), load(im))
			}
		case *ir.Store:
			if o.Value.Type().Kind == ir.ComplexKind {
				re, im := partsAt(b, o.Address)
				x, y := b.Parts(o.Value)
				ir.Do(b, &ir.Store{Value: x, Address: re, Access: partAccess(o.Access)})
				ir.Do(b, &ir.Store{Value: y, Address: im, Access: partAccess(o.Access)})
				return nil
			}
		case *ir.Select:
			if o.Type().Kind == ir.ComplexKind {
				thenRe, thenIm := b.Parts(o.Then)
				elseRe, elseIm := b.Parts(o.Else)
				return b.Complex(b.Select(o.Condition, thenRe, elseRe), b.Select(o.Condition, thenIm, elseIm))
			}
		case *ir.ComplexPart:
			re, im := b.Parts(o.Value)
			if o.Imaginary {
				return im
			}
			return re
		}
		b.Append(o)
		return nil
	})
}

func partAccess(whole ir.Access) ir.Access {
	whole.Align = 1
	whole.MayAlias = true
	return whole
}
