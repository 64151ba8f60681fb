// Package prepared simplifies a loop's body for the vectoriser, before any dimension is given the lanes.
//
// New copies the body into the canonical form, and refuses what has no vector form (legality.go). It then moves what it
// can from memory into variables (objects.go, promote.go, recurrences.go), and from variables into values
// (numbering.go, unroll.go).
package prepared

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// Code is a loop's body in the canonical form: If with no result, For, Break, Continue, and ops on scalars. Its Allocas
// stand in no region.
type Code struct {
	Body *ir.Region
	// Invariants reads the variables from outside that the loop does not change.
	Invariants *ir.Region
	// Variables are the scalars that no pointer leads to, and Objects the rest of the local storage.
	Variables flow.Variables
	Objects   map[ir.Value]bool
	// Locals has both, in order.
	Locals  []ir.Value
	aliases *alias.Analysis
	// apart has the pairs that the body's Assumption tests.
	apart [][2]*extent
	// isOlder holds the values from before the loop.
	isOlder map[ir.Value]bool

	Reductions    []Accumulator
	ReducesArrays bool
	// Results holds the stores that hand a variable's last value to the code after the loop.
	Results map[ir.Op]bool
	// Gains holds what each inner loop construct would gain from having the lanes itself.
	Gains map[ir.Op]float64
	// hostParts says what each Intrinsic that LLVM does not know stands for.
	hostParts map[string]canonical.HostPart
	// unrolled counts the ops that unrolling has added.
	unrolled int
}

// Accumulator is the variable in which each lane collects its part of a reduction.
type Accumulator struct {
	Reduction
	Lanes ir.Value
}

// New copies a loop's body into the canonical form, and simplifies it.
func New(loop Loop) *Code {
	if nestsDeeper(loop.Body, mostInnerLoops) {
		canonical.Refuse("its inner loops are nested too deeply")
	}
	c := &Code{
		Invariants:    &ir.Region{},
		Objects:       map[ir.Value]bool{},
		ReducesArrays: len(loop.ReducedArrays) > 0,
		Results:       map[ir.Op]bool{},
	}
	c.copyBody(loop)
	c.checkOps()
	c.collectLocals()
	c.adoptOuterVariables(loop)
	c.analyseAliases()
	c.simplify(loop)
	c.checkLocals()
	c.liftInvariants()
	c.RemoveDeadCode()
	for _, r := range c.Reductions {
		c.checkPartialResults(r)
	}
	c.Initialize()
	return c
}

// Clone returns code that can be changed, and the copy of each op.
func (c *Code) Clone() (*Code, map[ir.Value]ir.Value) {
	copies, d := map[ir.Value]ir.Value{}, *c
	d.Body = c.Body.Clone(copies)
	d.Locals = slices.Clone(c.Locals)
	d.Variables, d.Gains, d.Results = flow.Variables{}, map[ir.Op]float64{}, map[ir.Op]bool{}
	for _, variable := range c.Variables.List {
		d.Variables.Add(variable)
	}
	for _, o := range ir.All[ir.Op](c.Body) {
		if gain, isConstruct := c.Gains[o]; isConstruct {
			d.Gains[copies[o].(ir.Op)] = gain
		}
		if c.Results[o] {
			d.Results[copies[o].(ir.Op)] = true
		}
	}
	return &d, copies
}

// copyBody makes the region, with a local in place of each private copy.
func (c *Code) copyBody(loop Loop) {
	own := map[ir.Value]ir.Value{}
	for _, address := range loop.Private {
		own[address] = c.newLocal(address.Type().Elem)
	}
	for _, r := range loop.Reductions {
		own[r.Address] = c.newLocal(r.Address.Type().Elem)
		c.Reductions = append(c.Reductions, Accumulator{r, own[r.Address]})
	}
	c.Body, c.Gains, c.hostParts = canonical.Copy(loop.Body, own, loop.Gain)
	simplifyAtomics(c.Body)
	c.Body.RemoveUnused()
}

// analyseAliases adds to the usual rules that no pointer from before the loop leads to an iteration's own object.
func (c *Code) analyseAliases() {
	c.isOlder = map[ir.Value]bool{}
	for _, v := range c.Body.Free() {
		c.isOlder[v] = !slices.Contains(c.Locals, v)
	}
	c.aliases = alias.Outlined(false, func(pointer, object ir.Value) bool {
		return c.Objects[object] && c.isOlder[pointer]
	})
}

