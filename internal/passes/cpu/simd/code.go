package simd

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// code is a loop's body in the canonical form: If with no result, For, Break, Continue, and ops on scalars. Its Allocas
// stand in no region.
type code struct {
	region *ir.Region
	// invariants reads the variables from outside that the loop does not change.
	invariants *ir.Region
	// variables are the scalars that no pointer leads to, and objects the rest of the local storage.
	variables flow.Variables
	objects   map[ir.Value]bool
	// locals has both, in order.
	locals  []ir.Value
	aliases *alias.Analysis
	// isOlder holds the values from before the loop.
	isOlder map[ir.Value]bool

	reductions    []accumulator
	reducesArrays bool
	// results holds the stores that hand a variable's last value to the code after the loop.
	results map[ir.Op]bool
	// gains holds what each inner loop construct would gain from having the lanes itself.
	gains map[ir.Op]float64
	// hostParts says what each Intrinsic that LLVM does not know stands for.
	hostParts map[string]canonical.HostPart
	// unrolled counts the ops that unrolling has added.
	unrolled int
	// refill is set where the body is a loop that takes iterations for itself.
	refill *refill
	// rows is how many iterations of another dimension the body runs in step, or 0 for just one.
	rows int
}

// accumulator is the variable in which each lane collects its part of a reduction.
type accumulator struct {
	Reduction
	lanes ir.Value
}

// prepare copies a loop's body into the canonical form, and simplifies it.
func prepare(loop Loop) *code {
	if nestsDeeper(loop.Body, mostInnerLoops) {
		canonical.Refuse("its inner loops are nested too deeply")
	}
	c := &code{
		invariants:    &ir.Region{},
		objects:       map[ir.Value]bool{},
		reducesArrays: len(loop.ReducedArrays) > 0,
		results:       map[ir.Op]bool{},
	}
	c.copyBody(loop)
	c.checkOps()
	c.collectLocals()
	c.adoptOuterVariables(loop)
	c.analyseAliases()
	c.simplify(loop)
	c.checkLocals()
	c.liftInvariants()
	c.removeDeadCode()
	for _, r := range c.reductions {
		c.checkPartialResults(r)
	}
	c.initialize()
	return c
}

// clone returns code that can be changed, and the copy of each op.
func (c *code) clone() (*code, map[ir.Value]ir.Value) {
	copies, d := map[ir.Value]ir.Value{}, *c
	d.region = c.region.Clone(copies)
	d.locals = slices.Clone(c.locals)
	d.variables, d.gains, d.results = flow.Variables{}, map[ir.Op]float64{}, map[ir.Op]bool{}
	for _, variable := range c.variables.List {
		d.variables.Add(variable)
	}
	for _, o := range ir.All[ir.Op](c.region) {
		if gain, isConstruct := c.gains[o]; isConstruct {
			d.gains[copies[o].(ir.Op)] = gain
		}
		if c.results[o] {
			d.results[copies[o].(ir.Op)] = true
		}
	}
	return &d, copies
}

// copyBody makes the region, with a local in place of each private copy.
func (c *code) copyBody(loop Loop) {
	own := map[ir.Value]ir.Value{}
	for _, address := range loop.Private {
		own[address] = c.newLocal(address.Type().Elem)
	}
	for _, r := range loop.Reductions {
		own[r.Address] = c.newLocal(r.Address.Type().Elem)
		c.reductions = append(c.reductions, accumulator{r, own[r.Address]})
	}
	c.region, c.gains, c.hostParts = canonical.Copy(loop.Body, own, loop.Gain)
	simplifyAtomics(c.region)
	c.region.RemoveUnused()
}

// analyseAliases adds to the usual rules that no pointer from before the loop leads to an iteration's own object.
func (c *code) analyseAliases() {
	c.isOlder = map[ir.Value]bool{}
	for _, v := range c.region.Free() {
		c.isOlder[v] = !slices.Contains(c.locals, v)
	}
	c.aliases = alias.Outlined(false, func(pointer, object ir.Value) bool {
		return c.objects[object] && c.isOlder[pointer]
	})
}

