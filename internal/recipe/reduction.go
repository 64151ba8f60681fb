package recipe

import (
	"math/big"
	"slices"

	"accgo/internal/ir"
)

// operatorRule is one row of the table in section 2.5.15.
type operatorRule struct {
	accepts func(*ir.Type) bool
	// identity is nil where a copy starts at the value of its original.
	identity func(*ir.Type) ir.Value
}

func constant(n int64) func(*ir.Type) ir.Value {
	return func(t *ir.Type) ir.Value { return ir.Number(t, n) }
}

var operatorRules = map[ir.Operator]operatorRule{
	ir.Add:        {(*ir.Type).IsArithmetic, constant(0)},
	ir.Mul:        {(*ir.Type).IsArithmetic, constant(1)},
	ir.Max:        {(*ir.Type).IsReal, func(t *ir.Type) ir.Value { return extreme(t, true) }},
	ir.Min:        {(*ir.Type).IsReal, func(t *ir.Type) ir.Value { return extreme(t, false) }},
	ir.MaxNumber:  {(*ir.Type).IsReal, nil},
	ir.MinNumber:  {(*ir.Type).IsReal, nil},
	ir.And:        {(*ir.Type).IsInteger, constant(-1)},
	ir.Or:         {(*ir.Type).IsInteger, constant(0)},
	ir.Xor:        {(*ir.Type).IsInteger, constant(0)},
	ir.LogicalAnd: {(*ir.Type).IsArithmetic, constant(1)},
	ir.LogicalOr:  {(*ir.Type).IsArithmetic, constant(0)},
}

// extreme returns the least or the largest value of a real type.
func extreme(t *ir.Type, least bool) ir.Value {
	switch {
	case t.Kind == ir.FloatKind:
		return ir.Infinity(t, least)
	case !t.Signed && least:
		return ir.Number(t, 0)
	case !t.Signed:
		return ir.Number(t, -1)
	}
	value := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()-1))
	if !least {
		value.Sub(value, big.NewInt(1))
	}
	return ir.NewIntConst(t, value)
}

// Unsuitable returns a type within t that the operator cannot reduce, or nil.
func Unsuitable(operator ir.Operator, t *ir.Type) *ir.Type {
	t = t.Innermost()
	if t.Kind != ir.RecordKind || t.Record.IsUnion {
		if operatorRules[operator].accepts(t) {
			return nil
		}
		return t
	}
	for _, field := range t.Record.Fields {
		if unsuitable := Unsuitable(operator, field.Type); unsuitable != nil {
			return unsuitable
		}
	}
	return nil
}

// Start returns the value that a private copy of a scalar starts with, given the original's address.
func Start(b *ir.Builder, operator ir.Operator, original ir.Value) ir.Value {
	if !hasIdentity(operator) {
		return b.Load(original)
	}
	return Identity(b, operator, original.Type().Elem)
}

func hasIdentity(operator ir.Operator) bool { return operatorRules[operator].identity != nil }

// Identity returns the value that leaves any other unchanged under one of the operators of a clause.
func Identity(b *ir.Builder, operator ir.Operator, t *ir.Type) ir.Value {
	if t.Kind == ir.ComplexKind {
		return b.Convert(Identity(b, operator, t.Elem), t)
	}
	return operatorRules[operator].identity(t.Unqualified())
}

// Combine applies a reduction operator to two scalars of one type.
func Combine(b *ir.Builder, operator ir.Operator, x, y ir.Value) ir.Value {
	t := x.Type()
	switch {
	case operator == ir.LogicalAnd:
		return b.Convert(b.Binary(ir.And, b.Convert(x, ir.Bool), b.Convert(y, ir.Bool)), t)
	case operator == ir.LogicalOr || operator == ir.Add && t.Kind == ir.BoolKind:
		return b.Convert(b.Binary(ir.Or, b.Convert(x, ir.Bool), b.Convert(y, ir.Bool)), t)
	case operator == ir.Max:
		return b.Larger(y, x)
	case operator == ir.Min:
		return b.Smaller(y, x)
	case operator == ir.MaxNumber || operator == ir.MinNumber:
		return b.Intrinsic(string(operator), x, y)
	case t.Kind == ir.ComplexKind && operator == ir.Mul:
		return b.ComplexProduct(x, y)
	case t.Kind == ir.ComplexKind:
		xr, xi := b.Parts(x)
		yr, yi := b.Parts(y)
		return b.Complex(b.Binary(operator, xr, yr), b.Binary(operator, xi, yi))
	}
	return b.Binary(operator, x, y)
}