// simplify moves what it can from memory into variables, and from variables into values.
func (c *Code) simplify(loop Loop) {
	c.numberValues()
	c.RemoveDeadCode()
	c.numberValues()
	for c.splitObjects() {
		c.numberValues()
		c.RemoveDeadCode()
	}
	if c.ReducesArrays {
		c.RemoveDeadCode()
		c.findUpdates(loop.ReducedArrays)
	}
	if c.promoteMemory() {
		c.numberValues()
	}
}

func (c *Code) newLocal(t *ir.Type) ir.Value {
	local := (&ir.Builder{Region: &ir.Region{}}).Temporary(t.Unqualified())
	c.Locals = append(c.Locals, local)
	return local
}

// NewVariable adds a variable of some type.
func (c *Code) NewVariable(t *ir.Type) ir.Value { return c.addVariable(c.newLocal(t)) }

func (c *Code) addVariable(local ir.Value) ir.Value {
	c.Variables.Add(local)
	return local
}

// IsVariable reports whether an address is that of a variable, and not of memory.
func (c *Code) IsVariable(address ir.Value) bool { return c.Variables.Has(address) }

// Accumulators returns the variables that hold the lanes' parts of reductions.
func (c *Code) Accumulators() (all flow.Set) {
	for _, r := range c.Reductions {
		if c.IsVariable(r.Lanes) {
			all = all.With(c.Variables.Number(r.Lanes))
		}
	}
	return all
}

// collectLocals takes the Allocas out of the region, and sorts all locals into variables and objects.
func (c *Code) collectLocals() {
	ir.Expand(c.Body, func(_ *ir.Builder, local *ir.Alloca) ir.Value {
		c.Locals = append(c.Locals, local)
		return nil
	})
	uses := NewScope(c.Body, false)
	for _, local := range c.Locals {
		if uses.IsVariable(local) {
			c.addVariable(local)
		} else {
			c.Objects[local] = true
		}
	}
}

// adoptOuterVariables reads once the variables from outside that the loop only reads, and gives each
// lane its own copy of those that an iteration sets before it reads them.
func (c *Code) adoptOuterVariables(loop Loop) {
	inside, original := NewScope(c.Body, false), NewScope(loop.Body, false)
	var adopted []ir.Value
	copies, values := map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	for _, address := range c.Body.Free() {
		switch {
		case slices.Contains(c.Locals, address) || !loop.Scope.IsVariable(address):
		case inside.stored[address] == nil:
			values[address] = (&ir.Builder{Region: c.Invariants}).Load(address)
		default:
			adopted = append(adopted, address)
			copies[address] = c.NewVariable(address.Type().Elem)
		}
	}
	ir.Expand(c.Body, func(b *ir.Builder, load *ir.Load) ir.Value {
		if values[load.Address] == nil {
			b.Append(load)
		}
		return values[load.Address]
	})
	c.Body.Replace(copies)
	carried := c.liveness().Entry[c.Body]
	for _, address := range adopted {
		if carried.Has(c.Variables.Number(copies[address])) {
			canonical.Refuse("a variable carries a value from one iteration to the next")
		}
		if isReadOutside := loop.Scope.loads[address] > original.loads[address]; isReadOutside {
			c.keepLastValue(copies[address], address)
		}
	}
}

// keepLastValue ends each iteration that set a variable with a store to the original.
func (c *Code) keepLastValue(variable, original ir.Value) {
	isSet := c.NewVariable(ir.Bool)
	ir.Expand(c.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		b.Append(store)
		if store.Address == variable {
			b.Store(ir.Truth(true), isSet)
		}
		return nil
	})
	b := &ir.Builder{Region: c.Body}
	canonical.When(b, b.Load(isSet), func() {
		store := ir.Do(b, &ir.Store{Value: b.Load(variable), Address: original})
		c.Results[store] = true
	})
}

// Initialize starts each variable at zero, so that no lane computes with an undefined value.
func (c *Code) Initialize() {
	ops, accumulators := c.Body.Ops, c.Accumulators()
	c.Body.Ops = nil
	b := &ir.Builder{Region: c.Body}
	for i, variable := range c.Variables.List {
		if !accumulators.Has(i) {
			b.Store(ir.Number(variable.Type().Elem.Unqualified(), 0), variable)
		}
	}
	b.Append(ops...)
}