// simplify moves what it can from memory into variables, and from variables into values.
func (c *code) simplify(loop Loop) {
	c.numberValues()
	c.removeDeadCode()
	c.numberValues()
	for c.splitObjects() {
		c.numberValues()
		c.removeDeadCode()
	}
	if c.reducesArrays {
		c.removeDeadCode()
		c.findUpdates(loop.ReducedArrays)
	}
	if c.promoteMemory() {
		c.numberValues()
	}
}

func (c *code) newLocal(t *ir.Type) ir.Value {
	local := (&ir.Builder{Region: &ir.Region{}}).Temporary(t.Unqualified())
	c.locals = append(c.locals, local)
	return local
}

func (c *code) newVariable(t *ir.Type) ir.Value { return c.addVariable(c.newLocal(t)) }

func (c *code) addVariable(local ir.Value) ir.Value {
	c.variables.Add(local)
	return local
}

func (c *code) isVariable(address ir.Value) bool { return c.variables.Has(address) }

// accumulators returns the variables that hold the lanes' parts of reductions.
func (c *code) accumulators() (all flow.Set) {
	for _, r := range c.reductions {
		if c.isVariable(r.lanes) {
			all = all.With(c.variables.Number(r.lanes))
		}
	}
	return all
}

// collectLocals takes the Allocas out of the region, and sorts all locals into variables and objects.
func (c *code) collectLocals() {
	ir.Expand(c.region, func(_ *ir.Builder, local *ir.Alloca) ir.Value {
		c.locals = append(c.locals, local)
		return nil
	})
	uses := NewScope(c.region, false)
	for _, local := range c.locals {
		if uses.IsVariable(local) {
			c.addVariable(local)
		} else {
			c.objects[local] = true
		}
	}
}

// adoptOuterVariables reads once the variables from outside that the loop only reads, and gives each
// lane its own copy of those that an iteration sets before it reads them.
func (c *code) adoptOuterVariables(loop Loop) {
	inside, original := NewScope(c.region, false), NewScope(loop.Body, false)
	var adopted []ir.Value
	copies, values := map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	for _, address := range c.region.Free() {
		switch {
		case slices.Contains(c.locals, address) || !loop.Scope.IsVariable(address):
		case inside.stored[address] == nil:
			values[address] = (&ir.Builder{Region: c.invariants}).Load(address)
		default:
			adopted = append(adopted, address)
			copies[address] = c.newVariable(address.Type().Elem)
		}
	}
	ir.Expand(c.region, func(b *ir.Builder, load *ir.Load) ir.Value {
		if values[load.Address] == nil {
			b.Append(load)
		}
		return values[load.Address]
	})
	c.region.Replace(copies)
	carried := c.liveness().Entry[c.region]
	for _, address := range adopted {
		if carried.Has(c.variables.Number(copies[address])) {
			canonical.Refuse("a variable carries a value from one iteration to the next")
		}
		if isReadOutside := loop.Scope.loads[address] > original.loads[address]; isReadOutside {
			c.keepLastValue(copies[address], address)
		}
	}
}

// keepLastValue ends each iteration that set a variable with a store to the original.
func (c *code) keepLastValue(variable, original ir.Value) {
	isSet := c.newVariable(ir.Bool)
	ir.Expand(c.region, func(b *ir.Builder, store *ir.Store) ir.Value {
		b.Append(store)
		if store.Address == variable {
			b.Store(ir.Truth(true), isSet)
		}
		return nil
	})
	b := &ir.Builder{Region: c.region}
	canonical.When(b, b.Load(isSet), func() {
		store := ir.Do(b, &ir.Store{Value: b.Load(variable), Address: original})
		c.results[store] = true
	})
}

// initialize starts each variable at zero, so that no lane computes with an undefined value.
func (c *code) initialize() {
	ops, accumulators := c.region.Ops, c.accumulators()
	c.region.Ops = nil
	b := &ir.Builder{Region: c.region}
	for i, variable := range c.variables.List {
		if !accumulators.Has(i) {
			b.Store(ir.Number(variable.Type().Elem.Unqualified(), 0), variable)
		}
	}
	b.Append(ops...)
}