// scalar is one scalar within an object. A member may be a bit-field or be packed.
type scalar struct {
	address ir.Value
	field   ir.Field
	access  ir.Access
}

// eachScalar visits the scalars in objects of one type, side by side.
func (b *builder) eachScalar(objects []scalar, visit func([]scalar)) {
	each := func(part func(scalar) scalar) {
		parts := make([]scalar, len(objects))
		for i, object := range objects {
			parts[i] = part(object)
		}
		b.eachScalar(parts, visit)
	}
	switch t := objects[0].address.Type().Elem; t.Kind {
	case ir.ArrayKind:
		b.Count(ir.Index(0), ir.Index(max(t.Len, 0)), func(i ir.Value) {
			each(func(s scalar) scalar { return scalar{address: b.Stride(b.Decay(s.address), i), access: s.access} })
		})
	case ir.RecordKind:
		for i, field := range t.Record.Fields {
			each(func(s scalar) scalar {
				if t.Align() < field.Type.Align() || field.Offset%field.Type.Align() != 0 {
					s.access.Align = 1
				}
				return scalar{b.Member(s.address, i), field, s.access}
			})
		}
	default:
		objects = slices.Clone(objects)
		for i := range objects {
			if objects[i].address.Type().Elem.IsPacked() {
				objects[i].access.Align = 1
			}
		}
		visit(objects)
	}
}

func (b *builder) read(s scalar) ir.Value {
	if s.field.Width > 0 {
		return b.ReadBits(s.address, s.field, s.access)
	}
	return ir.Emit(&b.Builder, s.address.Type().Elem.Unqualified(), &ir.Load{Address: s.address, Access: s.access})
}

func (b *builder) write(value ir.Value, s scalar) {
	if s.field.Width > 0 {
		b.WriteBits(value, s.address, s.field, s.access)
	} else {
		ir.Do(&b.Builder, &ir.Store{Value: value, Address: s.address, Access: s.access})
	}
}

func (b *builder) setIdentity(address ir.Value) {
	b.eachScalar([]scalar{{address: address}}, func(at []scalar) {
		operator, t := b.recipe.Operator, at[0].address.Type().Elem
		identity := Identity(&b.Builder, operator, t)
		if width := at[0].field.Width; width > 0 && (operator == ir.Max || operator == ir.Min) {
			identity = b.Binary(ir.ShiftRight, identity, ir.Number(identity.Type(), int64(t.Bits())-width))
		}
		b.write(identity, at[0])
	})
}

func (b *builder) combineInto(original, private ir.Value) {
	b.eachScalar([]scalar{{address: original}, {address: private}}, func(at []scalar) {
		b.write(Combine(&b.Builder, b.recipe.Operator, b.read(at[0]), b.read(at[1])), at[0])
	})
}

// ChangeScalars replaces each scalar in an object.
func ChangeScalars(outer *ir.Builder, object ir.Value, change func(b *ir.Builder, v ir.Value) ir.Value) {
	b := &builder{Builder: *outer}
	b.eachScalar([]scalar{{address: object}}, func(at []scalar) { b.write(change(&b.Builder, b.read(at[0])), at[0]) })
}

// MostMembers limits the members of a struct in a reduction, with those of its own structs.
// A recipe has code for each.
const MostMembers = 4096

// CountMembers counts a type's members as far as MostMembers, and one more.
func CountMembers(t *ir.Type) (count int) {
	t = t.Innermost()
	if t.Kind != ir.RecordKind {
		return 0
	}
	for _, field := range t.Record.Fields {
		count += 1 + CountMembers(field.Type)
		if count > MostMembers {
			return MostMembers + 1
		}
	}
	return count
}
