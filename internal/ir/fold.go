package ir

import "math/big"

// Arithmetic on constants.

func convertConstant(v Value, to *Type) Value {
	switch c := v.(type) {
	case *IntConst:
		if to.Kind == FloatKind {
			return NewFloatConst(to, new(big.Float).SetInt(c.Value))
		}
		return NewIntConst(to, c.Value)
	case *FloatConst:
		switch {
		case to.Kind == FloatKind:
			return NewFloatConst(to, c.Value)
		case to.Kind == BoolKind:
			return Truth(c.Value == nil || c.Value.Sign() != 0)
		case c.Value != nil && !c.Value.IsInf():
			whole, _ := c.Value.Int(nil)
			return NewIntConst(to, whole)
		}
	}
	return nil
}

// isExactConversion reports whether a constant kept its value, and so raised no exception.
func isExactConversion(from, to Value) bool {
	order, ok := compareConstants(convertConstant(to, from.Type()), from)
	return from.Type().Kind != FloatKind && to.Type().Kind != FloatKind || ok && order == 0
}

func compareConstants(x, y Value) (order int, ok bool) {
	switch x := x.(type) {
	case *IntConst:
		if y, ok := y.(*IntConst); ok {
			return x.Value.Cmp(y.Value), true
		}
	case *FloatConst:
		if y, ok := y.(*FloatConst); ok && x.Value != nil && y.Value != nil {
			return x.Value.Cmp(y.Value), true
		}
	}
	return 0, false
}

var integerFolds = map[Operator]func(z, x, y *big.Int) *big.Int{
	Add: (*big.Int).Add, Sub: (*big.Int).Sub, Mul: (*big.Int).Mul, Div: (*big.Int).Quo, Rem: (*big.Int).Rem,
	And: (*big.Int).And, Or: (*big.Int).Or, Xor: (*big.Int).Xor,
	ShiftLeft:  func(z, x, y *big.Int) *big.Int { return z.Lsh(x, uint(y.Int64())) },
	ShiftRight: func(z, x, y *big.Int) *big.Int { return z.Rsh(x, uint(y.Int64())) },
}

var floatFolds = map[Operator]func(z, x, y *big.Float) *big.Float{
	Add: (*big.Float).Add, Sub: (*big.Float).Sub, Mul: (*big.Float).Mul, Div: (*big.Float).Quo,
}

// holdsFor reports whether a comparison is true of operands whose order is negative, 0 or positive.
func holdsFor(operator Operator, order int) bool {
	switch {
	case order < 0:
		return operator == Less || operator == LessEqual || operator == NotEqual
	case order > 0:
		return operator == Greater || operator == GreaterEqual || operator == NotEqual
	}
	return operator == Equal || operator == LessEqual || operator == GreaterEqual
}

// foldBinary returns the result if it needs no op, or nil.
func foldBinary(operator Operator, x, y Value) Value {
	if Is[*FloatConst](x) && Is[*FloatConst](y) {
		return foldFloats(operator, x.(*FloatConst), y.(*FloatConst))
	}
	if Is[*IntConst](x) && Is[*IntConst](y) {
		return foldIntegers(operator, x.(*IntConst), y.(*IntConst))
	}
	switch {
	case isRightIdentity(operator, y):
		return x
	case IsInt(x, 0) && (operator == Add || operator == Or), IsInt(x, 1) && operator == Mul:
		return y
	case operator == Mul && (IsInt(x, 0) || IsInt(y, 0)):
		return Number(x.Type(), 0)
	}
	return nil
}

func isRightIdentity(operator Operator, y Value) bool {
	switch operator {
	case Add, Sub, Or, ShiftLeft, ShiftRight:
		return IsInt(y, 0)
	case Mul, Div:
		return IsInt(y, 1)
	}
	return false
}

func foldFloats(operator Operator, x, y *FloatConst) Value {
	if !isFinite(x) || !isFinite(y) || operator == Div && y.Value.Sign() == 0 {
		return nil
	}
	// With more than twice the digits, rounding twice gives what rounding once would.
	return NewFloatConst(x.typ, floatFolds[operator](new(big.Float).SetPrec(256), x.Value, y.Value))
}

// foldIntegers leaves what is undefined to run time, where it may never happen.
func foldIntegers(operator Operator, x, y *IntConst) Value {
	switch operator {
	case Div, Rem:
		if y.Value.Sign() == 0 {
			return nil
		}
	case ShiftLeft, ShiftRight:
		if y.Value.Sign() < 0 || y.Value.Cmp(big.NewInt(int64(x.typ.Bits()))) >= 0 {
			return nil
		}
	}
	return NewIntConst(x.typ, integerFolds[operator](new(big.Int), x.Value, y.Value))
}

func isFinite(c *FloatConst) bool { return c.Value != nil && !c.Value.IsInf() }
