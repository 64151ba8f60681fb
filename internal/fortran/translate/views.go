package translate

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// A descriptor that stays the same throughout a construct is read by the host. What it describes is then a variable of
// its own, such as "a" or "p(k)%u", with its bounds passed by value. That needs nothing attached, gives the data an
// implicit clause, and tells the passes that no other array overlaps it.

// view returns the array or the scalar that a descriptor on the host describes. It builds in the prologue.
func (t *translator) view(key string, variable *ir.Variable, descriptor ir.Value, box *fir.Type) place {
	known := t.site.views[key]
	if known == nil {
		known = &hostView{described: t.readDescriptor(descriptor, box, false), descriptor: descriptor}
		known.root = t.bindView(key, variable, known.described)
		t.site.views[key], t.site.viewOrder = known, append(t.site.viewOrder, known)
	}
	if !known.hasUnitStride {
		return known.place
	}
	dense := t.readDescriptor(known.descriptor, box, true)
	dense.root = known.root
	return dense.place
}

// hostView is a descriptor that a site has read.
type hostView struct {
	described
	descriptor ir.Value
	// hasUnitStride says that the version of the construct which is being built may assume that of the first dimension.
	hasUnitStride bool
}

func (t *translator) bindView(key string, variable *ir.Variable, d described) *variable {
	binding := &ir.Binding{Address: d.address}
	exists := t.Convert(d.address, ir.Bool)
	variable.Type = t.typeOf(d.element)
	if d.rank() > 0 || hasVariableLength(d.element) || d.size != nil {
		variable.Type = ir.ArrayOf(variable.Type, ir.VariableLength)
		start, bytes := t.reach(d.place)
		binding.Bytes = t.Select(exists, bytes, ir.Index(0))
		if !d.isContiguous {
			binding.Start = t.Select(exists, start, ir.Index(0))
		}
	}
	// Section 2.6.2 has such a scalar copied, as an aggregate is.
	variable.IsShared, variable.IsInDataClause = true, true
	root := t.boundRoot(key, variable, binding)
	root.exists = exists
	return root
}

// viewFromHost returns what a descriptor describes, if the host can tell that before the site runs.
func (t *translator) viewFromHost(at place, box *fir.Type) (view place, isViewed bool) {
	if t.site == nil || t.changedOnDevice[identityOf(at)] && t.Region != t.site.prologue {
		return view, false
	}
	view, isViewed = t.hostViewOf(at, box)
	if isViewed && t.Region != t.site.prologue {
		t.viewed[identityOf(at)] = true
	}
	return view, isViewed
}

// isPrivateData reports whether a private clause stands for what a descriptor describes.
func (t *translator) isPrivateData(descriptor place) bool {
	return t.copies[viewKey(descriptor)] != nil || t.copies[dataKey(descriptor)] != nil
}

// viewKey and dataKey name what a descriptor describes, as the host reads it and as the device does.
func viewKey(at place) string { return "view of " + strings.TrimPrefix(at.key(), namedByConstruct) }
func dataKey(at place) string { return "data of " + at.key() }

func (t *translator) hostViewOf(at place, box *fir.Type) (view place, isViewed bool) {
	onHost, isValid := t.onHost(at)
	if isValid == nil {
		return view, false
	}
	isComponent := len(at.steps) > 0
	variable := &ir.Variable{Name: at.name(), At: t.At, IsReferent: box.IsPointer() || at.root.hasAliases}
	if holder := flow.VariableAt(at.root.address); holder != nil {
		variable.IsStatic = holder.IsStatic && !variable.IsReferent
	}
	key := viewKey(at)
	t.inPrologue(func() {
		var descriptor ir.Value
		if t.site.views[key] == nil {
			descriptor = t.orBlank(t.locate(onHost), isValid, box)
		}
		view = t.view(key, variable, descriptor, box)
		if descriptor != nil {
			t.describeToChecker(view)
		}
	})
	if isComponent {
		t.host.noteComponent(at, view.root.address.(*ir.HostVariable).Variable)
	}
	return view, true
}

// onHost returns a place as the prologue can reach it, and the test that it is there. The construct may name it under
// a condition that does not hold. The test is nil if the host cannot find the place.
func (t *translator) onHost(p place) (onHost place, isValid ir.Value) {
	isPrivate := func(count int) bool { return t.copies[keyOf(p.root, p.steps[:count])] != nil }
	if !p.root.isOnHost() || t.host.devicePointers[p.root.key] || isPrivate(0) {
		return p, nil
	}
	for i, s := range p.steps {
		if isPrivate(i+1) || s.index != nil && !t.isInvariant(s.index) {
			return p, nil
		}
	}
	isValid, p.steps = cmp.Or(p.root.exists, ir.Truth(true)), slices.Clone(p.steps)
	t.inPrologue(func() {
		for i, s := range p.steps {
			if s.index != nil {
				p.steps[i].index = t.hoist(s.index)
			}
			for _, each := range s.subscripts {
				if t.isInvariant(each.value) && t.isInvariant(each.lower) && t.isInvariant(each.extent) {
					isValid = t.Binary(ir.And, isValid, t.isInBounds(each))
				}
			}
		}
	})
	return p, isValid
}

func (t *translator) isInBounds(s subscript) ir.Value {
	distance := t.Binary(ir.Sub, t.hoist(s.value), t.hoist(s.lower))
	return t.Compare(ir.Less, t.Convert(distance, ir.Size), t.Convert(t.hoist(s.extent), ir.Size))
}

