package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Capture cuts each compute construct off from the host's variables. Afterwards its body uses only values that the
// host computes before the launch, and accgo.deviceptr_of them.
//
// The body of a parallel or serial construct goes into an accgo.gangs with its private copies. But a parallel
// construct that has no use for gangs runs once, as a kernels construct does.
//
//	acc.parallel firstprivate(%n) { use %n, %table }
//
// becomes
//
//	%value = cir.load %n
//	%address = accgo.deviceptr_of %table
//	acc.parallel { %copy = cir.alloca; cir.store %value, %copy; accgo.gangs { use %copy, %address } }
func Capture(c *pass.Context) {
	for k := range c.Constructs() {
		capture(k)
	}
}

type capturer struct {
	k pass.Construct
	// host builds before the construct, once at its top, and eachGang at the top of each gang.
	host, once, eachGang *ir.Builder
	uses                 flow.Uses
	replacements         map[ir.Value]ir.Value
	snapshots            []*ir.DataEntry
	// copies is the private copies that need their recipes.
	copies []ir.Value
}

func capture(k pass.Construct) {
	p := &capturer{
		k: k, once: ir.NewBuilder(k.Pos()), eachGang: ir.NewBuilder(k.Pos()),
		uses: flow.UsesIn(k.Body), replacements: map[ir.Value]ir.Value{},
	}
	privates := flow.PrivatesOf(k.Compute)
	for _, private := range privates {
		k.Host.Remove(private)
	}
	k.Host.InsertBefore(k.Compute, func(host *ir.Builder) {
		p.host = host
		for _, private := range privates {
			if private.Recipe.Kind == ir.FirstprivateRecipe && private.IsScalar() {
				p.byValue(private)
			} else {
				p.byRecipe(private)
			}
		}
		for _, v := range hostVariablesOf(k) {
			p.byAddress(v)
		}
	})
	k.AddEntries(p.snapshots)
	k.Body.Replace(p.replacements)
	p.eachGang.Append(k.Body.Ops...)
	p.enclose(p.eachGang.Region)
	k.Body, k.Privates = p.once.Region, nil
}

// enclose puts what each gang does at the end of the construct's new body.
func (p *capturer) enclose(body *ir.Region) {
	k := p.k
	counts := ir.GangCounts(ir.Index(0))
	copy(counts[:], k.NumGangs)
	if k.Construct() == ir.Serial {
		counts[0] = ir.Index(1)
	}
	needsGangs := k.Construct() == ir.Parallel && (len(k.NumGangs) > 0 || loops.UsesGangs(body))
	switch {
	case needsGangs || k.Construct() == ir.Serial:
		ir.Do(p.once, &ir.Gangs{Source: k.Source, Counts: counts, Privates: p.copies, Body: body})
	case len(p.copies) > 0:
		holder := &ir.Loop{Source: k.Source, Mode: ir.Seq, Privates: p.copies, Body: body}
		holder.Directive = k.Construct()
		ir.Do(p.once, holder)
	default:
		p.once.Append(body.Ops...)
	}
}

// byValue passes a firstprivate scalar as an argument.
func (p *capturer) byValue(private *ir.Private) {
	value := p.host.Load(private.Var)
	host, _ := private.Var.(*ir.HostVariable)
	isDereferenced := mayDereference(p.uses, private)
	isDeviceAddress := host != nil && p.k.ClauseOf(host) == ir.DevicePtr
	if value.Type().IsDataPointer() && (private.Implicit || isDereferenced) && !isDeviceAddress {
		value = ir.Emit(p.host, value.Type(), &ir.DevicePointer{
			Host: value, Entry: p.k.OwnEntry(private.Var, true), Name: private.Name,
			Variable: flow.HostVariableAt(private.Var), Dereferenced: isDereferenced,
		})
	}
	b := p.once
	if p.uses.Through(private).Writes {
		b = p.eachGang
	}
	variable := ir.Emit(b, private.Type(), &ir.Alloca{Variable: private.Variable})
	b.Store(value, variable)
	p.replacements[private] = variable
}

func (p *capturer) byAddress(v *ir.HostVariable) {
	address := ir.Emit(p.host, v.Type(), &ir.DevicePointer{
		Host: v, Entry: p.k.OwnEntry(v, false), Name: v.Variable.Name, Variable: v.Variable, IsObject: true,
	})
	ir.Do(p.once, &ir.Describe{Address: address, Variable: v.Variable})
	p.replacements[v] = address
}

// byRecipe moves a private copy into the construct, with the device's address for its original.
func (p *capturer) byRecipe(private *ir.Private) {
	if private.Recipe.Kind != ir.PrivateRecipe {
		private.Var = p.originalOnDevice(private)
	}
	p.once.Append(private)
	p.copies = append(p.copies, private)
}

func (p *capturer) originalOnDevice(private *ir.Private) ir.Value {
	pointer := &ir.DevicePointer{
		Entry: p.entryOf(private), Name: private.Name, Variable: flow.HostVariableAt(private.Var),
	}
	if private.IsSectionOfPointer() {
		pointer.Host = p.host.Load(private.Var)
		return p.once.Slot(ir.Emit(p.host, pointer.Host.Type(), pointer))
	}
	pointer.Host, pointer.IsObject = private.Var, true
	return ir.Emit(p.host, private.Var.Type(), pointer)
}

// entryOf returns the entry that maps a copy's original, or nil. A firstprivate one gets a new snapshot.
func (p *capturer) entryOf(private *ir.Private) ir.Value {
	if private.Recipe.Kind == ir.FirstprivateRecipe {
		snapshot := implicitEntry(p.host, ir.Snapshot, private.Operand)
		p.snapshots = append(p.snapshots, snapshot)
		return snapshot
	}
	for _, entry := range slices.Backward(p.k.Entries()) {
		if entry.Name == private.Name {
			return entry
		}
	}
	return p.k.OwnEntry(private.Var, private.IsSectionOfPointer())
}

// mayDereference reports whether a variable is a pointer that may be followed.
func mayDereference(uses flow.Uses, variable ir.Value) bool {
	if variable.Type().Elem.Kind != ir.PointerKind {
		return false
	}
	return slices.ContainsFunc(uses[variable], func(user ir.Op) bool {
		switch o := user.(type) {
		case *ir.Load:
			return leadsToAccess(uses, o)
		case *ir.Store:
			return false
		}
		return true
	})
}

// leadsToAccess reports whether a pointer is used for more than comparing it, or storing it away.
func leadsToAccess(uses flow.Uses, pointer ir.Value) bool {
	return slices.ContainsFunc(uses[pointer], func(user ir.Op) bool {
		switch o := user.(type) {
		case *ir.Compare, *ir.Cache:
			return false
		case *ir.Store:
			return o.Address == pointer || flow.IsLocal(flow.Root(o.Address))
		case *ir.Call:
			// A host function may be given the host's own structs, such as a FILE.
			routine, _ := o.Callee.(*ir.Function)
			return routine != nil && routine.Role == ir.DeviceCode || pointer.Type().Elem.Kind != ir.RecordKind
		case *ir.Cast, *ir.GetMember, *ir.PtrStride:
			return o.Type().Kind == ir.PointerKind && leadsToAccess(uses, o)
		}
		return true
	})
}
