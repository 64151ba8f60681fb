package prepared

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// Small questions about ops.

func is[O ir.Op](o ir.Op) bool { return ir.Is[O](o) }

// AnyOperand reports whether some operand of an op passes a test.
func AnyOperand(o ir.Op, test func(ir.Value) bool) bool {
	return slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return test(*place) })
}

// IsSpeculable reports whether an op is cheap, cannot fault, and changes nothing but variables.
func (c *Code) IsSpeculable(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return c.IsVariable(o.Address) || isInVariable(o)
	case *ir.Store:
		return c.IsVariable(o.Address)
	case *ir.Binary:
		return !Divides(o) || IsPositive(o.Y) || o.Type().Kind == ir.FloatKind
	case *ir.Intrinsic:
		return IsInstruction(o) && o.Name != "sqrt"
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
		bytes, isConstant := ConstantOffset(step)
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

// Divides reports whether an op is a quotient or a remainder.
func Divides(o *ir.Binary) bool { return o.Operator == ir.Div || o.Operator == ir.Rem }

// IsPositive reports whether a value is an integer constant above 0.
func IsPositive(v ir.Value) bool {
	n, ok := ir.AsInt(v)
	return ok && n > 0
}

// IsAddressOf reports whether an operand is the address that a load or store accesses.
func IsAddressOf(user ir.Op, place *ir.Value) bool {
	switch access := user.(type) {
	case *ir.Load:
		return true
	case *ir.Store:
		return place == &access.Address
	}
	return false
}

// IsTrueLoop reports whether an op is a loop that may repeat.
func IsTrueLoop(o ir.Op) bool {
	loop, ok := o.(*ir.For)
	return ok && !flow.RunsOnce(loop)
}

// IsExact reports whether an integer operation gives the same address as it would on Longs.
func IsExact(o *ir.Binary) bool { return o.NoWrap && o.Type().Signed || o.Type().Size() == 8 }

// ExtendsToLong reports whether a cast makes 64 bits of an integer.
func ExtendsToLong(o *ir.Cast) bool {
	return o.Value.Type().Kind == ir.IntKind && o.Type().Size() == 8 && !o.KeepsBits
}
