package flow

import (
	"slices"

	"accgo/internal/ir"
)

// countedForm is a C loop that runs while "counter test bound", and adds step each time.
type countedForm struct {
	counter ir.Value
	test    ir.Operator
	// first is the counter as loaded for the test, and compared that in the bound's type.
	first, compared, bound ir.Value
	step                   ir.Value
	subtracts              bool
}

var mirrored = map[ir.Operator]ir.Operator{ir.Less: ir.Greater, ir.LessEqual: ir.GreaterEqual, ir.Greater: ir.Less, ir.GreaterEqual: ir.LessEqual, ir.NotEqual: ir.NotEqual}

// CountLoops turns each wanted C loop whose trip count is known on entry into an acc.loop that is
// auto and has no name. The region's scalars must have been forwarded, and are forwarded again.
func (s Scalars) CountLoops(region *ir.Region, wanted func(*ir.For) bool) {
	changed := false
	ir.Expand(region, func(b *ir.Builder, loop *ir.For) ir.Value {
		if form := s.countedForm(loop); form != nil && wanted(loop) {
			s.count(b, loop, form)
			changed = true
		} else {
			b.Append(loop)
		}
		return nil
	})
	if changed {
		s.Forward(region)
	}
}

func (s Scalars) countedForm(loop *ir.For) *countedForm {
	comparison, _ := loop.Condition.Result.(*ir.Compare)
	if loop.BodyFirst || comparison == nil || mirrored[comparison.Operator] == "" || len(loop.Step.Ops) == 0 || MayEndEarly(loop.Body) || HasEntry(loop.Body) {
		return nil
	}
	form := s.readStep(loop.Step)
	if form == nil || slices.ContainsFunc(loop.Condition.Ops, func(o ir.Op) bool { return !ir.IsPure(o) }) {
		return nil
	}
	form.test, form.compared, form.bound = comparison.Operator, comparison.X, comparison.Y
	if form.first = loadOf(form.counter, form.compared); form.first == nil {
		form.test, form.compared, form.bound = mirrored[form.test], comparison.Y, comparison.X
		form.first = loadOf(form.counter, form.compared)
	}
	_, written := s.Touched(loop.Body)
	if form.first == nil || slices.Contains(written, form.counter) || !slices.Contains(loop.Condition.Ops, form.first.(ir.Op)) || !form.movesToBound() {
		return nil
	}
	hoister := NewHoister(loop.Condition)
	hoister.MayLoad = func(load *ir.Load) bool {
		if s[load.Address] {
			return load.Address != form.counter && !slices.Contains(written, load.Address)
		}
		return !s.mayChange(loop.Body, load, map[*ir.Function]bool{})
	}
	if !hoister.Can(form.bound) {
		return nil
	}
	return form
}

func (s Scalars) readStep(step *ir.Region) *countedForm {
	store, _ := step.Ops[len(step.Ops)-1].(*ir.Store)
	if store == nil || !s[store.Address] || slices.ContainsFunc(step.Ops[:len(step.Ops)-1], func(o ir.Op) bool { return !ir.IsPure(o) }) {
		return nil
	}
	sum, _ := store.Value.(*ir.Binary)
	if sum == nil || sum.Type().Kind != ir.IntKind || sum.Type().Size() < 4 || sum.Type().Size() > 8 || sum.Operator != ir.Add && sum.Operator != ir.Sub {
		return nil
	}
	old, amount := sum.X, sum.Y
	if sum.Operator == ir.Add && loadOf(store.Address, amount) != nil {
		old, amount = amount, old
	}
	size, isConstant := ir.AsInt(amount)
	// A counter that may wrap must not be able to step over its bound.
	if loadOf(store.Address, old) != old || !NewHoister(step).Can(amount) || !sum.NoWrap && (!isConstant || size != 1 && size != -1 && sum.Type().Size() < 8) {
		return nil
	}
	return &countedForm{counter: store.Address, step: amount, subtracts: sum.Operator == ir.Sub}
}

// loadOf returns the load of a scalar that a value is, or is a widening of, or nil.
func loadOf(scalar, v ir.Value) ir.Value {
	if cast, ok := v.(*ir.Cast); ok && cast.Type().Kind == ir.IntKind && cast.Type().Size() <= 8 && cast.Type().Size() >= cast.Value.Type().Size() {
		v = cast.Value
	}
	if load, ok := v.(*ir.Load); ok && load.Address == scalar {
		return load
	}
	return nil
}

func (f *countedForm) constantStep() (step int64, ok bool) {
	if step, ok = ir.AsInt(f.step); f.subtracts {
		step = -step
	}
	return step, ok
}

