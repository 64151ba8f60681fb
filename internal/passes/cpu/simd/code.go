package simd

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
)

// mostObjectBytes bounds the local objects of one lane, which all lanes keep on the stack.
const mostObjectBytes = 4096

// code is a loop's body in the simple form. Its Allocas stand in no region.
type code struct {
	region *ir.Region
	// invariants reads the variables from outside that the loop does not change.
	invariants *ir.Region
	// variables are the scalars that no pointer leads to, and objects the rest of the local storage.
	variables []ir.Value
	numbers   map[ir.Value]int
	objects   map[ir.Value]bool
	locals    []ir.Value
	// outside holds the values that are computed before the loop.
	outside map[ir.Value]bool
	aliases *alias.Analysis

	reductions    []accumulator
	reducesArrays bool
	// results holds the stores that hand a variable's last value to the code after the loop.
	results map[ir.Op]bool
	gains   map[ir.Op]float64
	// hostParts says what each Intrinsic that LLVM does not know stands for.
	hostParts map[string]hostPart
	// unrolled counts the ops that unrolling has added.
	unrolled int
}

// accumulator is the variable in which each lane collects its part of a reduction.
type accumulator struct {
	Reduction
	lanes ir.Value
}

func prepare(loop Loop) *code {
	if nestsDeeper(loop.Body, mostInnerLoops) {
		refuse("its inner loops are nested too deeply")
	}
	c := &code{invariants: &ir.Region{}, numbers: map[ir.Value]int{}, objects: map[ir.Value]bool{}, results: map[ir.Op]bool{}, gains: map[ir.Op]float64{}, hostParts: map[string]hostPart{}}
	own := map[ir.Value]ir.Value{}
	for _, address := range loop.Private {
		own[address] = c.newLocal(address.Type().Elem)
	}
	for _, r := range loop.Reductions {
		own[r.Address] = c.newLocal(r.Address.Type().Elem)
		c.reductions = append(c.reductions, accumulator{r, own[r.Address]})
	}
	c.region = (&structurer{gain: loop.Gain, gains: c.gains, hostParts: c.hostParts}).copyOf(loop.Body, own)
	if removeFinalContinues(c.region); hasJump[*ir.Continue](c.region) {
		body := &ir.Region{Ops: c.region.Ops}
		c.region.Ops = nil
		once(&ir.Builder{Region: c.region}, body)
	}
	splitComplex(c.region)
	simplifyAtomics(c.region)
	c.region.RemoveUnused()
	c.checkOps()
	c.collectLocals()
	c.adoptOuterVariables(loop)
	c.outside = map[ir.Value]bool{}
	for _, v := range c.region.Free() {
		c.outside[v] = !slices.Contains(c.locals, v)
	}
	c.aliases = alias.Outlined(false, func(pointer, object ir.Value) bool { return c.objects[object] && c.outside[pointer] })
	c.forward()
	c.removeDeadCode()
	for c.forward(); c.splitObjects(); c.removeDeadCode() {
		c.forward()
	}
	if c.reducesArrays = len(loop.ReducedArrays) > 0; c.reducesArrays {
		c.removeDeadCode()
		c.findUpdates(loop.ReducedArrays)
	}
	if c.keepInVariables() {
		c.forward()
	}
	c.checkLocals()
	c.removeDeadCode()
	for _, r := range c.reductions {
		c.checkPartialResults(r)
	}
	c.initialize()
	return c
}

func (c *code) checkOps() {
	c.region.Walk(func(o ir.Op) bool {
		if t := o.Type(); t.Kind != ir.VoidKind && !fitsLane(t) {
			refuseType("it computes with", t)
		}
		var access ir.Access
		switch o := o.(type) {
		case *ir.Load:
			access = o.Access
		case *ir.Store:
			if access = o.Access; !fitsLane(o.Value.Type()) {
				refuseType("it stores a", o.Value.Type())
			}
		case *ir.Alloca:
			if o.Bytes != nil {
				refuse("it declares an array of variable length")
			}
		case *ir.AtomicUpdate, *ir.Critical:
			access.Ordering = ir.Relaxed
		case *ir.Allocate:
			refuse("it has private storage of large or variable size")
		case *ir.For:
			if slices.ContainsFunc(slices.Concat(o.Condition.Ops, o.Step.Ops), mayJump) {
				refuse("it jumps out of the heading of a loop")
			}
		case *ir.If, *ir.Break, *ir.Continue, *ir.Call, *update:
		default:
			if !ir.IsPure(o) {
				refuse("it has an effect that must happen in order")
			}
		}
		if access.Volatile || access.Ordering != ir.NotAtomic {
			refuse("it has an atomic or volatile access")
		}
		return true
	})
}

