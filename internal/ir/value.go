package ir

import (
	"math/big"

	"accgo/internal/source"
)

// Value is an operand: an op's result, a region's parameter, a constant or a symbol.
type Value interface{ Type() *Type }

// Op is one operation. An op with no result has type Void.
type Op interface {
	Value
	Pos() source.Pos
	// Operands returns the places of the op's operands. Optional ones may hold nil.
	Operands() []*Value
	// Regions returns the op's regions. Optional ones may be nil.
	Regions() []*Region
	base() *op
}

type op struct {
	typ *Type
	pos source.Pos
	// isStrict is explained at IsStrict.
	isStrict bool
}

func (o *op) Type() *Type        { return o.typ }
func (o *op) Pos() source.Pos    { return o.pos }
func (o *op) Operands() []*Value { return nil }
func (o *op) Regions() []*Region { return nil }
func (o *op) base() *op          { return o }

// Region is a list of ops. If it has a Result, it yields that value at its end.
type Region struct {
	Params []*Param
	Ops    []Op
	Result Value
}

// Param is a parameter of a region.
type Param struct{ typ *Type }

func (p *Param) Type() *Type { return p.typ }

// NewRegion makes an empty region with parameters of the types.
func NewRegion(params ...*Type) *Region {
	region := &Region{}
	for _, t := range params {
		region.AddParam(t)
	}
	return region
}

// AddParam appends a parameter.
func (r *Region) AddParam(t *Type) *Param {
	r.Params = append(r.Params, &Param{t})
	return r.Params[len(r.Params)-1]
}

// IntConst is an integer, or a pointer with a known address. Its value is in its type's range.
type IntConst struct {
	typ   *Type
	Value *big.Int
}

func (c *IntConst) Type() *Type { return c.typ }

// FloatConst is a real number, rounded to its type. A nil Value is NaN.
type FloatConst struct {
	typ   *Type
	Value *big.Float
}

func (c *FloatConst) Type() *Type { return c.typ }

// NewIntConst makes a constant, wrapping the value into the type's range.
func NewIntConst(t *Type, value *big.Int) *IntConst {
	if t.Kind == BoolKind {
		return &IntConst{t, big.NewInt(int64(value.Sign() & 1))}
	}
	if value.Sign() >= 0 && value.BitLen() < t.Bits() {
		return &IntConst{t, value}
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()))
	wrapped := new(big.Int).Mod(value, modulus)
	if t.Signed && wrapped.BitLen() == t.Bits() {
		wrapped.Sub(wrapped, modulus)
	}
	return &IntConst{t, wrapped}
}

// NewFloatConst makes a constant, rounding the value as the format would.
func NewFloatConst(t *Type, value *big.Float) *FloatConst {
	if value == nil || value.IsInf() || value.Sign() == 0 {
		return &FloatConst{t, value}
	}
	// A subnormal number has fewer significant bits.
	lowest := 2 - t.Format.MaxExponent()
	precision := t.Format.Precision() - max(lowest-value.MantExp(nil), 0)
	rounded := new(big.Float)
	if precision > 0 {
		rounded.SetPrec(uint(precision)).Set(value)
	} else if precision == 0 && value.MinPrec() > 1 {
		rounded.SetMantExp(big.NewFloat(float64(value.Sign())), value.MantExp(nil))
	} else if value.Signbit() {
		rounded.Neg(rounded)
	}
	if rounded.MantExp(nil) > t.Format.MaxExponent()+1 {
		rounded.SetInf(value.Signbit())
	}
	return &FloatConst{t, rounded}
}

// Number returns a small constant of an integer, pointer or real floating type.
func Number(t *Type, n int64) Value {
	if t.Kind == FloatKind {
		return NewFloatConst(t, new(big.Float).SetInt64(n))
	}
	return NewIntConst(t, big.NewInt(n))
}

// Index returns a constant of type Long.
func Index(n int64) Value { return Number(Long, n) }

// Truth returns a constant of type Bool.
func Truth(value bool) Value {
	if value {
		return Number(Bool, 1)
	}
	return Number(Bool, 0)
}

// Infinity returns an infinite constant.
func Infinity(t *Type, negative bool) Value { return &FloatConst{t, new(big.Float).SetInf(negative)} }

// AsInt returns the value of an integer constant that fits in 64 bits.
func AsInt(v Value) (int64, bool) {
	if c, ok := v.(*IntConst); ok && c.Value.IsInt64() {
		return c.Value.Int64(), true
	}
	return 0, false
}

// IsInt reports whether v is the integer constant n.
func IsInt(v Value, n int64) bool {
	value, ok := AsInt(v)
	return ok && value == n
}

// IsNumber reports whether a value is the integer or floating constant n.
func IsNumber(v Value, n int64) bool {
	if c, isFloat := v.(*FloatConst); isFloat {
		return c.Value != nil && c.Value.Cmp(new(big.Float).SetInt64(n)) == 0
	}
	return IsInt(v, n)
}

// IsConstant reports whether v is a constant or a symbol, and so is visible everywhere.
func IsConstant(v Value) bool {
	switch v.(type) {
	case *IntConst, *FloatConst, Symbol:
		return true
	}
	return false
}

func places(groups [][]Value, singles ...*Value) []*Value {
	for _, group := range groups {
		for i := range group {
			singles = append(singles, &group[i])
		}
	}
	return singles
}

// Null is the null pointer.
var Null = Number(Address, 0)

// Is reports whether a value is of one type. It suits the functions of package slices.
func Is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

// Values returns ops or parameters as plain values.
func Values[V Value](items []V) (values []Value) {
	for _, item := range items {
		values = append(values, item)
	}
	return values
}
