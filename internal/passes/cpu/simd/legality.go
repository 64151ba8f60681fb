package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
)

// The checks that refuse a loop whose iterations cannot run in step.

// checkMemory refuses the accesses that would not work with the lanes in step.
func (a *analysis) checkMemory(loop prepared.Loop) {
	inside := prepared.NewScope(a.Body, false)
	isInterleaved := func(v ir.Value) bool { return a.shapes[v].interleaved }
	for _, o := range ir.All[ir.Op](a.Body) {
		switch o := o.(type) {
		case *ir.Call:
			if !a.shapes[o].isUniform() || slices.ContainsFunc(o.Args, isInterleaved) {
				canonical.Refuse("it calls a function that is not compiled with it")
			}
		case *ir.Cast, *ir.GetMember:
			_, isDeclaredPart := prepared.ConstantOffset(o)
			if prepared.AnyOperand(o, isInterleaved) && !isDeclaredPart && o.Type().Kind != ir.BoolKind {
				canonical.Refuse("it views a private object as another type")
			}
		case *prepared.Update:
			isConsecutive := a.accessOf(o.Address) == consecutive && !a.shapes[o.Address].guarded
			if isInterleaved(o.Address) || o.Ordering == ir.NotAtomic && isConsecutive {
				canonical.Refuse("it updates consecutive elements of a private array")
			}
		case *ir.Store:
			a.checkStore(o, loop, inside)
		}
	}
}

func (a *analysis) checkStore(o *ir.Store, loop prepared.Loop, inside *prepared.Scope) {
	address := a.shapes[o.Address]
	// The iterations of one gang run in order, so programs use the gang's own memory as scratch space.
	mayReusePlace := loop.Level&ir.Gang != 0 || address.varying || address.guarded || address.stride == 0
	switch {
	case a.IsVariable(o.Address):
	case a.shapes[o.Value].interleaved:
		canonical.Refuse("it stores the address of a private object")
	case a.Results[o] || address.interleaved:
	case mayReusePlace && prepared.MayBeLocal(o.Address, map[ir.Value]bool{}, loop.Scope, inside):
		canonical.Refuse("it writes to an array of its gang, whose elements its iterations may take turns to use")
	case address.isUniform() && a.readsUniform(o.Value.Type()):
		canonical.Refuse("its iterations write to one place, and may read it")
	}
}

// readsUniform reports whether all lanes load from one place something that may have a type.
func (a *analysis) readsUniform(t *ir.Type) bool {
	return slices.ContainsFunc(ir.All[*ir.Load](a.Body), func(load *ir.Load) bool {
		mayHaveType := load.MayAlias || load.Type().Kind == t.Kind && load.Type().Size() == t.Size()
		return !a.IsVariable(load.Address) && a.shapes[load].isUniform() && mayHaveType
	})
}
