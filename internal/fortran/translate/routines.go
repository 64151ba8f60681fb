package translate

import (
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/construct"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// levelOf returns the widest level that a procedure's directive names, or else that its orphaned loops do.
func (u *Unit) levelOf(symbol string) construct.Parallelism {
	p, ops := construct.Parallelism{Dimension: 1}, []*mlir.Op{u.directives[symbol]}
	if ops[0] == nil {
		ops = nil
		if definition := u.definitionOf(symbol); definition != nil {
			ops = slices.DeleteFunc(definition.All("acc.loop"), func(o *mlir.Op) bool { return o.Enclosing(fir.Computes...) != nil })
		}
	}
	for _, o := range ops {
		for name, level := range levelAttributes {
			if o.Has(name) {
				p.Level = max(p.Level, level)
			}
		}
		for _, dimension := range o.Get("gangDim").Elements() {
			p.Dimension = max(p.Dimension, int(dimension.Int()))
		}
	}
	return p
}

var levelAttributes = map[string]ir.Level{
	"gang": ir.Gang, "gangDim": ir.Gang, "gangOperandsSegments": ir.Gang,
	"worker": ir.Worker, "workerNumOperandsDeviceType": ir.Worker,
	"vector": ir.Vector, "vectorOperandsDeviceType": ir.Vector,
}

// routine returns the device version of a procedure that the file defines. If that cannot be translated, it calls the
// host's.
func (u *Unit) routine(symbol string) *ir.Function {
	if u.routines[symbol] != nil {
		return u.routines[symbol]
	}
	definition, level := u.definitionOf(symbol), u.levelOf(symbol)
	c := callSite{symbol: symbol}
	var results []*fir.Type
	c.parameters, results = u.types.Signature(definition)
	if len(results) > 0 {
		c.result = results[0]
	}
	types := u.newTranslator("", &ir.Region{})
	types.At = u.file.At(definition)
	signature := ir.FunctionOf(ir.Void)
	types.guard(func() { signature = types.signature(c, level.Level) })

	routine := u.Module.AddFunction(abi.RoutineName(fir.LinkName(symbol), level.Level), signature, ir.DeviceCode)
	routine.SourceName, routine.At = fir.ProcedureName(definition), u.file.At(definition)
	routine.Level, routine.GangDimension, routine.HasDirective = level.Level, level.Dimension, u.directives[symbol] != nil
	if routine.HasDirective && !definition.Has("fir.host_symbol") {
		routine.Linkage = ir.Exported
	}
	u.routines[symbol] = routine
	if u.report.List.HasErrors() && len(signature.Params) < len(c.parameters) {
		return routine
	}
	failed := u.define(routine, definition, func(t *translator) ir.Value { return t.procedureBody(t.receive(routine, c)) })
	switch {
	case failed == nil || failed.IsReported():
	case level.Level == ir.Gang || needsThunk(c) || !types.canCallHost(c):
		// The host's procedure would run every iteration in every gang, or cannot be passed the same arguments.
		u.report.List.Add(failed.Diagnostic)
	default:
		routine.HostOnly, routine.HostOnlyAt = failed.Diagnostic.Message, failed.At
		u.define(routine, definition, func(t *translator) ir.Value {
			return t.Call(t.hostFunction(symbol, signature), ir.Values(routine.Body.Params)...)
		})
	}
	return routine
}

func (u *Unit) define(routine *ir.Function, definition *mlir.Op, build func(*translator) ir.Value) *construct.Failure {
	routine.Body.Ops = nil
	t := u.newTranslator(routine.SourceName, routine.Body)
	t.acc.Routine, t.frame, t.At = routine, newFrame(definition, nil), routine.At
	return construct.Try(func() {
		end := &ir.Return{Value: build(t)}
		if routine.Signature.Elem == ir.Void {
			end.Value = nil
		}
		ir.Do(&t.Builder, end)
	})
}

// receive gives the procedure's arguments the values of the routine's parameters.
func (t *translator) receive(routine *ir.Function, c callSite) callSite {
	params := ir.Values(routine.Body.Params)
	if routine.Level == ir.Gang {
		params = params[1:]
	}
	if returnsInMemory(c.result) {
		c.storage, params = params[0], params[1:]
	}
	lengths, attributes := params[len(c.parameters):], t.function.Get("arg_attrs").Elements()
	for i, argument := range t.function.Entry().Arguments {
		f, param := c.parameters[i], params[i]
		switch {
		case isScalar(f):
			t.values[argument] = param
		case f.Kind == fir.Box && i < len(attributes) && strings.Contains(string(attributes[i]), "fir.optional"):
			t.values[argument] = t.optionalDescriptor(param, f)
		case f.Kind == fir.Box:
			t.values[argument] = t.describedBy(param, f)
		case f.Kind == fir.BoxChar:
			p := pointee(param, f.Elem)
			p.length, lengths = lengths[0], lengths[1:]
			t.values[argument] = p
		case f.Kind == fir.Reference:
			t.values[argument] = pointee(param, f.Elem)
		case f.Kind == fir.Record:
			t.values[argument] = aggregate{t.asPointerTo(param, t.typeOf(f))}
		default:
			t.values[argument] = nothing{}
		}
	}
	return c
}

// mapDescriptorsOfRoutines sees to the allocatables and pointers of modules that a construct's routines use with no
// declare directive.
func (t *translator) mapDescriptorsOfRoutines(compute *ir.Compute) {
	for _, body := range flow.WithRoutines(compute.Body)[1:] {
		body.EachUse(func(_ ir.Op, use *ir.Value) {
			global, isGlobal := (*use).(*ir.Global)
			if !isGlobal || !global.HasDeviceCopy() || global.Host.Variable.Declared != ir.NoClause {
				return
			}
			f := t.types.Parse(string(t.symbols[global.Host.Address.(Symbol).Name].Get("type")))
			if f.Kind == fir.Box {
				descriptor := pointee(global, f)
				descriptor.root.name = global.Host.Name
				t.mapWithDescriptor(descriptor)
			}
		})
	}
}
