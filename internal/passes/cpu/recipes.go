package cpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// ExpandRecipes inlines the recipes of each construct around its body. A gang runs its share of a loop in order, so
// one copy serves all its iterations.
//
//	%p = acc.reduction varPtr(%sum)          %p = init(%sum)
//	acc.loop private(%p) { ... }       =>    acc.loop { ... }
//	                                         combiner(%sum, %p)
//	                                         destroy(%sum, %p)
//
// Only a plain recipe is cut short: a small copy goes on the stack, and a loop updates an array that is the gang's
// own in place. Any other runs as written, with one destroy for each init.
func ExpandRecipes(c *pass.Context, function *ir.Function) {
	x := &expander{Context: c, isContended: contendedOriginals(function), storage: map[ir.Value]ir.Value{}}
	function.Body.Rewrite(x.expand)
	function.Body.Replace(x.storage)
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		for i := range loop.Copies {
			loop.Copies[i].Storage = x.resolve(loop.Copies[i].Storage)
		}
	}
}

// contendedOriginals finds the private operands of loops whose original other gangs may update too.
func contendedOriginals(function *ir.Function) map[*ir.Private]bool {
	isContended := map[*ir.Private]bool{}
	launches := ir.All[*ir.Gangs](function.Body)
	for _, gangs := range launches {
		own := gangs.Body.Defined()
		for _, private := range gangs.Privates {
			own[private] = true
		}
		for _, private := range ir.All[*ir.Private](gangs.Body) {
			isContended[private] = !gangs.IsSingle() && !pass.IsOwnStorage(private.Operand, own)
		}
	}
	if len(launches) == 0 {
		// This may be a routine, which several gangs call.
		for _, private := range ir.All[*ir.Private](function.Body) {
			isContended[private] = !pass.IsOwnStorage(private.Operand, nil)
		}
	}
	return isContended
}

type expander struct {
	*pass.Context
	isContended map[*ir.Private]bool
	// storage gives the address that takes the place of each private operand. It may be another operand.
	storage map[ir.Value]ir.Value
}

func (x *expander) resolve(address ir.Value) ir.Value {
	for x.storage[address] != nil {
		address = x.storage[address]
	}
	return address
}

func (x *expander) expand(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Private:
		// The construct that lists it makes the copy.
	case *ir.Loop:
		x.expandLoop(b, o)
	case *ir.Gangs:
		x.expandGangs(b, o)
	default:
		b.Append(o)
	}
	return nil
}

// epilogue is the steps that end some copies, in the order in which the copies were made.
type epilogue []func(*ir.Builder)

func (e epilogue) build(b *ir.Builder) {
	for _, step := range slices.Backward(e) {
		step(b)
	}
}

func (x *expander) expandLoop(b *ir.Builder, loop *ir.Loop) {
	privates := flow.PrivatesOf(loop)
	for _, private := range privates {
		x.CheckExtents(b, private, loop.Source)
	}
	var ends epilogue
	for _, private := range privates {
		if x.mayUpdateInPlace(private) {
			x.storage[private] = private.Var
		} else {
			ends = append(ends, x.scopedCopy(b, private))
		}
		loop.Copies = append(loop.Copies, ir.PrivateCopy{Private: private, Storage: x.storage[private]})
	}
	if len(ends) > 0 {
		loop.Body.BeforeExits(ends.build)
	}
	loop.Privates = nil
	b.Append(loop)
	ends.build(b)
}

// mayUpdateInPlace reports whether a loop's reduction needs no copy, since no other gang sees the original. A scalar
// gets one all the same, which can stay in a register.
func (x *expander) mayUpdateInPlace(private *ir.Private) bool {
	isPlainAggregate := private.Recipe.IsPlain && !private.IsScalar()
	return ir.IsReduction(private) && isPlainAggregate && !x.isContended[private] && !x.Sanitize
}

