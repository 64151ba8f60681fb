package simd

import "accgo/internal/ir"

// Small questions about ops and types.

func is[O ir.Op](o ir.Op) bool {
	_, ok := o.(O)
	return ok
}

// anyAccess reports whether the address of some load or store in a region passes a test.
func anyAccess(r *ir.Region, test func(address ir.Value) bool) bool {
	return r.Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			return test(o.Address)
		case *ir.Store:
			return test(o.Address)
		}
		return false
	})
}

func isPowerOfTwo(v ir.Value) bool {
	n, ok := ir.AsInt(v)
	return ok && n&(n-1) == 0
}

func isLongInteger(t *ir.Type) bool { return t.IsInteger() && t.Size() == 8 }
