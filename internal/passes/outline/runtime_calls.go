package outline

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// caller turns the ops of directives into the calls and tables of runtime/core/abi.h.
type caller struct {
	*pass.Context
	descriptor *ir.Global
}

func RuntimeCalls(c *pass.Context) {
	r := &caller{Context: c}
	r.descriptor = c.Module.AddTable("accgo.module", abi.Words(abi.ModuleOf(c.Module))...)
	c.Module.Descriptor = r.descriptor
	for _, function := range c.Module.Functions {
		if function.Role == ir.HostCode {
			guardByCondition(function.Body)
		}
		function.Body.Rewrite(r.lower)
	}
	r.hostFunction(abi.RegisterFunction, func(b *ir.Builder) { c.CallRuntime(b, rt.Register, r.descriptor) })
	r.hostFunction(abi.UnregisterFunction, func(b *ir.Builder) { c.CallRuntime(b, rt.Unregister, r.descriptor) })
	r.hostFunction(abi.DataEndFunction, func(b *ir.Builder) { c.CallRuntime(b, rt.DataEnd, b.Region.Params[0]) }, ir.Address)
}

func (r *caller) hostFunction(name string, build func(*ir.Builder), params ...*ir.Type) {
	build(&ir.Builder{Region: r.Module.AddFunction(name, ir.FunctionOf(ir.Void, params...), ir.HostCode).Body})
}

// guardByCondition ends a data directive's site as soon as its if clause is found false.
func guardByCondition(site *ir.Region) {
	for _, o := range site.Ops {
		var clauses *ir.Clauses
		switch o := o.(type) {
		case *ir.Data:
			clauses = &o.Clauses
		case *ir.Executable:
			clauses = &o.Clauses
		}
		if clauses == nil || clauses.If == nil {
			continue
		}
		condition := clauses.If
		clauses.If = nil
		start := slices.IndexFunc(site.Ops, func(o ir.Op) bool { return ir.Value(o) == condition }) + 1
		guarded := slices.Clone(site.Ops[start:])
		site.Ops = site.Ops[:start]
		b := &ir.Builder{Region: site, At: o.Pos()}
		b.If(condition, func() { b.Append(guarded...) }, nil)
		return
	}
}

func (r *caller) lower(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.DataEntry, *ir.DataExit, *ir.DevicePointer:
		// The directive that lists them stands for them.
	case *ir.Data:
		ir.Do(b, &ir.Return{Value: r.CallRuntime(b, rt.DataBegin, r.directive(b, &o.Clauses, 0, 0))})
	case *ir.Executable:
		r.executable(b, o)
	case *ir.Compute:
		r.compute(b, o)
	case *ir.Control:
		r.control(b, o)
	case *ir.UseDevice:
		return r.CallRuntime(b, rt.UseDevice, r.Site(o.Source), r.Module.Text(o.Name), ir.Index(abi.FlagIf(!o.IfPresent, abi.Present)), o.Host)
	case *ir.OnDevice:
		return b.Convert(b.Binary(ir.And, r.CallRuntime(b, rt.DeviceKind), ir.Index(int64(o.Kinds))), ir.Bool)
	case *ir.Readable:
		return b.Convert(r.CallRuntime(b, rt.IsReadable, o.Address, o.Bytes), ir.Bool)
	case *ir.Critical:
		r.CallRuntime(b, rt.AtomicLock, o.Address)
		b.Append(o.Body.Ops...)
		r.CallRuntime(b, rt.AtomicUnlock, o.Address)
	default:
		b.Append(o)
	}
	return nil
}

// table returns the address of some words, which are constant data if they can be.
func (r *caller) table(b *ir.Builder, words ...ir.Value) ir.Value {
	switch {
	case len(words) == 0:
		return ir.Null
	case slices.ContainsFunc(words, func(word ir.Value) bool { return !ir.IsConstant(word) }):
		return abi.Pack(b, words...)
	}
	return r.Module.AddTable("accgo.table", words...)
}

