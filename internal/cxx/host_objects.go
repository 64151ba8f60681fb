package cxx

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/cxx/raise"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/token"
)

// C++ hides addresses where no clause can name them: in references, in the captures of a lambda, and in the library's
// containers. A copy of such an object on a device would lead back to the host. So what the host can reach through
// them before a construct becomes a variable of its own, and gets a clause as any other does.
//
//	auto f = [&](int i) { v[i] = a; };       cir.load (cir.load %f.v)._M_start     =>     cir.load %v
//	#pragma acc parallel                     cir.load (cir.load %f.a)              =>     cir.load %a

// hostObjects has those variables for one function.
type hostObjects struct {
	host      *raise.Host
	variables map[objectKey]*ir.Variable
	// isCaptured has the variables that are a lambda's copies of others, or members of those.
	isCaptured map[*ir.Variable]bool
	// wholeOf has the object that each of those members is of, and isQueuedResult the objects that queues may change.
	wholeOf        map[*ir.Variable]*ir.Variable
	isQueuedResult map[*ir.Variable]bool
	// resized has the containers whose pointers or sizes each construct changes.
	resized map[*raise.Directive][]*ir.Variable
	// inConstruct has the blocks of the function's compute constructs, with the site of each.
	inConstruct map[*program.Block]*mark.Site
}

type objectKey struct {
	address program.Expression
	t       string
}

func newHostObjects(host *raise.Host) *hostObjects {
	h := &hostObjects{
		host: host, variables: map[objectKey]*ir.Variable{}, isCaptured: map[*ir.Variable]bool{},
		wholeOf: map[*ir.Variable]*ir.Variable{}, isQueuedResult: map[*ir.Variable]bool{},
		resized: map[*raise.Directive][]*ir.Variable{}, inConstruct: map[*program.Block]*mark.Site{},
	}
	body := host.Function.Body()
	for _, marker := range body.Markers {
		if site := host.Sites[program.MarkerIndex(marker)]; site.Kind.IsCompute() {
			for block := range body.BlocksOf(body.ArmOf(body.BodyMarker(marker))) {
				h.inConstruct[block] = site
			}
		}
	}
	return h
}

// path is a place that the host can find.
type path struct {
	address program.Expression
	name    string
	// mayBeAbsent says that it lies behind a pointer, which need not be valid.
	mayBeAbsent bool
}

// splitter is the work on one directive.
type splitter struct {
	*hostObjects
	site   *mark.Site
	region *ir.Region
	uses   flow.Uses
	// writes has the ops, in routines too, that write anything but a local variable.
	writes []ir.Op
	// isPrivate has the objects that some clause makes copies of.
	isPrivate map[objectKey]bool
	changed   bool
	// isCopy has the parameters whose members may be passed by value, and isFirstprivate the objects whose must be.
	isCopy, isFirstprivate map[*ir.Variable]bool
	// privateSections has the containers that have a private copy of a section.
	privateSections []privateSection
}

// split reports whether it has changed anything.
func (h *hostObjects) split(d *raise.Directive) bool {
	s := &splitter{hostObjects: h, site: d.Marked, region: flow.Alone(d), isPrivate: map[objectKey]bool{}}
	for _, body := range flow.WithRoutines(s.region) {
		body.Walk(func(o ir.Op) bool {
			if written := flow.Written(o); written != nil && !flow.IsLocal(flow.Root(written)) {
				s.writes = append(s.writes, o)
			}
			return true
		})
	}
	s.isCopy, s.isFirstprivate = h.unmappedParameters(), map[*ir.Variable]bool{}
	s.uses = usesInCode(s.region)
	s.noteWholePrivates(d)
	s.rewrite(s.splitReference)
	for _, directive := range ir.All[*raise.Directive](s.region) {
		s.prepareClauses(directive)
	}
	keepsHolders := !s.mayChangeHolders(s.region, map[*ir.Function]bool{})
	if keepsHolders {
		s.rewrite(s.splitHolder)
	} else if d.Marked.Kind.IsCompute() {
		h.resized[d] = s.changedHolders()
	}
	s.splitSections(keepsHolders)
	s.rewrite(s.splitCapture)
	s.rewrite(s.splitFirstprivate)
	s.noteQueuedWrites()
	if s.mayNeedRanges() && !d.Marked.Has(directive.DefaultClause) {
		s.rewrite(s.splitLength)
	}
	s.checkPrivateSections()
	s.checkPrivateMembers()
	if d.Marked.Kind.IsCompute() && !s.host.UnifiedMemory {
		s.refuseVirtualBases(d.Body)
	}
	return s.changed
}