func (c *code) newLocal(t *ir.Type) ir.Value {
	local := (&ir.Builder{Region: &ir.Region{}}).Temporary(t.Unqualified())
	c.locals = append(c.locals, local)
	return local
}

func (c *code) newVariable(t *ir.Type) ir.Value { return c.addVariable(c.newLocal(t)) }

func (c *code) addVariable(local ir.Value) ir.Value {
	c.numbers[local] = len(c.variables)
	c.variables = append(c.variables, local)
	return local
}

func (c *code) isVariable(address ir.Value) bool {
	_, ok := c.numbers[address]
	return ok
}

// assignedIn returns the variables that some regions store to, in order of first store.
func (c *code) assignedIn(regions ...*ir.Region) (assigned []ir.Value) {
	for _, r := range regions {
		for _, store := range ir.All[*ir.Store](r) {
			if c.isVariable(store.Address) && !slices.Contains(assigned, store.Address) {
				assigned = append(assigned, store.Address)
			}
		}
	}
	return assigned
}

func (c *code) accumulators() *set {
	all := &set{}
	for _, r := range c.reductions {
		if c.isVariable(r.lanes) {
			all = all.with(c.numbers[r.lanes], 1)
		}
	}
	return all
}

func (c *code) collectLocals() {
	ir.Expand(c.region, func(_ *ir.Builder, local *ir.Alloca) ir.Value {
		c.locals = append(c.locals, local)
		return nil
	})
	uses := NewScope(c.region, false)
	for _, local := range c.locals {
		if uses.isVariable(local) {
			c.addVariable(local)
		} else {
			c.objects[local] = true
		}
	}
}

// adoptOuterVariables reads once the variables from outside that the loop only reads, and gives each
// lane its own copy of those that an iteration sets before it reads them.
func (c *code) adoptOuterVariables(loop Loop) {
	inside, written := NewScope(c.region, false), NewScope(loop.Body, false)
	var adopted []ir.Value
	copies, values := map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	for _, address := range c.region.Free() {
		switch {
		case slices.Contains(c.locals, address) || !loop.Scope.isVariable(address):
		case inside.stored[address] == nil:
			values[address] = (&ir.Builder{Region: c.invariants}).Load(address)
		default:
			adopted, copies[address] = append(adopted, address), c.newVariable(address.Type().Elem)
		}
	}
	ir.Expand(c.region, func(b *ir.Builder, load *ir.Load) ir.Value {
		if values[load.Address] == nil {
			b.Append(load)
		}
		return values[load.Address]
	})
	c.region.Replace(copies)
	carried := c.liveness().entry[c.region]
	for _, address := range adopted {
		if carried.has(c.numbers[copies[address]]) {
			refuse("a variable carries a value from one iteration to the next")
		}
		if loop.Scope.loads[address] > written.loads[address] {
			c.keepLastValue(copies[address], address)
		}
	}
}

// keepLastValue ends each iteration that set a variable with a store to the original.
func (c *code) keepLastValue(variable, original ir.Value) {
	isSet := c.newVariable(ir.Bool)
	ir.Expand(c.region, func(b *ir.Builder, store *ir.Store) ir.Value {
		if b.Append(store); store.Address == variable {
			b.Store(ir.Truth(true), isSet)
		}
		return nil
	})
	b := &ir.Builder{Region: c.region}
	when(b, b.Load(isSet), func() { c.results[ir.Do(b, &ir.Store{Value: b.Load(variable), Address: original})] = true })
}

func (c *code) checkLocals() {
	var bytes int64
	for object := range c.objects {
		bytes += object.Type().Elem.Size()
	}
	if bytes > mostObjectBytes {
		refuse("its private arrays are too large")
	}
	for _, r := range c.reductions {
		if !c.isVariable(r.lanes) {
			refuse("a reduction in it is not of a plain scalar")
		}
	}
}

