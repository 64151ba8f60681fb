package simd

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// Small questions about ops and types.

func is[O ir.Op](o ir.Op) bool {
	_, ok := o.(O)
	return ok
}

func anyOperand(o ir.Op, test func(ir.Value) bool) bool {
	return slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return test(*place) })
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

// isSpeculable reports whether an op is cheap, cannot fault, and changes nothing but variables.
func (c *code) isSpeculable(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return c.isVariable(o.Address) || isInVariable(o)
	case *ir.Store:
		return c.isVariable(o.Address)
	case *ir.Binary:
		return !divides(o) || isPositive(o.Y) || o.Type().Kind == ir.FloatKind
	case *ir.Intrinsic:
		return instructions[o.Name] && o.Name != "sqrt"
	case *ir.Cast, *ir.Compare, *ir.Select, *ir.PtrStride, *ir.GetMember:
		return true
	}
	return false
}

// isInVariable reports whether a load is of a member of a struct variable, or of a constant element of a local array.
func isInVariable(load *ir.Load) bool {
	address := load.Address
	if member, isMember := address.(*ir.GetMember); isMember && isSurelyDefined(load.Origin) {
		if flow.Base(member.Base) == nil && canonical.IsPlain(member.Base.Type().Elem.Record) {
			return true
		}
	}
	size, offset := address.Type().Elem.Size(), int64(0)
	for {
		if variable, isVariable := address.(*ir.Alloca); isVariable {
			return variable.Bytes == nil && offset >= 0 && offset+size <= variable.Type().Elem.Size()
		}
		step, isOp := address.(ir.Op)
		if !isOp {
			return false
		}
		bytes, isConstant := constantOffset(step)
		if !isConstant {
			return false
		}
		offset += bytes
		address = flow.Base(address)
	}
}

func isSurelyDefined(origin *ir.DevicePointer) bool {
	return origin != nil && origin.IsObject && !origin.Variable.IsWeak
}

func divides(o *ir.Binary) bool { return o.Operator == ir.Div || o.Operator == ir.Rem }

// isPositive reports whether a value is an integer constant above 0.
func isPositive(v ir.Value) bool {
	n, ok := ir.AsInt(v)
	return ok && n > 0
}

// isAddressOf reports whether an operand is the address that a load or store accesses.
func isAddressOf(user ir.Op, place *ir.Value) bool {
	switch access := user.(type) {
	case *ir.Load:
		return true
	case *ir.Store:
		return place == &access.Address
	}
	return false
}

func isPowerOfTwo(v ir.Value) bool {
	n, ok := ir.AsInt(v)
	return ok && n&(n-1) == 0
}

func isLongInteger(t *ir.Type) bool { return t.IsInteger() && t.Size() == 8 }

// isTrueLoop reports whether an op is a loop that may repeat.
func isTrueLoop(o ir.Op) bool {
	loop, ok := o.(*ir.For)
	return ok && !flow.RunsOnce(loop)
}