// mayNeedRanges reports whether the code follows a pointer of the host's, other than one to a single object or
// in a clause.
func (s *splitter) mayNeedRanges() bool {
	return s.site.Kind.IsCompute() && slices.ContainsFunc(s.region.Free(), func(v ir.Value) bool {
		variable := flow.HostVariableAt(v)
		if variable == nil || !variable.Type.IsDataPointer() || variable.PointsToOne {
			return false
		}
		return !namesPartOf(s.host.File, s.site, variable.Name)
	})
}

func namesPartOf(file *token.File, site *mark.Site, name string) bool {
	isPart := func(v directive.Variable) bool { return file.Spell(v.Name) == name }
	hasPart := func(clause *directive.Clause) bool { return slices.ContainsFunc(clause.Variables, isPart) }
	return slices.ContainsFunc(site.Clauses, hasPart)
}

// noteWholePrivates keeps whole the lambdas that change their private copies, and the objects whose copies have
// virtual bases of their own.
func (s *splitter) noteWholePrivates(outermost *raise.Directive) {
	for _, d := range ir.All[*raise.Directive](flow.Alone(outermost)) {
		for i, part := range d.Marked.Parts {
			if !part.IsPrivate || part.IsThis {
				continue
			}
			address := d.Parts[i].Result
			class, p := s.classAt(address), s.pathOf(address)
			isChanged := class != nil && class.IsClosure && flow.UsesIn(d.Body).Through(address).Writes
			if p != nil && (isChanged || s.host.HasVirtualBases(address.Type().Elem)) {
				s.isPrivate[objectKey{p.address, address.Type().Elem.String()}] = true
			}
		}
	}
}

// rewrite replaces each op for which a function gives a value.
func (s *splitter) rewrite(replace func(*ir.Builder, ir.Op) ir.Value) {
	s.uses = usesInCode(s.region)
	s.region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		v := replace(b, o)
		if v == nil {
			b.Append(o)
		}
		s.changed = s.changed || v != nil
		return v
	})
	s.region.RemoveUnused()
}

func (s *splitter) variable(address program.Expression, name string, t *ir.Type, at ir.Op) *ir.Variable {
	key := objectKey{address, t.String()}
	if s.variables[key] == nil {
		s.variables[key] = &ir.Variable{Name: name, Type: t, At: at.Pos(), HostAddress: address}
	}
	return s.variables[key]
}

// pathOf returns nil for an address that the host cannot find, or that may change in the construct.
func (s *splitter) pathOf(address ir.Value) *path {
	var p *path
	if base, offset := raise.Enclosing(address); base != nil {
		p = s.pathOf(base)
		if p != nil {
			p = &path{program.Plus(p.address, offset), s.nameOf(address, p), p.mayBeAbsent}
		}
	} else if element, isElement := address.(*ir.PtrStride); isElement {
		p = s.pathToElement(element)
	} else if load, isLoad := address.(*ir.Load); isLoad {
		p = s.pathThrough(load)
	} else if variable := flow.VariableAt(address); variable != nil && variable.HostAddress != nil {
		p = &path{address: variable.HostAddress.(program.Expression), name: variable.Name}
	}
	if p == nil || s.isPrivate[objectKey{p.address, address.Type().Elem.String()}] {
		return nil
	}
	return p
}

func (s *splitter) nameOf(address ir.Value, base *path) string {
	notation := s.host.Module.Notation
	switch o := address.(type) {
	case *ir.GetMember:
		return notation.Member(base.name, o.Field().Name, ir.Is[*ir.Load](o.Base))
	case *ir.PtrStride:
		if o.Type().Elem.Innermost().Kind == ir.RecordKind {
			return notation.Element(base.name, spellIndex(o.Index))
		}
	}
	return base.name
}

func (s *splitter) pathThrough(load *ir.Load) *path {
	slot := s.pathOf(load.Address)
	assignsIt := func(o ir.Op) bool {
		t := flow.Written(o).Type().Elem
		return ir.Same(t, load.Type()) || ir.Is[*ir.Copy](o) && (t.Kind == ir.VoidKind || t.HoldsPointers())
	}
	// The name of a base, or of a container in one, may be "this" too.
	variable := flow.VariableAt(load.Address)
	member, _ := load.Address.(*ir.GetMember)
	isThis := variable != nil && variable.Name == "this" || member != nil && member.Field().Name == "this"
	if slot == nil || !isThis && slices.ContainsFunc(s.writes, assignsIt) {
		return nil
	}
	target := program.Word{Address: slot.address, MayBeAbsent: slot.mayBeAbsent}
	return &path{target, slot.name, slot.mayBeAbsent || !isThis}
}

