package cxx

import (
	"fmt"
	"maps"

	"accgo/internal/analysis/flow"
	"accgo/internal/construct"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/raise"
	"accgo/internal/diag"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// Package construct asks for expressions, variables and statements, some more than once, and says which addresses
// stand for which. Each answer is a copy of raised code, with those addresses in it.

// function is the state of expanding the directives of one function.
type function struct {
	*Unit
	ir.Builder
	acc *construct.Function
	// current is the directive whose clauses are being read.
	current *raise.Directive
	// item is the last variable of a clause whose place was asked for.
	item item
	// passedOver has the directives in a routine that act only on the host.
	passedOver map[*mark.Site]*raise.Directive

	// copies has the latest copy of each raised value.
	copies map[ir.Value]ir.Value
	labels map[*ir.Target]*ir.Target
	redirections
}

// redirections is the private copies that are in force.
type redirections struct {
	// addresses has the copy of each variable or member, by its key.
	addresses map[string]ir.Value
	// elements has the copies of single elements, innermost last.
	elements []privateElement
}

type privateElement struct {
	// array is the key of the pointer that is indexed, and indexKey that of the subscript.
	array, indexKey string
	index, copy     ir.Value
}

func (u *Unit) newFunction(name string, body *ir.Region) *function {
	f := &function{
		Unit: u, Builder: ir.Builder{Region: body},
		copies: map[ir.Value]ir.Value{}, labels: map[*ir.Target]*ir.Target{},
		passedOver: map[*mark.Site]*raise.Directive{},
	}
	f.addresses = map[string]ir.Value{}
	f.acc = u.Constructs.NewFunction(name, &f.Builder, clauseScope{f})
	return f
}

// keys names values by how they are computed, so that two spellings of one place have one key.
type keys map[ir.Value]string

func (k keys) of(v ir.Value) string {
	if k[v] == "" {
		k[v] = k.compute(v)
	}
	return k[v]
}

// longestKey keeps the keys of deep expressions from growing with each level.
const longestKey = 1000

func (k keys) compute(v ir.Value) (key string) {
	switch o := v.(type) {
	case *ir.IntConst:
		return o.Value.String()
	case *ir.GetMember:
		key = fmt.Sprint(k.of(o.Base), ".", o.Index)
		if o.Base.Type().Elem.Record.IsUnion {
			key = k.ofOverlay(o)
		}
	case *ir.FloatConst:
		return fmt.Sprintf("%x", o.Value)
	case *ir.PtrStride:
		key = k.of(o.Base) + "[" + k.of(o.Index) + "]"
	case *ir.Load:
		key = "*(" + k.of(o.Address) + ")"
	case *ir.Binary:
		key = "(" + k.of(o.X) + string(o.Operator) + k.of(o.Y) + ")"
	case *ir.Compare:
		key = "(" + k.of(o.X) + string(o.Operator) + k.of(o.Y) + ")"
	case *ir.Select:
		key = "(" + k.of(o.Condition) + "?" + k.of(o.Then) + ":" + k.of(o.Else) + ")"
	case *ir.If:
		key = "(" + k.of(o.Condition) + "?" + k.of(o.Then.Result) + ":" + k.of(o.Else.Result) + ")"
	case *ir.Call:
		key = k.of(o.Callee)
		for _, argument := range o.Args {
			key += "(" + k.of(argument) + ")"
		}
	case *ir.Cast:
		from := o.Value.Type()
		if flow.Base(o) != nil {
			key = k.ofOverlay(o)
		} else if key = k.of(o.Value); !from.IsInteger() || !o.Type().IsInteger() || o.Type().Size() < from.Size() {
			key += " as " + o.Type().String()
		}
	case ir.Op:
		key = flow.Operation(o)
		for i := 0; key != "" && i < len(o.Operands()); i++ {
			key += "(" + k.of(*o.Operands()[i]) + ")"
		}
	}
	if key == "" || len(key) > longestKey {
		return fmt.Sprintf("%p", v)
	}
	return key
}

// ofOverlay names a converted address, or a member of a union, by the bytes that it covers.
func (k keys) ofOverlay(address ir.Value) string {
	base := address
	for {
		member, isMember := base.(*ir.GetMember)
		isOverlay := isMember && member.Base.Type().Elem.Record.IsUnion || ir.Is[*ir.Cast](base) && flow.Base(base) != nil
		if !isOverlay {
			return fmt.Sprint(k.of(base), " for ", address.Type().Elem.Size())
		}
		base = flow.Base(base)
	}
}

// redirect makes copies of code use another address for a raised one, until restore is called.
func (f *function) redirect(raised, address ir.Value) (restore func()) {
	outer := f.addresses
	f.addresses = maps.Clone(outer)
	f.addresses[f.keys.of(raised)] = address
	return func() { f.addresses = outer }
}

// whole returns what stands for a raised value, leaving aside the copies of elements.
func (f *function) whole(raised ir.Value) ir.Value {
	if len(f.addresses) > 0 && raised.Type().Kind == ir.PointerKind {
		if address := f.addresses[f.keys.of(raised)]; address != nil {
			return f.asType(address, raised.Type())
		}
	}
	if copied := f.copies[raised]; copied != nil {
		return copied
	}
	return raised
}

func (f *function) asType(v ir.Value, t *ir.Type) ir.Value {
	if ir.Same(v.Type(), t) {
		return v
	}
	return f.Convert(v, t)
}

// operand returns what stands for a raised value.
func (f *function) operand(raised ir.Value) ir.Value {
	v := f.whole(raised)
	if len(f.elements) == 0 || raised.Type().Kind != ir.PointerKind {
		return v
	}
	array, index := raised, ir.Index(0)
	if stride, isStride := raised.(*ir.PtrStride); isStride {
		array, index = stride.Base, stride.Index
	}
	for _, element := range f.elements {
		switch {
		case element.array != f.keys.of(array):
		case element.indexKey == f.keys.of(index):
			v = f.asType(element.copy, v.Type())
		default:
			v = f.Select(f.Compare(ir.Equal, f.whole(index), element.index), f.asType(element.copy, v.Type()), v)
		}
	}
	return v
}

// copyRegion appends a copy of a raised region's ops, and returns its result if it has one.
func (f *function) copyRegion(raised *ir.Region) ir.Value {
	f.copyOps(raised.Ops)
	if raised.Result == nil {
		return nil
	}
	return f.operand(raised.Result)
}

func (f *function) copyOps(ops []ir.Op) {
	for _, o := range ops {
		f.At = o.Pos()
		if d, isDirective := o.(*raise.Directive); isDirective {
			f.deviceDirective(d)
		} else {
			f.copyOp(o)
		}
	}
}

func (f *function) copyOp(raised ir.Op) {
	operands := map[ir.Value]ir.Value{}
	for _, place := range raised.Operands() {
		switch {
		case *place == nil:
		case ir.Is[*ir.PtrStride](raised):
			operands[*place] = f.whole(*place)
		default:
			operands[*place] = f.operand(*place)
		}
	}
	copied := ir.CloneShallow(raised, operands)
	for i, inner := range copied.Regions() {
		if inner == nil {
			continue
		}
		original := raised.Regions()[i]
		for _, param := range original.Params {
			f.copies[param] = inner.AddParam(param.Type())
		}
		f.Into(inner, func() { inner.Result = f.copyRegion(original) })
	}
	switch o := copied.(type) {
	case *ir.Label:
		o.Target = f.label(o.Target)
	case *ir.Goto:
		o.Target = f.label(o.Target)
	case *ir.Call:
		if routine, isNamed := o.Callee.(*ir.Function); isNamed && routine.Role == ir.DeviceCode {
			f.acc.CheckCall(routine, o.Pos())
		}
	}
	f.copies[raised] = copied
	f.Append(copied)
}

func (f *function) label(raised *ir.Target) *ir.Target {
	if f.labels[raised] == nil {
		f.labels[raised] = &ir.Target{Name: raised.Name}
	}
	return f.labels[raised]
}

// guard runs work, so that its failure hides no later error.
func (f *function) guard(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(diag.NewCrash(cause, "lowering", f.File.Position(max(f.At, f.File.Code.Start))))
		}
	}()
	if failed := construct.Try(work); failed != nil && !failed.IsReported() {
		f.Report.List.Add(failed.Diagnostic)
	}
}

