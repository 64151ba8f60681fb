package prepared

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// The checks that refuse a body which has no vector form.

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
func (c *Code) checkOps() {
	for _, o := range ir.All[ir.Op](c.Body) {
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
	case *ir.If, *ir.Break, *ir.Continue, *ir.Call, *Update:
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

// ObjectBytes is the size of the local objects of one lane.
func (c *Code) ObjectBytes() (bytes int64) {
	for object := range c.Objects {
		bytes += object.Type().Elem.Size()
	}
	return bytes
}

// checkLocals refuses what simplifying has left in memory, and should not be there.
func (c *Code) checkLocals() {
	if c.ObjectBytes() > mostObjectBytes {
		canonical.Refuse("its private arrays are too large")
	}
	for _, r := range c.Reductions {
		if !c.IsVariable(r.Lanes) {
			canonical.Refuse("a reduction in it is not of a plain scalar")
		}
	}
}

// checkPartialResults refuses a loop that acts on what a reduction holds so far, as one does that keeps the index of a
// maximum. Each lane would see only its own part.
func (c *Code) checkPartialResults(r Accumulator) {
	t := &partialTaint{Code: c, accumulator: r.Lanes, tainted: map[ir.Value]bool{r.Lanes: true}}
	for found := 0; found < len(t.tainted); {
		found = len(t.tainted)
		t.spread(c.Body, false)
	}
}

// partialTaint finds the values and variables that depend on an accumulator.
type partialTaint struct {
	*Code
	accumulator ir.Value
	tainted     map[ir.Value]bool
}

// spread goes through a region once. underTaintedTest says that whether it runs depends on the accumulator.
func (t *partialTaint) spread(region *ir.Region, underTaintedTest bool) {
	const reason = "it uses a reduction's value before the loop has ended"
	for _, o := range region.Ops {
		usesTainted := AnyOperand(o, func(v ir.Value) bool { return t.tainted[v] })
		if loop, ok := o.(*ir.For); ok {
			usesTainted = t.tainted[loop.Condition.Result]
		}
		depends := underTaintedTest || usesTainted
		for _, inner := range o.Regions() {
			t.spread(inner, depends)
		}
		switch store, isStore := o.(*ir.Store); {
		case isStore && depends && store.Address != t.accumulator:
			if !t.IsVariable(store.Address) || t.Accumulators().Has(t.Variables.Number(store.Address)) {
				canonical.Refuse(reason)
			}
			t.tainted[store.Address] = true
		case is[*Update](o) && depends:
			canonical.Refuse(reason)
		case usesTainted:
			t.tainted[o] = true
		}
	}
}