// directive builds an accgo_directive. Each item gets the flags in set, and not those in unset.
func (r *caller) directive(b *ir.Builder, clauses *ir.Clauses, set, unset int64) ir.Value {
	var items []ir.Value
	entries := abi.MappedEntries(clauses)
	for _, entry := range entries {
		items = append(items, r.item(b, entry, (itemFlags(entry)|set)&^unset)...)
	}
	waitCount := int64(len(clauses.Waits))
	if clauses.WaitAll {
		waitCount = abi.WaitAll
	}
	return r.table(b, r.Site(clauses.Source), cmp.Or(clauses.Async, ir.Index(abi.AsyncSync)), ir.Index(waitCount), r.table(b, clauses.Waits...),
		cmp.Or(clauses.WaitDevice, ir.Index(abi.CurrentDevice)), ir.Index(int64(len(entries))), r.table(b, items...))
}

var entryPoints = map[ir.Directive]*rt.Function{
	ir.EnterData: rt.EnterData, ir.ExitData: rt.ExitData, ir.Update: rt.Update, ir.Wait: rt.Wait,
	ir.Init: rt.Init, ir.Shutdown: rt.Shutdown, ir.Set: rt.SetDevice,
}

func (r *caller) executable(b *ir.Builder, o *ir.Executable) {
	if o.Directive == ir.Declare {
		r.CallRuntime(b, rt.Declare, r.descriptor, r.directive(b, &o.Clauses, abi.Hold, 0))
		return
	}
	directive := r.directive(b, &o.Clauses, abi.FlagIf(o.Finalize, abi.Delete), abi.FlagIf(o.IfPresent, abi.Present))
	r.CallRuntime(b, entryPoints[o.Directive], directive)
}

func (r *caller) control(b *ir.Builder, o *ir.Control) {
	site := r.Site(o.Source)
	if o.Directive != ir.Set || o.SetsDevice {
		r.CallRuntime(b, entryPoints[o.Directive], site, ir.Index(int64(o.Kinds)), cmp.Or(o.Number, ir.Index(abi.CurrentDevice)))
	}
	if o.DefaultAsync != nil {
		r.CallRuntime(b, rt.SetDefaultAsync, site, o.DefaultAsync)
	}
}

func (r *caller) compute(b *ir.Builder, o *ir.Compute) {
	onHost := b.Binary(ir.Or, b.Not(cmp.Or(o.If, ir.Truth(true))), cmp.Or(o.Self, ir.Truth(false)))
	if ir.IsInt(onHost, 1) {
		o.DataOperands, o.Code = nil, slices.DeleteFunc(o.Code, func(code *ir.Function) bool { return code.Devices&device.Host == 0 })
	}
	sizes := slices.Repeat([]ir.Value{ir.Index(0)}, 3)
	copy(sizes, o.NumGangs)
	sizes = append(sizes, cmp.Or(o.NumWorkers, ir.Index(0)), cmp.Or(o.VectorLength, ir.Index(0)))
	for i, size := range sizes {
		// A size of 0 is the compiler's to choose. Programs for nvc compute it as n/128, and the like.
		r.RejectNegative(b, o.Source, []string{"num_gangs", "num_workers", "vector_length"}[max(i-2, 0)], size, "positive")
	}

	layout, entries := abi.LayOut(o.Arguments), abi.MappedEntries(&o.Clauses)
	values := slices.Clone(o.Arguments)
	var pointers, codes []ir.Value
	for i, argument := range o.Arguments {
		if pointer, ok := argument.(*ir.DevicePointer); ok {
			item := slices.IndexFunc(entries, func(entry *ir.DataEntry) bool { return entry == pointer.Entry })
			values[i] = pointer.Host
			pointers = append(pointers, r.Module.Text(pointer.Name), ir.Index(layout.Offsets[i]), ir.Index(int64(item)), ir.Index(abi.FlagIf(pointer.Dereferenced, abi.Present)))
		}
	}
	for _, code := range o.Code {
		codes = append(codes, ir.Index(int64(code.Devices)), ir.Index(abi.CodeCPU), code)
	}
	region := r.table(b, ir.Index(layout.Size), ir.Index(layout.Align),
		ir.Index(int64(len(pointers)/4)), r.table(b, pointers...), ir.Index(int64(len(o.Code))), r.table(b, codes...))
	launch := r.table(b, append([]ir.Value{region, abi.Pack(b, values...), b.Convert(onHost, ir.Long)}, sizes...)...)
	r.CallRuntime(b, rt.Compute, r.directive(b, &o.Clauses, 0, 0), launch)
}