func (s *splitter) classAt(address ir.Value) *program.Class {
	return s.host.ClassOf(address.Type().Elem)
}

// isOwnClosure reports whether an address is that of the lambda which the directive stands in. The directive can name
// what that captures.
func isOwnClosure(address ir.Value) bool {
	load, isLoad := address.(*ir.Load)
	return isLoad && ir.Is[*ir.HostVariable](load.Address)
}

// splitReference makes a variable of what a reference is bound to, and of each copy that a lambda holds.
func (s *splitter) splitReference(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.GetMember:
		class := s.classAt(o.Base)
		if class != nil && class.IsClosure && !slices.Contains(class.References, o.Index) {
			return s.capturedCopy(o, o.Field().Name, isOwnClosure(o.Base))
		}
		isBinding := class.AreBindings() && !slices.Contains(class.References, o.Index)
		if isBinding && ir.Is[*ir.HostVariable](o.Base) && !s.leavesMember(o) {
			return s.binding(o)
		}
	case *ir.PtrStride:
		return s.splitVirtualBase(b, o)
	case *ir.Load:
		if variable := flow.HostVariableAt(o.Address); s.host.References[variable] {
			return s.referent(b, o, variable.Name, true)
		}
		member, _ := o.Address.(*ir.GetMember)
		if member == nil {
			return nil
		}
		class := s.classAt(member.Base)
		if class == nil || !slices.Contains(class.References, member.Index) {
			return nil
		}
		isNamed := class.IsClosure && isOwnClosure(member.Base) && !isInOuterClause(s.site, member.Field().Name)
		return s.referent(b, o, member.Field().Name, isNamed || class.AreBindings())
	}
	return nil
}

func (s *splitter) capturedCopy(member *ir.GetMember, name string, isNamed bool) ir.Value {
	p := s.pathOf(member)
	if p == nil || p.mayBeAbsent {
		return nil
	}
	variable := s.variable(p.address, cmp.Or(name, "capture"), raise.WithoutConst(member.Field().Type), member)
	isWritten := s.uses.Through(member).Writes
	variable.IsShared = variable.IsShared || isWritten && !isNamed
	variable.Escapes = variable.Escapes || isWritten
	if s.isExposed(member.Base) {
		variable.IsShared, variable.IsReferent = true, true
	}
	s.isCaptured[variable], s.wholeOf[variable] = true, flow.HostVariableAt(member.Base)
	variable.PointsToOne = name == "this"
	return s.host.Variable(variable)
}

// binding makes a variable of a structured binding, which is then as a reference is.
func (s *splitter) binding(member *ir.GetMember) ir.Value {
	p := s.pathOf(member)
	if p == nil {
		return nil
	}
	variable := s.variable(p.address, member.Field().Name, member.Type().Elem, member)
	variable.IsReferent, variable.Escapes = true, true
	return s.host.Variable(variable)
}

// usesInCode leaves out the clauses that name a value.
func usesInCode(region *ir.Region) flow.Uses {
	uses := flow.UsesIn(region)
	for v, users := range uses {
		uses[v] = slices.DeleteFunc(users, func(user ir.Op) bool { return ir.Is[*raise.Directive](user) })
	}
	return uses
}

// referent takes the load of a reference. isNamed says that the directive's clauses could name it.
func (s *splitter) referent(b *ir.Builder, load *ir.Load, name string, isNamed bool) ir.Value {
	slot, t := s.pathOf(load.Address), load.Type().Elem
	if slot == nil || slot.mayBeAbsent || !t.IsComplete() || t.HasVariableSize() {
		return nil
	}
	if t.Innermost().Kind == ir.RecordKind {
		// It may have a mutable member.
		t = raise.WithoutConst(s.host.MostDerived(t))
	}
	variable := s.variable(program.Word{Address: slot.address}, name, t, load)
	// A reference to one element may be used to reach the others.
	isStepped := slices.ContainsFunc(s.uses[load], func(user ir.Op) bool {
		store, isStore := user.(*ir.Store)
		return isStore && store.Value == ir.Value(load) || ir.Is[*ir.PtrStride](user)
	})
	variable.IsReferent, variable.Escapes = true, true
	variable.IsShared = variable.IsShared || !isNamed || isStepped
	return s.addressOf(b, variable, load.Type())
}

// addressOf returns a variable's address as some type of pointer.
func (s *splitter) addressOf(b *ir.Builder, variable *ir.Variable, t *ir.Type) ir.Value {
	if ir.Same(variable.Type, t.Elem) {
		return s.host.Variable(variable)
	}
	return b.Convert(s.host.Variable(variable), t)
}