// isInvariant reports whether the host can work out an integer before the construct.
func (t *translator) isInvariant(v ir.Value) bool {
	if t.site.isInPrologue(v) {
		return true
	}
	switch o := v.(type) {
	case *ir.Cast:
		return o.Value.Type().IsInteger() && t.isInvariant(o.Value)
	case *ir.Binary:
		return o.Operator != ir.Div && o.Operator != ir.Rem && t.isInvariant(o.X) && t.isInvariant(o.Y)
	case *ir.Load:
		host, isOfHost := o.Address.(*ir.HostVariable)
		return isOfHost && t.keepsHostValue(host.Variable)
	}
	return false
}

// keepsHostValue reports whether a scalar has the host's value throughout the construct.
func (t *translator) keepsHostValue(variable *ir.Variable) bool {
	mayBeReached := variable.Escapes || variable.IsReferent || variable.IsShared || variable.Declared != ir.NoClause
	if mayBeReached || t.host.inClauses[variable.Name] > 0 {
		return false
	}
	if _, isKnown := t.site.changes[variable]; !isKnown {
		t.site.changes[variable] = t.mayChange(t.site.op, variable, map[*mlir.Op]bool{})
	}
	return !t.site.changes[variable]
}

// mayChange reports whether an op may assign a scalar, under any name or in an internal procedure that it calls.
func (t *translator) mayChange(outer *mlir.Op, variable *ir.Variable, isSeen map[*mlir.Op]bool) (may bool) {
	isSeen[outer] = true
	outer.Walk(func(o *mlir.Op) bool {
		var callee *mlir.Op
		operands := o.Operands
		if o.Is("fir.call") {
			var symbol string
			symbol, operands = fir.Callee(o)
			callee = t.definitionOf(symbol)
			isInternal := callee != nil && hasHostAssociation(callee) && !isSeen[callee]
			may = may || variable.IsStatic && t.site.op.Is("acc.kernels")
			may = may || isInternal && t.mayChange(callee, variable, isSeen)
		}
		for i, v := range operands {
			isNamed := v.Op.Is("fir.declare") && nameOf(fir.DeclarationOf(v)) == variable.Name
			may = may || isNamed && !o.Is("fir.load", "fir.declare") && !fir.OnlyReads(callee, i, t.users)
		}
		return !may
	})
	return may
}

// hoist builds an invariant value in the prologue.
func (t *translator) hoist(v ir.Value) ir.Value {
	if t.site.isInPrologue(v) {
		return v
	}
	switch o := v.(type) {
	case *ir.Cast:
		return t.Convert(t.hoist(o.Value), o.Type())
	case *ir.Binary:
		return t.Binary(o.Operator, t.hoist(o.X), t.hoist(o.Y))
	}
	return t.Load(v.(*ir.Load).Address)
}

// mapWithDescriptor is told of each descriptor that device code is to read for itself. If the host can find that, the
// construct maps what it describes, and attaches it.
func (t *translator) mapWithDescriptor(at place) {
	if t.site == nil || t.Region == t.site.prologue || t.site.attached[at.key()] {
		return
	}
	view, isViewed := t.hostViewOf(at, at.element)
	if !isViewed {
		return
	}
	t.site.attached[at.key()] = true
	onHost, _ := t.onHost(at)
	t.site.descriptors = append(t.site.descriptors, deviceDescriptor{onHost, view})
	// Device code reaches it through a pointer.
	view.root.address.(*ir.HostVariable).Variable.Escapes = true
}

// deviceDescriptor is one that device code reads, with what the host's copy describes.
type deviceDescriptor struct{ at, view place }

// addImplicitEntries gives a construct the clauses for the descriptors that it reads. Where the data is present, they
// only attach it.
func (t *translator) addImplicitEntries(compute *ir.Compute, host *ir.Region) {
	var entries []ir.Value
	before := t.Block(func() {
		add := func(clause ir.Clause, modifiers ir.Modifiers, operand ir.Operand) {
			operand.Implicit = true
			entry := &ir.DataEntry{Operand: operand, Clause: clause, Modifiers: modifiers, Structured: true}
			entries = append(entries, ir.Emit(&t.Builder, operand.Var.Type(), entry))
		}
		for _, d := range t.site.descriptors {
			isNamed := func(entry *ir.DataEntry) bool { return flow.Unreshaped(entry.Var) == d.view.root.address }
			if !slices.ContainsFunc(compute.Entries(), isNamed) {
				add(ir.CopyClause, ir.Inferred, t.allBytes(d.view))
			}
			add(ir.Attach, 0, ir.Operand{Var: t.addressMember(d.at), Name: d.view.root.name})
		}
	})
	host.InsertBefore(compute, func(b *ir.Builder) { b.Append(before.Ops...) })
	compute.DataOperands = append(compute.DataOperands, entries...)
	for _, entry := range entries {
		ir.Do(&ir.Builder{Region: host, At: compute.At}, &ir.DataExit{Entry: entry})
	}
}

func (t *translator) addressMember(descriptor place) ir.Value {
	return t.Member(t.address(descriptor), addressMember)
}

func (t *translator) allBytes(view place) ir.Operand {
	binding := t.site.bindings[view.root.address.(*ir.HostVariable)]
	if binding.Bytes == nil {
		return ir.Operand{Var: view.root.address, Name: view.root.name}
	}
	bounds := t.bounds(cmp.Or(binding.Start, ir.Index(0)), binding.Bytes, ir.Index(1))
	return ir.Operand{Var: t.reshaped(view.root.address, ir.Byte, 1), Bounds: []ir.Value{bounds}, Name: view.root.name}
}
