package cxx

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/construct"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/cxx/tidy"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/token"
)

// Host code is never raised. Each function with directives becomes an outline, with an ir.Site for each.

type hostFunction struct {
	*function
	*hostObjects
	// computes has the marker of each compute construct.
	computes map[*ir.Compute]*text.Instruction
}

func (u *Unit) hostFunction(marked *program.Function) {
	name := marked.SourceName()
	if u.scopeOf(marked) == mark.NamespaceScope {
		name = ""
	}
	outline := u.Module.AddFunction(name, ir.FunctionOf(ir.Void), ir.HostOutline)
	outline.SourceName, outline.At = name, marked.At()
	h := &hostFunction{
		function: u.newFunction(name, outline.Body), hostObjects: newHostObjects(u.NewHost(marked)),
		computes: map[*ir.Compute]*text.Instruction{},
	}
	markers := slices.Clone(marked.Body().Markers)
	slices.SortStableFunc(markers, func(a, b *text.Instruction) int {
		return program.MarkerIndex(a) - program.MarkerIndex(b)
	})
	h.sites(markers)
	outline.Body.Prepend(h.host.Entry.Ops...)
	h.noteFacts()
}

// sites expands some of the function's directives, which are in the order of the source.
func (h *hostFunction) sites(markers []*text.Instruction) {
	for len(markers) > 0 {
		marker, site := markers[0], h.Sites[program.MarkerIndex(markers[0])]
		end := 1
		for end < len(markers) && site.Statement.Contains(h.Sites[program.MarkerIndex(markers[end])].Pragma) {
			end++
		}
		enclosed := markers[1:end]
		markers = markers[end:]
		if site.Kind == directive.Loop || site.Kind == directive.Cache {
			// The host runs an orphaned loop as it is written.
			h.sites(enclosed)
		} else {
			h.guard(func() { h.site(marker, func() { h.sites(enclosed) }) })
		}
	}
}

func (h *hostFunction) site(marker *text.Instruction, enclosed func()) {
	d := h.host.Raise(marker)
	tidy.Region(flow.Alone(d), h.tidyOptions())
	if h.split(d) {
		tidy.Region(flow.Alone(d), h.tidyOptions())
	}
	tidy.Counters(flow.Alone(d))
	if d.Marked.Kind.IsCompute() {
		h.splitDistances(d)
	}
	call := &hostCall{marker: marker, Directive: d}
	index := len(h.calls)
	h.calls = append(h.calls, call)
	body := h.Block(func() { h.at(d, func() { h.hostDirective(call, enclosed) }) })
	h.At = d.Marked.Pragma
	ir.Do(&h.Builder, &ir.Site{Index: index, Body: body})
	if d.Marked.Kind == directive.HostData || call.isOnce || d.Marked.Scope == mark.NamespaceScope {
		enclosed()
	}
}

func (h *hostFunction) hostDirective(call *hostCall, enclosed func()) {
	site := accSite(call.Marked)
	switch site.Kind {
	case directive.Data:
		h.acc.Data(site, enclosed)
	case directive.Declare:
		call.isOnce = h.acc.Declare(site, enclosed) && call.Marked.Scope == mark.BlockScope
	case directive.EnterData, directive.ExitData, directive.Update, directive.Wait:
		h.acc.Executable(site)
	case directive.HostData:
		h.acc.HostData(site, h.slotFor)
	case directive.Init, directive.Shutdown, directive.Set:
		h.acc.Control(site)
	case directive.Atomic:
		h.atomic(call.Directive)
	default:
		compute := h.acc.Compute(site, func() { h.guard(func() { h.constructBody(call.Directive) }) })
		h.computes[compute] = call.marker
		h.sendBack(compute, h.resized[call.Directive])
	}
}

// slotFor is a construct.SlotFor. See mark.Slots.
func (h *hostFunction) slotFor(spelling token.Range, isPointer bool) ir.Value {
	for _, clause := range h.current.Marked.All(directive.UseDeviceClause) {
		for _, v := range clause.Variables {
			if mark.UseDeviceSpelling(v) != spelling {
				continue
			}
			value := h.part(mark.Key{Role: mark.Slots, At: v.Start})
			address := h.Stride(value, ir.Index(1))
			if !isPointer {
				return address
			}
			h.Store(h.Convert(value, ir.Address), address)
			return value
		}
	}
	h.Constructs.Rejectf(spelling.Start, "'use_device' takes an array or a pointer, and no element; write '%s'",
		h.File.Spell(spelling))
	return nil
}

// lowerShapes gives each struct that has shape directives the function that lists what is mapped with it. Marking has
// put each directive in a method.
func (u *Unit) lowerShapes(marked []*program.Function) {
	isShape := func(function *program.Function) bool { return u.scopeOf(function) == mark.ClassScope }
	if !slices.ContainsFunc(marked, isShape) {
		return
	}
	for _, function := range marked {
		if !isShape(function) {
			continue
		}
		method := u.Routine(function)
		u.tidyRoutine(method)
		shape := u.shapeOf(method.Signature.Params[0].Elem, method.At)
		f := u.newFunction("", shape.Body)
		f.copies[method.Body.Params[0]] = shape.Body.Params[0]
		f.copyOps(slices.DeleteFunc(method.Body.Ops, func(o ir.Op) bool { return ir.Is[*ir.Return](o) }))
		method.Body.Ops = nil
	}
	done := map[*ir.Record]bool{}
	for _, t := range u.Records() {
		u.addShapesOfMembers(t, done)
	}
}

func (u *Unit) shapeOf(t *ir.Type, at token.Pos) *ir.Function {
	if t.Record.Shape == nil {
		t.Record.Shape = u.Module.AddFunction("accgo.shape", ir.FunctionOf(ir.Void, ir.PointerTo(t), ir.Address), ir.HostCode)
		t.Record.Shape.At = at
	}
	return t.Record.Shape
}

func (u *Unit) addShapesOfMembers(t *ir.Type, done map[*ir.Record]bool) {
	if t.Kind != ir.RecordKind || t.Record.IsUnion || done[t.Record] {
		return
	}
	done[t.Record] = true
	for i, field := range t.Record.Fields {
		inner := field.Type.Innermost()
		u.addShapesOfMembers(inner, done)
		if inner.Kind != ir.RecordKind || inner.Record.Shape == nil || !field.Type.IsComplete() {
			continue
		}
		shape := u.shapeOf(t, inner.Record.Shape.At)
		b := &ir.Builder{Region: shape.Body, At: shape.At}
		member := construct.ShapeMember(b, ir.Operand{Var: b.Member(shape.Body.Params[0], i), Name: field.Name})
		source := ir.Source{Directive: ir.Shape, At: shape.At}
		ir.Do(b, &ir.Executable{Clauses: ir.Clauses{Source: source, DataOperands: []ir.Value{member}}})
	}
}
