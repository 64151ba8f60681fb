package translate

import (
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/construct"
	"accgo/internal/directive"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// The variables in clauses.

// operand is one, before its ops are built.
type operand struct {
	variable *ir.Variable
	build    func() construct.Place
}

// item appends the variable of an entry op to a clause.
func (d directiveBuilder) item(clause *directive.Clause, entry *mlir.Op, p place, build func() construct.Place) {
	text := fir.SpellEntry(entry)
	variable := flow.VariableAt(p.root.address)
	if variable == nil || len(p.steps) > 0 {
		variable = &ir.Variable{Name: text, Type: d.t.typeOf(p.element)}
	}
	at := d.t.file.NewRange(d.t.file.At(entry), text)
	d.t.clauses.operands[at.Start] = operand{variable, func() construct.Place {
		built := build()
		if open := strings.LastIndexByte(text, '('); open > 0 && len(fir.Operands(entry, "bounds")) > 0 {
			built.Array = text[:open]
		}
		return built
	}}
	clause.Variables = append(clause.Variables, directive.Variable{Range: at, Text: text, Name: at})
}

// dataClauseNames has the clause for each dataClause of an entry op, less any suffix that repeats a modifier.
var dataClauseNames = map[string]directive.ClauseName{
	"acc_copy": directive.CopyClause, "acc_copyin": directive.CopyInClause, "acc_copyout": directive.CopyOutClause,
	"acc_create": directive.CreateClause, "acc_present": directive.PresentClause, "acc_delete": directive.DeleteClause,
	"acc_no_create": directive.NoCreateClause, "acc_deviceptr": directive.DevicePtrClause,
	"acc_attach": directive.AttachClause, "acc_detach": directive.DetachClause,
	"acc_update_host": directive.HostClause, "acc_update_self": directive.HostClause,
	"acc_update_device": directive.DeviceClause, "acc_declare_device_resident": directive.DeviceResidentClause,
	"acc_declare_link": directive.LinkClause, "acc_reduction": directive.ReductionClause,
	"acc_use_device": directive.UseDeviceClause,
}

func clauseOf(entry *mlir.Op) (name directive.ClauseName, modifiers ir.Modifiers) {
	word := entry.Get("dataClause").Case()
	for _, modifier := range []string{"zero", "readonly", "always", "alwaysin", "alwaysout", "capture"} {
		stem, hasSuffix := strings.CutSuffix(word, "_"+modifier)
		if hasSuffix || entry.Get("modifiers").HasFlag(modifier) {
			word, modifiers = stem, modifiers|ir.ModifiersNamed(modifier)
		}
	}
	return dataClauseNames[word], modifiers
}

func (d directiveBuilder) dataClauses(entries []*mlir.Value) {
	for _, entry := range entries {
		d.t.guard(func() { d.dataClause(entry.Op) })
	}
}

// dataClause adds a clause for the data of an allocatable or a pointer, and another that attaches its descriptor.
func (d directiveBuilder) dataClause(entry *mlir.Op) {
	t := d.t
	t.At = t.file.At(entry)
	name, modifiers := clauseOf(entry)
	named := t.wholeOf(entry)
	data, hasDescriptor := named, named.element.Kind == fir.Box && d.op.Enclosing("acc.global_ctor") == nil
	if hasDescriptor {
		t.inPrologue(func() { data = t.loadDescriptor(named, named.element) })
	}
	isOnlyPointer := name == directive.AttachClause || name == directive.DetachClause
	isUnbounded := data.hasAssumedSize() && len(fir.Operands(entry, "bounds")) == 0
	switch {
	case isOnlyPointer && !hasDescriptor:
		t.constructs.Rejectf(t.At, "'%s' in '%s' must be a pointer or an allocatable", entry.Get("name").Text(), name)
	case isUnbounded && slices.Contains(findingClauses, name):
		// It gets no implicit clause either, and is looked up.
	case isUnbounded:
		t.constructs.Rejectf(t.At, "'%s' has an assumed size, so '%s' needs its bounds", entry.Get("name").Text(), name)
	case !isOnlyPointer:
		clause := d.add(name, "")
		clause.Modifiers = modifiers
		d.item(clause, entry, data, func() construct.Place { return t.dataPlace(entry, data) })
	}
	if name == directive.DevicePtrClause {
		t.host.devicePointers[data.root.key] = true
	}
	if attach := d.attachmentFor(name); hasDescriptor && attach != "" && (isOnlyPointer || t.mayBePresent(named)) {
		clause := d.add(attach, "")
		clause.Modifiers = ir.Descriptor
		d.item(clause, entry, named, func() construct.Place { return construct.Place{Address: t.addressMember(named)} })
	}
}

// findingClauses move no data, and so need no size.
var findingClauses = []directive.ClauseName{
	directive.PresentClause, directive.NoCreateClause, directive.DevicePtrClause, directive.UseDeviceClause,
}

// attachmentFor returns what a clause does to the descriptor of its data, or nothing.
func (d directiveBuilder) attachmentFor(name directive.ClauseName) directive.ClauseName {
	switch {
	case d.Kind == directive.ExitData:
		return directive.DetachClause
	case d.Kind == directive.Update || d.Kind == directive.HostData || name == directive.DevicePtrClause:
		return ""
	case d.Kind.IsCompute() && name == directive.PresentClause:
		// The construct attaches what it reads for itself.
		return ""
	}
	return directive.AttachClause
}

// mayBePresent is false of a descriptor that is a local variable.
func (t *translator) mayBePresent(descriptor place) bool {
	return len(descriptor.steps) > 0 || t.host.locals[flow.VariableAt(descriptor.root.address)] == nil
}

// wholeOf returns the variable of an entry op, without its section.
func (t *translator) wholeOf(entry *mlir.Op) place {
	p, f := t.place(entry.Operands[0]), t.types.Of(entry.Operands[0])
	if f.Kind == fir.Reference && p.rank() != len(f.Elem.Extents) {
		t.evaluate(func() { p = t.shaped(p, shapeOf(f.Elem)) }, entry)
	}
	return p
}

// evaluate builds where an op would be.
func (t *translator) evaluate(build func(), o *mlir.Op) {
	if t.isOutside(o) {
		t.inPrologue(build)
	} else {
		build()
	}
}

// sectionOf returns the first index and the extent of each dimension of an entry, or nil for a whole variable. The
// indexes count from 0.
func (t *translator) sectionOf(entry *mlir.Op, p place) (section []dimension) {
	all := fir.Operands(entry, "bounds")
	if len(all) != p.rank() {
		return nil
	}
	for i, bounds := range all {
		d := dimension{lower: ir.Index(0), stride: p.dimensions[i].stride}
		if lower := fir.Operand(bounds.Op, "lower"); lower != nil {
			d.lower = t.long(lower)
		}
		// The op's extent may be the array's.
		if upper := fir.Operand(bounds.Op, "upper"); upper != nil {
			d.extent = t.Exact(ir.Add, t.Exact(ir.Sub, t.long(upper), d.lower), ir.Index(1))
		} else {
			d.extent = t.long(fir.Operand(bounds.Op, "extent"))
		}
		d.extent = t.Larger(d.extent, ir.Index(0))
		section = append(section, d)
	}
	return section
}

// bounds counts its stride in elements, whichever dimension it is for.
func (t *translator) bounds(lower, extent, stride ir.Value) ir.Value {
	bounds := &ir.Bounds{Lower: lower, Extent: extent, Stride: stride, Length: ir.Index(1)}
	return ir.Emit(&t.Builder, ir.BoundsType, bounds)
}

// reshaped returns an address as that of an array of some rank, for bounds to index.
func (t *translator) reshaped(address ir.Value, element *ir.Type, rank int) ir.Value {
	for range rank {
		element = ir.ArrayOf(element, ir.VariableLength)
	}
	return t.Convert(address, ir.PointerTo(element))
}

// withoutOffset splits off the last step to an array that starts inside another, such as an associated section.
func withoutOffset(p place) (whole place, offset ir.Value) {
	last := len(p.steps) - 1
	if p.rank() == 0 || last < 0 || p.steps[last].index == nil || p.part != nil || !ir.Same(p.steps[last].from, p.unit) {
		return p, ir.Index(0)
	}
	offset, p.steps = p.steps[last].index, p.steps[:last]
	return p, offset
}

// isWhole reports whether an address has the type of all of a place.
func (t *translator) isWhole(address ir.Value, p place) bool {
	count, isConstant := ir.AsInt(t.count(p))
	size, isFixed := ir.AsInt(t.elementBytes(p))
	target := address.Type().Elem
	return isConstant && isFixed && p.isContiguous && !target.HasVariableSize() && target.Size() == count*size
}

// dataPlace describes the elements of an entry exactly, so that an update leaves the gaps between them alone.
func (t *translator) dataPlace(entry *mlir.Op, p place) construct.Place {
	section := t.sectionOf(entry, p)
	p, offset := withoutOffset(p)
	address := t.locate(p)
	if section == nil && ir.IsInt(offset, 0) && (p.hasAssumedSize() || t.isWhole(address, p)) {
		return construct.Place{Address: address, MayBeOnDevice: true}
	}
	unit, units := t.unitOf(p)
	scale := ir.Index(1)
	if p.rank() > 0 && !ir.Same(unit, p.unit) {
		unit, units, scale = ir.Byte, t.elementBytes(p), ir.Index(p.unit.Size())
	}
	var bounds []ir.Value
	if !ir.IsInt(units, 1) || p.rank() == 0 {
		bounds = append(bounds, t.bounds(ir.Index(0), units, ir.Index(1)))
	}
	for i, d := range p.dimensions {
		d.lower = ir.Index(0)
		if section != nil {
			d = section[i]
		}
		bounds = append(bounds, t.ascending(d, scale, p))
	}
	if !ir.IsInt(offset, 0) {
		bounds = append(bounds, t.bounds(t.Exact(ir.Mul, offset, scale), ir.Index(1), ir.Index(1)))
	}
	return construct.Place{Address: t.reshaped(address, unit, len(bounds)), Bounds: bounds, MayBeOnDevice: true}
}

// ascending builds bounds with a positive stride. Those of something unallocated are empty.
func (t *translator) ascending(d dimension, scale ir.Value, p place) ir.Value {
	stride := t.Exact(ir.Mul, d.stride, scale)
	if p.root.exists != nil {
		d.extent = t.Select(p.root.exists, d.extent, ir.Index(0))
	}
	if p.isContiguous {
		return t.bounds(d.lower, d.extent, stride)
	}
	mirrored := t.Exact(ir.Sub, t.Exact(ir.Sub, ir.Index(1), d.lower), d.extent)
	return t.bounds(t.Select(t.isNegative(stride), mirrored, d.lower), d.extent, t.magnitude(stride))
}

// reductionOperators has the operator of each recipe. The copies for .eqv. start as false too, and each then says
// whether it has met an odd number of false values.
var reductionOperators = map[string]ir.Operator{
	"add": ir.Add, "mul": ir.Mul, "max": ir.Max, "min": ir.Min, "iand": ir.And, "ior": ir.Or, "xor": ir.Xor,
	"land": ir.LogicalAnd, "lor": ir.LogicalOr, "eqv": ir.Xor, "neqv": ir.Xor,
}

var privateClauseNames = map[string]directive.ClauseName{
	"acc.private": directive.PrivateClause, "acc.firstprivate": directive.FirstprivateClause,
	"acc.reduction": directive.ReductionClause,
}

// private adds a private, firstprivate or reduction clause. That of an allocatable or a pointer copies its data, unless
// device code gives it other data.
func (d directiveBuilder) private(entry *mlir.Op) {
	t := d.t
	t.At = t.file.At(entry)
	p := t.wholeOf(entry)
	if p.element.Kind == fir.Box {
		t.viewed[identityOf(p)] = true
		if !t.changedOnDevice[identityOf(p)] {
			t.evaluate(func() { p = t.loadDescriptor(p, p.element) }, entry)
		}
	}
	if p.element.HasAllocatables() || p.element.IsAllocatable() || p.size != nil {
		t.constructs.Rejectf(t.At, "a private copy of '%s' is not supported, since it is polymorphic, "+
			"has allocatable components or is allocated in device code", entry.Get("name").Text())
	}
	t.describePrivate(p)
	clause := d.add(privateClauseNames[entry.Name], "")
	clause.Operator = reductionOperators[t.symbols[entry.Get("recipe").Text()].Get("reductionOperator").Case()]
	d.item(clause, entry, p, func() construct.Place { return t.privatePlace(entry, p) })
}

// privatePlace gives a copy the layout of its original, from the lowest element of the section to the highest.
func (t *translator) privatePlace(entry *mlir.Op, p place) construct.Place {
	section := t.sectionOf(entry, p)
	p, offset := withoutOffset(p)
	address := t.locate(p)
	built := construct.Place{Address: address}
	built.Redirect = func(private ir.Value) func() { return t.redirect(p.scalar().key(), private) }
	switch {
	case p.rank() == 0 && !hasVariableLength(p.element):
		built.Address = t.address(p)
		return built
	case section == nil && ir.IsInt(offset, 0) && t.isWhole(address, p):
		return built
	case section == nil && p.hasAssumedSize():
		t.constructs.Rejectf(t.At, "'%s' has an assumed size, so its private copy needs bounds", entry.Get("name").Text())
	}
	part := p
	if section != nil {
		part.dimensions, part.isContiguous = section, p.isContiguous && p.rank() == 1
		for _, d := range section {
			offset = t.Exact(ir.Add, offset, t.Exact(ir.Mul, d.lower, d.stride))
		}
	}
	element := t.typeOf(p.element)
	start, bytes := t.reach(part)
	if p.rank() > 0 {
		start = t.Exact(ir.Add, start, t.Exact(ir.Mul, offset, ir.Index(p.unit.Size())))
	}
	if p.root.exists != nil {
		bytes = t.Select(p.root.exists, bytes, ir.Index(0))
	}
	size := ir.Index(max(element.Size(), 1))
	built.Address = t.reshaped(address, element, 1)
	built.Bounds = []ir.Value{t.bounds(t.Binary(ir.Div, start, size), t.DivideUp(bytes, size), ir.Index(1))}
	return built
}
