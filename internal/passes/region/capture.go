package region

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Capture cuts each compute construct off from the host's variables. Afterwards its body uses only
// values that the host computes before the launch, and accgo.deviceptr_of them.
//
// The body of a parallel or serial construct goes into an accgo.gangs with its private copies. But a
// parallel construct that has no use for gangs runs once, as a kernels construct does.
func Capture(c *pass.Context) {
	for k := range c.Constructs() {
		p := &capturer{Construct: k, uses: flow.UsesIn(k.Body), replacements: map[ir.Value]ir.Value{}}
		body, privates := k.Body, flow.PrivatesOf(k.Compute)
		k.Body, k.Privates = &ir.Region{}, nil
		p.once = &ir.Builder{Region: k.Body, At: k.Pos()}
		p.eachGang = ir.NewBuilder(k.Pos())
		k.Host.Ops = slices.DeleteFunc(k.Host.Ops, func(o ir.Op) bool {
			private, ok := o.(*ir.Private)
			return ok && slices.Contains(privates, private)
		})
		var copies []ir.Value
		k.Host.InsertBefore(k.Compute, func(host *ir.Builder) {
			p.host = host
			for _, private := range privates {
				if private.Recipe.Kind == ir.FirstprivateRecipe && private.IsScalar() {
					p.byValue(private)
				} else {
					p.original(private)
					copies = append(copies, private)
				}
			}
			for _, v := range body.Free() {
				if variable, ok := v.(*ir.HostVariable); ok {
					p.byReference(variable)
				}
			}
		})
		k.AddEntries(p.snapshots)
		body.Replace(p.replacements)
		p.eachGang.Append(body.Ops...)
		p.enclose(p.eachGang.Region, copies)
	}
}

type capturer struct {
	pass.Construct
	// host builds before the construct, once at its top, and eachGang at the top of each gang.
	host, once, eachGang *ir.Builder
	uses                 flow.Uses
	replacements         map[ir.Value]ir.Value
	snapshots            []*ir.DataEntry
}

func (p *capturer) enclose(body *ir.Region, copies []ir.Value) {
	counts := [3]ir.Value{ir.Index(0), ir.Index(1), ir.Index(1)}
	copy(counts[:], p.NumGangs)
	switch {
	case p.Directive.Construct() == ir.Serial:
		counts[0] = ir.Index(1)
	case p.Directive.Construct() == ir.Parallel && (len(p.NumGangs) > 0 || loops.UsesGangs(body)):
	case len(copies) == 0:
		p.once.Append(body.Ops...)
		return
	default:
		ir.Do(p.once, &ir.Loop{Source: p.Source, Mode: ir.Seq, Privates: copies, Body: body})
		return
	}
	ir.Do(p.once, &ir.Gangs{Source: p.Source, Counts: counts, Privates: copies, Body: body})
}

// byValue passes a firstprivate scalar as an argument.
func (p *capturer) byValue(private *ir.Private) {
	value := p.host.Load(private.Var)
	host, _ := private.Var.(*ir.HostVariable)
	dereferenced := mayDereference(p.uses, private)
	if value.Type().IsDataPointer() && (private.Implicit || dereferenced) && (host == nil || p.ClauseOf(host) != ir.DevicePtr) {
		value = ir.Emit(p.host, value.Type(), &ir.DevicePointer{
			Host: value, Entry: p.OwnEntry(private.Var, true), Name: private.Name, Variable: flow.HostVariableAt(private.Var), Dereferenced: dereferenced,
		})
	}
	b := p.once
	if p.uses.Through(private).Writes {
		b = p.eachGang
	}
	p.replacements[private] = ir.Emit(b, private.Type(), &ir.Alloca{Variable: private.Variable})
	b.Store(value, p.replacements[private])
}

// mayDereference reports whether a variable is a pointer that may be followed.
func mayDereference(uses flow.Uses, variable ir.Value) bool {
	return variable.Type().Elem.Kind == ir.PointerKind && slices.ContainsFunc(uses[variable], func(user ir.Op) bool {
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
			_, isLocal := flow.Root(o.Address).(*ir.Alloca)
			_, isPrivate := flow.Root(o.Address).(*ir.Private)
			return o.Address == pointer || isLocal || isPrivate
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

func (p *capturer) byReference(v *ir.HostVariable) {
	address := ir.Emit(p.host, v.Type(), &ir.DevicePointer{Host: v, Entry: p.OwnEntry(v, false), Name: v.Variable.Name, Variable: v.Variable, IsObject: true})
	ir.Do(p.once, &ir.Describe{Address: address, Variable: v.Variable})
	p.replacements[v] = address
}

// original moves a private copy into the construct, with the device's address for its original.
func (p *capturer) original(private *ir.Private) {
	defer p.once.Append(private)
	var entry ir.Value
	switch private.Recipe.Kind {
	case ir.PrivateRecipe:
		return
	case ir.FirstprivateRecipe:
		p.snapshots = append(p.snapshots, implicitEntry(p.host, ir.Snapshot, private.Operand))
		entry = p.snapshots[len(p.snapshots)-1]
	default:
		for _, operand := range p.DataOperands {
			if operand.(*ir.DataEntry).Name == private.Name {
				entry = operand
			}
		}
		entry = cmp.Or(entry, p.OwnEntry(private.Var, private.IsSectionOfPointer()))
	}
	pointer := &ir.DevicePointer{Host: private.Var, Entry: entry, Name: private.Name, Variable: flow.HostVariableAt(private.Var), IsObject: true}
	if !private.IsSectionOfPointer() {
		private.Var = ir.Emit(p.host, private.Var.Type(), pointer)
		return
	}
	pointer.Host, pointer.IsObject = p.host.Load(private.Var), false
	private.Var = p.once.Slot(ir.Emit(p.host, pointer.Host.Type(), pointer))
}
