package translate

import (
	"slices"

	"accgo/internal/construct"
	"accgo/internal/directive"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
	"accgo/internal/source"
)

// Host code is never translated. Each procedure with directives becomes an outline, with an ir.Site for each.

// hostProcedure is what the sites of one outline share.
type hostProcedure struct {
	// entry builds the ops of the variables, and variables has those by key.
	entry     *ir.Builder
	variables map[string]*ir.HostVariable
	// locals has the declaration of each variable that nothing outside the procedure can name.
	locals map[*ir.Variable]*mlir.Op
	// components has the views of each allocatable or pointer component.
	components map[string][]*ir.Variable
	// isIndexed has those that are reached through a subscript.
	isIndexed map[*ir.Variable]bool
	// inClauses counts the clauses in force that have each name.
	inClauses      map[string]int
	devicePointers map[string]bool
	computes       map[*ir.Compute]*mlir.Op
}

// site is the work on one directive of the host's.
type site struct {
	op *mlir.Op
	// prologue is what the host works out first. isKnown has the first so many of its ops.
	prologue *ir.Region
	isKnown  map[ir.Value]bool
	inputs   map[*mlir.Value]ir.Value
	bindings map[*ir.HostVariable]*ir.Binding
	// views has the descriptors that the host has read, by key and in order.
	views     map[string]*hostView
	viewOrder []*hostView
	// descriptors is those that the device reads, and attached has their keys.
	descriptors []deviceDescriptor
	attached    map[string]bool
	// changes caches whether the construct may assign a scalar.
	changes map[*ir.Variable]bool
}

// runs reports whether an op is part of what the site does.
func (s *site) runs(o *mlir.Op) bool {
	return (s.op.Is(fir.Computes...) || s.op.Is(fir.Atomics...)) && s.op.Holds(o)
}

func (s *site) isInPrologue(v ir.Value) bool {
	for _, o := range s.prologue.Ops[len(s.isKnown):] {
		s.isKnown[o] = true
	}
	return ir.IsConstant(v) || s.isKnown[v]
}

func (s *site) namesInClause(declare *mlir.Op) bool {
	return slices.ContainsFunc(dataOperandsOf(s.op), func(v *mlir.Value) bool { return fir.DeclarationOf(v) == declare })
}

func dataOperandsOf(o *mlir.Op) []*mlir.Value {
	if o.Is("acc.declare_enter") {
		return o.Operands
	}
	return fir.Operands(o, "data")
}

var siteKinds = map[string]directive.Kind{
	"acc.data": directive.Data, "acc.declare_enter": directive.Declare, "acc.host_data": directive.HostData,
	"acc.enter_data": directive.EnterData, "acc.exit_data": directive.ExitData, "acc.update": directive.Update,
	"acc.wait": directive.Wait, "acc.init": directive.Init, "acc.shutdown": directive.Shutdown, "acc.set": directive.Set,
}

func isSite(o *mlir.Op) bool {
	return siteKinds[o.Name] != ir.NoDirective || o.Is(fir.Computes...) || o.Is(fir.Atomics...)
}

// sitesIn returns the outermost sites inside an op.
func sitesIn(outer *mlir.Op) (sites []*mlir.Op) {
	outer.Walk(func(o *mlir.Op) bool {
		if isSite(o) {
			sites = append(sites, o)
		}
		return !isSite(o)
	})
	return sites
}

// outline translates the directives of a procedure, or of a global's constructor if the name is empty.
func (u *Unit) outline(function *mlir.Op, name string) {
	u.warnOfOrphanedLoops(function)
	sites := sitesIn(function)
	if len(sites) == 0 {
		return
	}
	outline := u.Module.AddFunction(name, ir.FunctionOf(ir.Void), ir.HostOutline)
	outline.SourceName, outline.At = name, u.file.At(function)
	t := u.newTranslator(name, outline.Body)
	t.frame = newFrame(function, nil)
	t.host = &hostProcedure{
		entry: ir.NewBuilder(outline.At), variables: map[string]*ir.HostVariable{}, locals: map[*ir.Variable]*mlir.Op{},
		components: map[string][]*ir.Variable{}, inClauses: map[string]int{}, devicePointers: map[string]bool{},
		computes: map[*ir.Compute]*mlir.Op{}, isIndexed: map[*ir.Variable]bool{},
	}
	t.sites(sites)
	outline.Body.Prepend(t.host.entry.Region.Ops...)
	t.noteFacts()
}