func accSite(site *mark.Site) construct.Site {
	return construct.Site{Directive: site.Directive, Extent: site.Extent()}
}

// at expands with the parts of a directive.
func (f *function) at(d *raise.Directive, expand func()) {
	defer func(outer *raise.Directive) { f.current = outer }(f.current)
	f.current, f.At = d, d.Marked.Pragma
	f.guard(expand)
}

// deviceDirective expands a directive inside a compute construct or a routine.
func (f *function) deviceDirective(d *raise.Directive) {
	site := d.Marked
	f.at(d, func() {
		switch {
		case site.Kind == directive.Loop:
			f.loopConstruct(d)
		case site.Kind == directive.Atomic:
			f.atomic(d)
		case site.Kind == directive.Cache:
			f.acc.Cache(accSite(site), site.Block.End)
		case site.Kind.IsCompute():
			f.nestedCompute(d, site.Parent)
		case site.Kind == directive.Shape:
			f.acc.Shape(accSite(site), func(string) bool { return true })
		default:
			f.hostDirectiveInRoutine(d)
		}
	})
}

// nestedCompute expands a compute construct that device code meets, with the clauses in force of the data constructs
// from outer outwards.
func (f *function) nestedCompute(d *raise.Directive, outer *mark.Site) {
	switch data := f.passedOver[outer]; {
	case outer == nil:
		f.at(d, func() { f.acc.NestedCompute(accSite(d.Marked), func() { f.constructBody(d) }) })
	case data != nil && outer.Kind == directive.Data:
		f.at(data, func() { f.acc.NestedData(accSite(outer), func() { f.nestedCompute(d, outer.Parent) }) })
	default:
		f.nestedCompute(d, outer.Parent)
	}
}

func (f *function) constructBody(d *raise.Directive) {
	if d.Marked.Kind.IsLoop() {
		f.loopConstruct(d)
	} else {
		f.copyOps(d.Body.Ops)
	}
}

// hostDirectiveInRoutine passes over a directive that acts only when the host calls the function. On the device, the
// data is where it is wanted already.
func (f *function) hostDirectiveInRoutine(d *raise.Directive) {
	site := d.Marked
	f.passedOver[site] = d
	if f.acc.Routine != nil && f.acc.Routine.HasDirective {
		f.Report.Warnf(site.At, "acc-host-directive",
			"'%s' in a routine is not standard OpenACC; it has no effect when a region calls the routine", site.Kind)
	}
	for _, clause := range site.All(directive.UseDeviceClause) {
		for _, v := range clause.Variables {
			slots := f.part(mark.Key{Role: mark.Slots, At: v.Start})
			f.Store(f.Convert(f.part(mark.Key{Role: mark.Stem, At: v.Start}), ir.Address), f.Stride(slots, ir.Index(1)))
		}
	}
}
