package ir

// IsStrict reports whether an op's use of the floating-point environment is part of the program's meaning, as
// under FENV_ACCESS. Such an op is not folded, moved, repeated or dropped. It prints with "strict".
func IsStrict(o Op) bool { return o.base().isStrict }

// SetStrict changes what IsStrict says of an op.
func SetStrict(o Op, isStrict bool) { o.base().isStrict = isStrict }

// MayRaise reports whether an op may raise a floating-point exception, and so trap where the program asks for that.
func MayRaise(o Op) bool {
	isFloat := func(v Value) bool { return v.Type().Lane().Kind == FloatKind }
	switch o := o.(type) {
	case *Binary:
		return isFloat(o)
	case *Compare:
		return isFloat(o.X)
	case *Cast:
		return !o.KeepsBits && (isFloat(o) || isFloat(o.Value)) && !Same(o.Type(), o.Value.Type())
	case *Intrinsic:
		return isFloat(o) && o.Name != "fneg" && o.Name != "fabs" && o.Name != "copysign"
	}
	return false
}
