package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// The checks that refuse a loop whose iterations cannot run in step.

const (
	// mostInnerLoops bounds the analyses that go round each loop until they settle.
	mostInnerLoops = 10
	// mostObjectBytes bounds the local objects of one lane.
	mostObjectBytes = 16 << 10
)

// nestsDeeper reports whether a region has more than some loops one inside another.
func nestsDeeper(r *ir.Region, loops int) (isDeeper bool) {
	r.Walk(func(o ir.Op) bool {
		if !is[*ir.For](o) && !is[*ir.Loop](o) {
			return !isDeeper
		}
		for _, inner := range o.Regions() {
			isDeeper = isDeeper || loops == 0 || nestsDeeper(inner, loops-1)
		}
		return false
	})
	return isDeeper
}

// checkOps refuses the ops and types that have no vector form.
func (c *code) checkOps() {
	for _, o := range ir.All[ir.Op](c.region) {
		checkOp(o)
	}
}

const orderedAccess = "it has an atomic or volatile access"

func checkOp(o ir.Op) {
	if t := o.Type(); t.Kind != ir.VoidKind && !canonical.FitsLane(t) {
		canonical.RefuseType("it computes with", t)
	}
	switch o := o.(type) {
	case *ir.Load:
		checkAccess(o.Access)
	case *ir.Store:
		if !canonical.FitsLane(o.Value.Type()) {
			canonical.RefuseType("it stores a", o.Value.Type())
		}
		checkAccess(o.Access)
	case *ir.Alloca:
		if o.Bytes != nil {
			canonical.Refuse("it declares an array of variable length")
		}
	case *ir.AtomicUpdate, *ir.Critical:
		canonical.Refuse(orderedAccess)
	case *ir.Allocate:
		canonical.Refuse("it has private storage of large or variable size")
	case *ir.For:
		if slices.ContainsFunc(slices.Concat(o.Condition.Ops, o.Step.Ops), canonical.MayJump) {
			canonical.Refuse("it jumps out of the heading of a loop")
		}
	case *ir.If, *ir.Break, *ir.Continue, *ir.Call, *update:
	default:
		if !ir.IsPure(o) {
			canonical.Refuse("it has an effect that must happen in order")
		}
	}
}

func checkAccess(access ir.Access) {
	if access.Volatile || access.Ordering != ir.NotAtomic {
		canonical.Refuse(orderedAccess)
	}
}

// objectBytes is the size of the local objects of one lane.
func (c *code) objectBytes() (bytes int64) {
	for object := range c.objects {
		bytes += object.Type().Elem.Size()
	}
	return bytes
}

// checkLocals refuses what simplifying has left in memory, and should not be there.
func (c *code) checkLocals() {
	if c.objectBytes() > mostObjectBytes {
		canonical.Refuse("its private arrays are too large")
	}
	for _, r := range c.reductions {
		if !c.isVariable(r.lanes) {
			canonical.Refuse("a reduction in it is not of a plain scalar")
		}
	}
}

// checkPartialResults refuses a loop that acts on what a reduction holds so far, as one does that keeps the index of a
// maximum. Each lane would see only its own part.
func (c *code) checkPartialResults(r accumulator) {
	t := &partialTaint{code: c, accumulator: r.lanes, tainted: map[ir.Value]bool{r.lanes: true}}
	for found := 0; found < len(t.tainted); {
		found = len(t.tainted)
		t.spread(c.region, false)
	}
}

// partialTaint finds the values and variables that depend on an accumulator.
type partialTaint struct {
	*code
	accumulator ir.Value
	tainted     map[ir.Value]bool
}

// spread goes through a region once. underTaintedTest says that whether it runs depends on the accumulator.
func (t *partialTaint) spread(region *ir.Region, underTaintedTest bool) {
	const reason = "it uses a reduction's value before the loop has ended"
	for _, o := range region.Ops {
		usesTainted := anyOperand(o, func(v ir.Value) bool { return t.tainted[v] })
		if loop, ok := o.(*ir.For); ok {
			usesTainted = t.tainted[loop.Condition.Result]
		}
		depends := underTaintedTest || usesTainted
		for _, inner := range o.Regions() {
			t.spread(inner, depends)
		}
		switch store, isStore := o.(*ir.Store); {
		case isStore && depends && store.Address != t.accumulator:
			if !t.isVariable(store.Address) || t.accumulators().Has(t.variables.Number(store.Address)) {
				canonical.Refuse(reason)
			}
			t.tainted[store.Address] = true
		case is[*update](o) && depends:
			canonical.Refuse(reason)
		case usesTainted:
			t.tainted[o] = true
		}
	}
}

// checkMemory refuses the accesses that would not work with the lanes in step.
func (a *analysis) checkMemory(loop Loop) {
	inside := NewScope(a.region, false)
	isInterleaved := func(v ir.Value) bool { return a.shapes[v].interleaved }
	for _, o := range ir.All[ir.Op](a.region) {
		switch o := o.(type) {
		case *ir.Call:
			if !a.shapes[o].isUniform() || slices.ContainsFunc(o.Args, isInterleaved) {
				canonical.Refuse("it calls a function that is not compiled with it")
			}
		case *ir.Cast, *ir.GetMember:
			_, isDeclaredPart := constantOffset(o)
			if anyOperand(o, isInterleaved) && !isDeclaredPart && o.Type().Kind != ir.BoolKind {
				canonical.Refuse("it views a private object as another type")
			}
		case *update:
			isConsecutive := a.accessOf(o.Address) == consecutive && !a.shapes[o.Address].guarded
			if isInterleaved(o.Address) || o.Ordering == ir.NotAtomic && isConsecutive {
				canonical.Refuse("it updates consecutive elements of a private array")
			}
		case *ir.Store:
			a.checkStore(o, loop, inside)
		}
	}
}

func (a *analysis) checkStore(o *ir.Store, loop Loop, inside *Scope) {
	address := a.shapes[o.Address]
	// The iterations of one gang run in order, so programs use the gang's own memory as scratch space.
	mayReusePlace := loop.Level&ir.Gang != 0 || address.varying || address.guarded || address.stride == 0
	switch {
	case a.isVariable(o.Address):
	case a.shapes[o.Value].interleaved:
		canonical.Refuse("it stores the address of a private object")
	case a.results[o] || address.interleaved:
	case mayReusePlace && mayBeLocal(o.Address, map[ir.Value]bool{}, loop.Scope, inside):
		canonical.Refuse("its iterations write to the same private storage")
	case address.isUniform() && a.readsUniform(o.Value.Type()):
		canonical.Refuse("its iterations write to one place, and may read it")
	}
}

// readsUniform reports whether all lanes load from one place something that may have a type.
func (a *analysis) readsUniform(t *ir.Type) bool {
	return slices.ContainsFunc(ir.All[*ir.Load](a.region), func(load *ir.Load) bool {
		mayHaveType := load.MayAlias || load.Type().Kind == t.Kind && load.Type().Size() == t.Size()
		return !a.isVariable(load.Address) && a.shapes[load].isUniform() && mayHaveType
	})
}