// checkPartialResults refuses a loop that acts on what a reduction holds so far, as one does that keeps
// the index of a maximum. Each lane would see only its own part.
func (c *code) checkPartialResults(r accumulator) {
	depends := map[ir.Value]bool{r.lanes: true}
	var visit func(region *ir.Region, isSteered bool)
	visit = func(region *ir.Region, isSteered bool) {
		for _, o := range region.Ops {
			affected := slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return depends[*place] })
			if loop, ok := o.(*ir.For); ok {
				affected = depends[loop.Condition.Result]
			}
			for _, inner := range o.Regions() {
				visit(inner, isSteered || affected)
			}
			switch store, isStore := o.(*ir.Store); {
			case isStore && (isSteered || affected) && store.Address != r.lanes:
				if !c.isVariable(store.Address) || c.accumulators().has(c.numbers[store.Address]) {
					refuse("it uses a reduction's value before the loop has ended")
				}
				depends[store.Address] = true
			case is[*update](o) && (isSteered || affected):
				refuse("it uses a reduction's value before the loop has ended")
			case affected:
				depends[o] = true
			}
		}
	}
	for found := 0; found < len(depends); {
		found = len(depends)
		visit(c.region, false)
	}
}

// initialize starts each variable at zero, so that no lane computes with an undefined value.
func (c *code) initialize() {
	ops, accumulators := c.region.Ops, c.accumulators()
	c.region.Ops = nil
	b := &ir.Builder{Region: c.region}
	for i, variable := range c.variables {
		if !accumulators.has(i) {
			b.Store(ir.Number(variable.Type().Elem.Unqualified(), 0), variable)
		}
	}
	b.Append(ops...)
}

// checkMemory refuses the accesses that would not work with the lanes in step.
func (a *analysis) checkMemory(loop Loop) {
	inside := NewScope(a.region, false)
	a.region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Call:
			if !a.shapes[o].isUniform() || slices.ContainsFunc(o.Args, func(v ir.Value) bool { return a.shapes[v].interleaved }) {
				refuse("it calls a function that is not compiled with it")
			}
		case *ir.Cast, *ir.GetMember:
			if _, ok := constantOffset(o); a.shapes[*o.Operands()[0]].interleaved && !ok && o.Type().Kind != ir.BoolKind {
				refuse("it views a private object as another type")
			}
		case *update:
			if a.shapes[o.Address].interleaved || o.Ordering == ir.NotAtomic && a.accessOf(o.Address) == consecutive && !a.shapes[o.Address].guarded {
				refuse("it updates consecutive elements of a private array")
			}
		case *ir.Store:
			switch address := a.shapes[o.Address]; {
			case a.isVariable(o.Address) || a.results[o] && !a.shapes[o.Value].interleaved:
			case a.shapes[o.Value].interleaved:
				refuse("it stores the address of a private object")
			case address.interleaved:
			// Iterations of one gang run in order, so programs use its memory as scratch space.
			case (loop.Level&ir.Gang != 0 || address.varying || address.guarded || address.stride == 0) && mayBeLocal(o.Address, map[ir.Value]bool{}, loop.Scope, inside):
				refuse("its iterations write to the same private storage")
			case address.isUniform() && a.readsUniform(o.Value.Type()):
				refuse("its iterations write to one place, and may read it")
			}
		}
		return true
	})
}

func (a *analysis) readsUniform(t *ir.Type) bool {
	return slices.ContainsFunc(ir.All[*ir.Load](a.region), func(load *ir.Load) bool {
		return !a.isVariable(load.Address) && a.shapes[load].isUniform() && (load.Type().Kind == t.Kind && load.Type().Size() == t.Size() || load.MayAlias)
	})
}

// mostInnerLoops bounds the analyses that go round each loop until they settle.
const mostInnerLoops = 10

func nestsDeeper(r *ir.Region, loops int) (isDeeper bool) {
	r.Walk(func(o ir.Op) bool {
		if !is[*ir.For](o) && !is[*ir.Loop](o) {
			return !isDeeper
		}
		isDeeper = isDeeper || loops == 0 || slices.ContainsFunc(o.Regions(), func(inner *ir.Region) bool { return nestsDeeper(inner, loops-1) })
		return false
	})
	return isDeeper
}