func (u *Unit) warnOfOrphanedLoops(function *mlir.Op) {
	if u.directives[fir.SymbolOf(function)] != nil {
		return
	}
	for _, loop := range function.All("acc.loop") {
		if loop.Enclosing("acc.loop") == nil && loop.Enclosing(fir.Computes...) == nil && !u.isCalledByName(function) {
			u.report.Warnf(u.file.At(loop), "acc-orphaned-loop",
				"the host runs this loop, on its own copy of the data, "+
					"since it is in no compute construct or routine; write 'parallel loop'")
		}
	}
}

// isCalledByName reports whether a construct or a routine of the file calls a procedure.
func (u *Unit) isCalledByName(function *mlir.Op) bool {
	return slices.ContainsFunc(u.module.All("fir.call"), func(call *mlir.Op) bool {
		if symbol, _ := fir.Callee(call); symbol != fir.SymbolOf(function) {
			return false
		}
		caller := call.Enclosing("func.func")
		return call.Enclosing(fir.Computes...) != nil || caller != nil && caller.Has("acc.routine_info")
	})
}

// sites translates some directives. A declare directive holds for all that follow it.
func (t *translator) sites(ops []*mlir.Op) {
	for i, o := range ops {
		if o.Is("acc.declare_enter") && t.function.Is("func.func") {
			t.hostSite(o, func() { t.sites(ops[i+1:]) })
			return
		}
		t.hostSite(o, func() { t.sites(sitesIn(o)) })
	}
}

func (t *translator) hostSite(o *mlir.Op, enclosed func()) {
	defer func(outer *site) { t.site = outer }(t.site)
	t.site = &site{
		op: o, prologue: &ir.Region{}, isKnown: map[ir.Value]bool{}, inputs: map[*mlir.Value]ir.Value{},
		bindings: map[*ir.HostVariable]*ir.Binding{}, views: map[string]*hostView{}, attached: map[string]bool{},
		changes: map[*ir.Variable]bool{},
	}
	t.file.NoteLoops(o)
	index := len(t.Sites)
	t.Sites = append(t.Sites, o)
	t.At = t.file.At(o)
	restore := t.host.noteClauses(dataOperandsOf(o))
	body := t.Block(func() {
		t.in(newFrame(t.function, nil), func() { t.guard(func() { t.hostDirective(o, enclosed) }) })
	})
	restore()
	body.Prepend(t.site.prologue.Ops...)
	ir.Do(&t.Builder, &ir.Site{Index: index, Body: body})
	if o.Is("acc.host_data") {
		enclosed()
	}
}

func (h *hostProcedure) noteClauses(entries []*mlir.Value) (restore func()) {
	count := func(change int) {
		for _, entry := range entries {
			h.inClauses[entry.Op.Get("name").Text()] += change
		}
	}
	count(1)
	return func() { count(-1) }
}

func (t *translator) hostDirective(o *mlir.Op, enclosed func()) {
	kind := siteKinds[o.Name]
	switch {
	case o.Is(fir.Computes...):
		t.computeVersions(o)
		return
	case o.Is(fir.Atomics...):
		t.atomic(o)
		return
	case kind == directive.Init || kind == directive.Shutdown || kind == directive.Set:
		t.acc.Control(t.controlDirective(o, kind))
		return
	}
	d := t.newDirective(o, kind)
	d.commonClauses()
	if kind == directive.HostData {
		t.hostData(d)
		return
	}
	d.dataClauses(dataOperandsOf(o))
	switch {
	case t.function.Is("acc.global_ctor"):
		t.acc.Declare(d.Site, nil)
	case kind == directive.Data || kind == directive.Declare:
		t.acc.Data(d.Site, enclosed)
	default:
		t.acc.Executable(d.Site)
	}
}

