package cxx

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/cxx/raise"
	"accgo/internal/ir"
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
}

type objectKey struct {
	address program.Expression
	t       string
}

func newHostObjects(host *raise.Host) *hostObjects {
	return &hostObjects{host, map[objectKey]*ir.Variable{}, map[*ir.Variable]bool{}}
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
	// isPrivate has the objects that some clause makes copies of.
	isPrivate map[objectKey]bool
	changed   bool
}

// split reports whether it has changed anything.
func (h *hostObjects) split(d *raise.Directive) bool {
	s := &splitter{hostObjects: h, site: d.Marked, region: flow.Alone(d), isPrivate: map[objectKey]bool{}}
	s.rewrite(s.splitReference)
	for _, directive := range ir.All[*raise.Directive](s.region) {
		s.prepareClauses(directive)
	}
	if !s.mayChangeHolders(s.region, map[*ir.Function]bool{}) {
		s.rewrite(s.splitHolder)
		s.splitSections()
	}
	s.rewrite(s.splitCapture)
	return s.changed
}

// rewrite replaces each op for which a function gives a value.
func (s *splitter) rewrite(replace func(*ir.Builder, ir.Op) ir.Value) {
	s.uses = flow.UsesIn(s.region)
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
	member, isMember := address.(*ir.GetMember)
	switch {
	case !isMember || member.Field().Name == "" || strings.HasPrefix(member.Field().Name, "_M_"):
		return base.name
	case base.name == "this":
		return member.Field().Name
	}
	return s.host.Module.Notation.Member(base.name, member.Field().Name, ir.Is[*ir.Load](member.Base))
}

func (s *splitter) pathThrough(load *ir.Load) *path {
	slot := s.pathOf(load.Address)
	assignsIt := func(o ir.Op) bool {
		store, isStore := o.(*ir.Store)
		return isStore && ir.Same(store.Value.Type(), load.Type()) && !flow.IsLocal(flow.Root(store.Address))
	}
	if slot == nil || slot.name != "this" && s.region.Contains(assignsIt) {
		return nil
	}
	target := program.Word{Address: slot.address, MayBeAbsent: slot.mayBeAbsent}
	return &path{target, slot.name, slot.mayBeAbsent || slot.name != "this"}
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
func (s *splitter) splitReference(_ *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.GetMember:
		class := s.classAt(o.Base)
		if class != nil && class.IsClosure && !slices.Contains(class.References, o.Index) {
			return s.capturedCopy(o, o.Field().Name, isOwnClosure(o.Base))
		}
	case *ir.Load:
		if variable := flow.HostVariableAt(o.Address); s.host.References[variable] {
			return s.referent(o, variable.Name, true)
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
		return s.referent(o, member.Field().Name, isNamed)
	}
	return nil
}

func (s *splitter) capturedCopy(member *ir.GetMember, name string, isNamed bool) ir.Value {
	p := s.pathOf(member)
	if p == nil || p.mayBeAbsent {
		return nil
	}
	variable := s.variable(p.address, cmp.Or(name, "capture"), raise.WithoutConst(member.Field().Type), member)
	isWritten := s.uses.Through(member).Writes && !slices.ContainsFunc(s.uses[member], isDirective)
	variable.IsShared = variable.IsShared || isWritten && !isNamed
	variable.Escapes = variable.Escapes || isWritten
	s.isCaptured[variable] = true
	return s.host.Variable(variable)
}

func isDirective(o ir.Op) bool { return ir.Is[*raise.Directive](o) }

// referent takes the load of a reference. isNamed says that the directive's clauses could name it.
func (s *splitter) referent(load *ir.Load, name string, isNamed bool) ir.Value {
	slot, t := s.pathOf(load.Address), load.Type().Elem
	if slot == nil || slot.mayBeAbsent || !t.IsComplete() || t.HasVariableSize() {
		return nil
	}
	variable := s.variable(program.Word{Address: slot.address}, name, t, load)
	// A reference to one element may be used to reach the others.
	isStepped := slices.ContainsFunc(s.uses[load], func(user ir.Op) bool { return ir.Is[*ir.PtrStride](user) })
	variable.IsReferent, variable.Escapes = true, true
	variable.IsShared = variable.IsShared || !isNamed || isStepped
	return s.host.Variable(variable)
}

// splitCapture goes on to the members of what a lambda holds and the construct only reads. They are then passed by
// value, and so outlive a lambda that is gone before its queue has run.
func (s *splitter) splitCapture(_ *ir.Builder, o ir.Op) ir.Value {
	member, isMember := o.(*ir.GetMember)
	if !isMember || member.Base.Type().Elem.Record.IsUnion {
		return nil
	}
	whole := flow.HostVariableAt(member.Base)
	if !s.isCaptured[whole] || whole.Escapes || s.uses.Through(member.Base).Writes {
		return nil
	}
	return s.capturedCopy(member, s.nameOf(member, &path{name: whole.Name}), true)
}