func (f *countedForm) isDownward() bool {
	step, _ := f.constantStep()
	return f.test == ir.Greater || f.test == ir.GreaterEqual || f.test == ir.NotEqual && step < 0
}

// movesToBound takes a variable step on trust, since a signed counter that moves away must overflow.
func (f *countedForm) movesToBound() bool {
	step, isConstant := f.constantStep()
	isSameType := ir.Same(f.first.Type(), f.bound.Type())
	switch {
	case f.test == ir.NotEqual:
		return isConstant && step*step == 1 && isSameType && f.first.Type().Signed
	case !isConstant:
		return f.bound.Type().Signed
	}
	return step != 0 && (step < 0) == f.isDownward() && (step == 1 || f.bound.Type().Signed || step > 0 && isSameType || step == -1 && isSameType)
}

// mayChange reports whether a region may write what a loop's bound is loaded from. A subscripted
// pointer is taken to point at an array, and so not at a lone member or variable.
func (s Scalars) mayChange(region *ir.Region, load *ir.Load, visited map[*ir.Function]bool) bool {
	member, isMember := load.Address.(*ir.GetMember)
	reaches := func(address ir.Value, class string) bool {
		root := Root(address)
		element, _ := address.(*ir.PtrStride)
		other, _ := address.(*ir.GetMember)
		_, isGlobal := root.(*ir.Global)
		switch own := load.Type().AliasClass(); {
		case s[address], class != "" && own != "" && class != own && !load.MayAlias:
			return false
		case IsObject(root) && IsObject(Root(load.Address)):
			return root == Root(load.Address) || isGlobal && VariableAt(root) == VariableAt(Root(load.Address))
		case element != nil && !ir.IsConstant(element.Index):
			return !isMember && !IsObject(load.Address)
		case isMember && other != nil && class != "":
			return other.Index == member.Index
		}
		variable, isLocal := root.(*ir.Alloca)
		return !isLocal || !slices.Contains(ir.All[*ir.Alloca](region), variable)
	}
	return region.Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Store:
			return reaches(o.Address, map[bool]string{false: o.Value.Type().AliasClass()}[o.MayAlias])
		case *ir.AtomicUpdate:
			return reaches(o.Address, "")
		case *ir.Copy:
			return reaches(o.To, "")
		case *ir.Fill:
			return reaches(o.Address, "")
		case *ir.Private:
			return o.Recipe.Kind == ir.ReductionRecipe && (IsSectionOfPointer(o.Operand) || reaches(o.Var, ""))
		case *ir.Call:
			callee, _ := o.Callee.(*ir.Function)
			if callee == nil || callee.Body == nil {
				return !IsPureCall(o)
			}
			isNew := !visited[callee]
			visited[callee] = true
			return isNew && s.mayChange(callee.Body, load, visited)
		}
		return false
	})
}

func (s Scalars) count(b *ir.Builder, original *ir.For, form *countedForm) {
	b.Append(original.Condition.Ops...)
	step := b.Convert(NewHoister(original.Step).Hoist(b, form.step), ir.Long)
	if form.subtracts {
		step = b.Binary(ir.Sub, ir.Index(0), step)
	}
	gap, stride := b.Binary(ir.Sub, b.Convert(form.bound, ir.Long), b.Convert(form.compared, ir.Long)), step
	if form.isDownward() {
		gap, stride = b.Binary(ir.Sub, ir.Index(0), gap), b.Binary(ir.Sub, ir.Index(0), step)
	}
	if form.test != ir.LessEqual && form.test != ir.GreaterEqual {
		gap = b.Binary(ir.Sub, gap, ir.Index(1))
	}
	steps := b.Binary(ir.Div, b.Convert(gap, ir.Size), b.Convert(b.Larger(stride, ir.Index(1)), ir.Size))
	count := b.Select(original.Condition.Result, b.Binary(ir.Add, b.Convert(steps, ir.Long), ir.Index(1)), ir.Index(0))
	dimension := ir.Dimension{First: form.first, Step: step, Count: count}

	loop := ir.Do(b, &ir.Loop{Source: ir.Source{At: b.At, End: b.At}, Mode: ir.Auto, Dimensions: []ir.Dimension{dimension}, Body: original.Body})
	counter := loop.Body.AddParam(form.first.Type())
	s.Localize(loop, form.counter, func(b *ir.Builder, local ir.Value) { b.Store(counter, local) })
	b.Store(b.CounterAt(dimension, count), form.counter)
}