func (t *translator) hostData(d directiveBuilder) {
	slots := map[source.Pos]ir.Value{}
	for _, operand := range fir.Operands(d.op, "data") {
		p := t.wholeOf(operand.Op)
		if p.element.Kind == fir.Box {
			t.inPrologue(func() { p = t.loadDescriptor(p, p.element) })
		}
		clause := d.add(directive.UseDeviceClause, "")
		d.item(clause, operand.Op, p, func() construct.Place { return construct.Place{Address: t.locate(p)} })
		slots[clause.Variables[0].Start] = t.input(fir.DeviceAddressSlot(operand.Op), ir.Address)
	}
	t.acc.HostData(d.Site, func(spelling source.Range, _ bool) ir.Value { return slots[spelling.Start] })
}

// computeVersions translates a compute construct. If it indexes arrays whose elements may be far apart, the site
// chooses between that and a version for when they are next to each other.
func (t *translator) computeVersions(o *mlir.Op) {
	general, compute := t.computeVersion(o)
	compute.Body.RemoveUnused()
	used, areDense := compute.Body.Free(), ir.Truth(true)
	for _, view := range t.site.viewOrder {
		if t.options.Optimize && view.firstStride != nil && slices.Contains(used, view.dimensions[0].stride) {
			view.hasUnitStride = true
			isDense := t.Compare(ir.Equal, view.firstStride, t.elementBytes(view.place))
			areDense = t.Binary(ir.And, areDense, t.Binary(ir.Or, isDense, t.Not(view.root.exists)))
		}
	}
	if ir.IsInt(areDense, 1) || t.report.List.HasErrors() {
		t.Append(general.Ops...)
		return
	}
	for _, loop := range ir.All[*ir.Loop](general) {
		loop.IsQuiet = true
	}
	for _, loop := range ir.All[*ir.For](general) {
		ir.SetPos(loop, t.file.Quiet(loop.Pos()))
	}
	dense, _ := t.computeVersion(o)
	ir.Do(&t.Builder, &ir.If{Condition: areDense, Then: dense, Else: general})
}

func (t *translator) computeVersion(o *mlir.Op) (host *ir.Region, compute *ir.Compute) {
	t.inlinedOps, t.site.descriptors, t.site.attached = 0, nil, map[string]bool{}
	host = t.Block(func() {
		t.in(newFrame(t.function, nil), func() {
			compute = t.acc.Compute(t.computeDirective(o, false), func() { t.guard(func() { t.body(o.Regions[0], nil) }) })
			t.mapDescriptorsOfRoutines(compute)
			t.addImplicitEntries(compute, t.Region)
		})
	})
	t.host.computes[compute] = o
	return host, compute
}

// deviceDirective translates an acc op in a compute construct or a routine, or an entry op anywhere.
func (t *translator) deviceDirective(o *mlir.Op) value {
	switch {
	case o.Is(fir.Entries...):
		return t.value(o.Operands[0])
	case o.Is(fir.Atomics...):
		t.atomic(o)
	case o.Is(fir.Computes...):
		t.acc.NestedCompute(t.computeDirective(o, true), func() { t.body(o.Regions[0], nil) })
	case o.Is("acc.data", "acc.host_data"):
		t.warnOfHostDirective(o)
		t.body(o.Regions[0], nil)
	case siteKinds[o.Name] != ir.NoDirective && !o.Is("acc.declare_enter"):
		t.warnOfHostDirective(o)
	}
	return nothing{}
}

func (t *translator) warnOfHostDirective(o *mlir.Op) {
	if t.caller == nil && t.site != nil || t.function.Has("acc.routine_info") {
		t.report.Warnf(t.At, "acc-host-directive",
			"'%s' in device code is not standard OpenACC; it has no effect there", siteKinds[o.Name])
	}
}
