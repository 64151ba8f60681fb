package tidy

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// simplify is a step of Region.Rewrite.
func (t tidier) simplify(b *ir.Builder, o ir.Op) (simpler ir.Value) {
	switch o := o.(type) {
	case *ir.Cast:
		simpler = simplerCast(b, o)
	case *ir.Load:
		if !t.isAtomic[o] {
			simpler = loadThroughChoice(b, o)
		}
	case *ir.Select:
		simpler = truthOf(b, o.Condition, o.Then, o.Else)
	case *ir.Binary:
		simpler = t.simplerBinary(b, o)
	case *ir.Compare:
		simpler = t.simplerComparison(b, o)
	case *ir.If:
		return simplerConditional(b, o)
	}
	if simpler != nil {
		return simpler
	}
	return b.Refold(o)
}

// simplerCast removes the conversions that only gave LLVM's integers a sign, or its pointers a type.
func simplerCast(b *ir.Builder, cast *ir.Cast) ir.Value {
	to := cast.Type()
	inner, isCast := cast.Value.(*ir.Cast)
	if ir.Same(cast.Value.Type(), to) && !to.Lane().IsPacked() && !ir.IsStrict(cast) {
		return cast.Value
	}
	if !isCast {
		return nil
	}
	from, middle := inner.Value.Type(), inner.Type()
	isWord := func(t *ir.Type) bool { return t.Kind == ir.PointerKind || t.Kind == ir.IntKind && t.Size() == 8 }
	switch {
	case cast.KeepsBits || inner.KeepsBits:
		if cast.KeepsBits && inner.KeepsBits && ir.Same(from, to) {
			return inner.Value
		}
	case from.Kind == ir.PointerKind && to.Kind == ir.PointerKind && isWord(middle) && ir.Same(from, to):
		return inner.Value
	case from.Kind == ir.PointerKind && to.Kind == ir.PointerKind && middle.Kind == ir.PointerKind:
		// An array's first element stays that, by way of any other type.
		if isDecay := from.Elem.Kind == ir.ArrayKind && ir.Same(from.Elem.Elem, middle.Elem); !isDecay {
			return b.Convert(inner.Value, to)
		}
	case from.Kind == ir.BoolKind && middle.Kind == ir.IntKind,
		from.Kind == ir.PointerKind && middle.Kind == ir.IntKind && to.Kind == ir.IntKind && to.Size() == middle.Size(),
		from.Kind == ir.IntKind && middle.Kind == ir.IntKind && to.Kind == ir.IntKind && to.Size() <= middle.Size():
		return b.Convert(inner.Value, to)
	}
	return nil
}

// truthOf returns what a choice between true and false comes to, or nil for any other.
func truthOf(b *ir.Builder, condition, then, otherwise ir.Value) ir.Value {
	switch {
	case then.Type().Kind != ir.BoolKind:
	case ir.IsInt(then, 1) && ir.IsInt(otherwise, 0):
		return condition
	case ir.IsInt(then, 0) && ir.IsInt(otherwise, 1):
		return b.Not(condition)
	}
	return nil
}

func simplerConditional(b *ir.Builder, o *ir.If) ir.Value {
	switch {
	case ir.Is[*ir.IntConst](o.Condition) && !flow.HasEntry(flow.Alone(o)):
		taken := o.Then
		if ir.IsInt(o.Condition, 0) {
			taken = o.Else
		}
		if taken == nil {
			return nil
		}
		b.Append(taken.Ops...)
		return taken.Result
	case o.Type().Kind != ir.VoidKind && len(o.Then.Ops)+len(o.Else.Ops) == 0:
		return b.Select(o.Condition, o.Then.Result, o.Else.Result)
	}
	b.Append(o)
	return nil
}

var denials = map[ir.Operator]ir.Operator{
	ir.Equal: ir.NotEqual, ir.NotEqual: ir.Equal, ir.Less: ir.GreaterEqual, ir.GreaterEqual: ir.Less,
	ir.Greater: ir.LessEqual, ir.LessEqual: ir.Greater,
}

func isNegation(o *ir.Binary) bool {
	return o.Operator == ir.Xor && o.Type().Kind == ir.BoolKind && ir.IsInt(o.Y, 1)
}

func (t tidier) simplerBinary(b *ir.Builder, o *ir.Binary) ir.Value {
	switch x := o.X.(type) {
	case *ir.Binary:
		isUndone := o.Operator == ir.Div && x.Operator == ir.Mul && x.NoWrap && areEqualNumbers(o.Y, x.Y)
		if isUndone || isNegation(o) && isNegation(x) {
			return x.X
		}
	case *ir.Compare:
		if isNegation(o) && x.X.Type().Kind != ir.FloatKind {
			return b.Compare(denials[x.Operator], x.X, x.Y)
		}
	case *ir.Cast:
		if x.Value.Type().Kind == ir.BoolKind && o.Operator == ir.And && ir.IsInt(o.Y, 1) {
			return x
		}
		if y, isCast := o.Y.(*ir.Cast); isCast && o.Operator == ir.Sub && ir.Same(o.Type(), ir.Long) {
			// This is how clang subtracts pointers.
			if i, j := t.indexesInOneArray(b, x.Value, y.Value); i != nil {
				return b.Exact(ir.Mul, b.Exact(ir.Sub, i, j), ir.Index(x.Value.Type().Elem.Size()))
			}
		}
	}
	return nil
}

func areEqualNumbers(x, y ir.Value) bool {
	n, isConstant := ir.AsInt(x)
	return isConstant && n > 0 && ir.IsInt(y, n)
}

func (t tidier) simplerComparison(b *ir.Builder, o *ir.Compare) ir.Value {
	if i, j := t.indexesInOneArray(b, o.X, o.Y); i != nil {
		return b.Compare(o.Operator, i, j)
	}
	if cast, isCast := o.X.(*ir.Cast); isCast && cast.Value.Type().Kind == ir.BoolKind && ir.IsInt(o.Y, 0) {
		if o.Operator == ir.NotEqual {
			return cast.Value
		}
	}
	return t.orderingOf(b, o)
}

// orderingOf turns "(x <=> y) < 0", which is how C++20 compares iterators, into "x < y". It returns nil for any other
// comparison. Clang's form of the three-way comparison is "x == y ? 0 : x < y ? -1 : 1".
func (t tidier) orderingOf(b *ir.Builder, o *ir.Compare) ir.Value {
	order := o.X
	if cast, isCast := order.(*ir.Cast); isCast && cast.Type().Signed && cast.Value.Type().Signed {
		order = cast.Value
	}
	outer, _ := order.(*ir.Select)
	if outer == nil || !order.Type().Signed || !ir.IsInt(o.Y, 0) || !ir.IsInt(outer.Then, 0) {
		return nil
	}
	inner, _ := outer.Else.(*ir.Select)
	if inner == nil || !ir.IsInt(inner.Then, -1) || !ir.IsInt(inner.Else, 1) {
		return nil
	}
	equal, _ := outer.Condition.(*ir.Compare)
	less, _ := inner.Condition.(*ir.Compare)
	if equal == nil || less == nil || equal.Operator != ir.Equal || less.Operator != ir.Less {
		return nil
	}
	if less.X.Type().Kind == ir.FloatKind || !t.areSame(equal.X, less.X) || !t.areSame(equal.Y, less.Y) {
		return nil
	}
	return b.Compare(o.Operator, less.X, less.Y)
}