// expandGangs keeps each gang's partial results until all have ended, and then combines them in gang order.
func (x *expander) expandGangs(b *ir.Builder, gangs *ir.Gangs) {
	privates := flow.PrivatesOf(gangs)
	for _, private := range privates {
		x.CheckExtents(b, private, gangs.Source)
	}
	total := gangs.Total(b)
	eachGang := ir.NewBuilder(gangs.Pos())
	var endOfGang, afterLaunch epilogue
	for _, private := range privates {
		if !ir.IsReduction(private) || gangs.IsSingle() {
			endOfGang = append(endOfGang, x.scopedCopy(eachGang, private))
			continue
		}
		x.makeCopy(eachGang, private, true)
		partials := newPartialResults(b, private, total)
		endOfGang = append(endOfGang, partials.keep)
		afterLaunch = append(afterLaunch, partials.combine)
	}
	eachGang.Append(gangs.Body.Ops...)
	endOfGang.build(eachGang)
	gangs.Body = eachGang.Region
	gangs.Privates = nil
	b.Append(gangs)
	afterLaunch.build(b)
}

// scopedCopy builds a copy that ends on the thread that makes it, and returns what ends it.
func (x *expander) scopedCopy(b *ir.Builder, private *ir.Private) (end func(*ir.Builder)) {
	needsDestroy := x.makeCopy(b, private, false)
	return func(b *ir.Builder) {
		args := private.Arguments(private.Var, private)
		combine := func() { b.Inline(private.Recipe.Combiner, args...) }
		switch {
		case private.Recipe.Combiner == nil:
		case x.isContended[private]:
			ir.Do(b, &ir.Critical{Address: lockOf(b, private.Operand), Body: b.Block(combine)})
		default:
			combine()
		}
		if needsDestroy {
			b.Inline(private.Recipe.Destroy, args...)
		}
	}
}

// makeCopy builds a recipe's init and copy.
func (x *expander) makeCopy(b *ir.Builder, private *ir.Private, outlivesGang bool) (needsDestroy bool) {
	recipe := private.Recipe
	init := b.Yielding(func() ir.Value { return b.Inline(recipe.Init, private.Arguments(private.Var)...) })
	for _, allocation := range ir.All[*ir.Allocate](init) {
		allocation.Shared = outlivesGang
	}
	isOnStack := recipe.IsPlain && !outlivesGang && !private.IsBiased() && moveToStack(init)
	b.Append(init.Ops...)
	x.storage[private] = init.Result
	if private.Variable != nil {
		ir.Do(b, &ir.Describe{Address: init.Result, Variable: private.Variable})
	}
	if recipe.Copy != nil {
		b.Inline(recipe.Copy, private.Arguments(private.Var, init.Result)...)
	}
	return recipe.Destroy != nil && !isOnStack
}

const (
	// largestStackCopy is the most bytes of a private copy that go on a stack.
	largestStackCopy = 16 << 10
	// stackCopyAlignment suits the narrowest vectors.
	stackCopyAlignment = 16
)

// moveToStack puts a local variable in place of an inlined init's allocation, if that is single and small.
func moveToStack(init *ir.Region) (isMoved bool) {
	allocations := ir.All[*ir.Allocate](init)
	if len(allocations) != 1 || !slices.Contains(init.Ops, ir.Op(allocations[0])) {
		return false
	}
	bytes, isKnown := ir.AsInt(allocations[0].Bytes)
	if !isKnown || bytes > largestStackCopy {
		return false
	}
	ir.Expand(init, func(b *ir.Builder, o *ir.Allocate) ir.Value {
		storage := ir.ArrayOf(ir.Byte, bytes).Aligned(max(o.Type().Elem.Align(), stackCopyAlignment))
		return b.Convert(b.Temporary(storage), o.Type())
	})
	return true
}

// lockOf returns the address of an operand that is one scalar. Larger ones may overlap, so they all have null.
func lockOf(b *ir.Builder, operand ir.Operand) ir.Value {
	address := operand.Var
	for _, bounds := range slices.Backward(operand.Bounds) {
		t := address.Type().Elem
		switch {
		case !ir.IsInt(b.Part(bounds, ir.Extent), 1) || t.Elem.HasVariableSize():
			return ir.Null
		case t.Kind == ir.PointerKind:
			address = b.Load(address)
		default:
			address = b.Decay(address)
		}
		address = b.Stride(address, b.First(bounds))
	}
	if !address.Type().Elem.IsScalar() {
		return ir.Null
	}
	return address
}
