package passes

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/syntax"
)

func (c *context) callRuntime(b *ir.Builder, name string, args ...ir.Value) ir.Value {
	return b.Call(abi.EntryPoint(c.module, name), args...)
}

// caller turns the ops of directives into the calls and tables of runtime/core/abi.h.
type caller struct {
	*context
	descriptor ir.Value
}

var null = ir.Number(ir.Address, 0)

func (c *context) runtimeCalls() {
	r := &caller{context: c}
	preference := int64(0)
	for _, kind := range slices.Backward(c.module.Devices) {
		preference = preference<<8 | int64(kind)
	}
	r.descriptor = c.module.AddTable("accgo.module", ir.Index(abi.Level), r.text(c.File.ProgramNames.Apply(c.File.MainFile())), ir.Index(int64(c.module.Kinds())), ir.Index(preference))
	for _, function := range c.module.Functions {
		if function.Role == ir.HostCode {
			guardByCondition(function.Body)
		}
		function.Body.Rewrite(r.lower)
	}
	r.hostFunction(syntax.RegisterFunction, func(b *ir.Builder) { c.callRuntime(b, "register", r.descriptor) })
	r.hostFunction(syntax.UnregisterFunction, func(b *ir.Builder) { c.callRuntime(b, "unregister", r.descriptor) })
	r.hostFunction(syntax.DataEndFunction, func(b *ir.Builder) { c.callRuntime(b, "data_end", b.Region.Params[0]) }, ir.Address)
}

func (r *caller) hostFunction(name string, build func(*ir.Builder), params ...*ir.Type) {
	build(&ir.Builder{Region: r.module.AddFunction(name, ir.FunctionOf(ir.Void, params...), ir.HostCode).Body})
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
		ir.Do(b, &ir.Return{Value: r.callRuntime(b, "data_begin", r.directive(b, &o.Clauses, 0, 0))})
	case *ir.Executable:
		r.executable(b, o)
	case *ir.Compute:
		r.compute(b, o)
	case *ir.Control:
		r.control(b, o)
	case *ir.UseDevice:
		return r.callRuntime(b, "use_device", r.site(o.Source), r.text(o.Name), ir.Index(flagIf(!o.IfPresent, abi.Present)), o.Host)
	case *ir.OnDevice:
		return b.Convert(b.Binary(ir.And, r.callRuntime(b, "device_kind"), ir.Index(int64(o.Kinds))), ir.Bool)
	case *ir.Readable:
		return b.Convert(r.callRuntime(b, "is_readable", o.Address, o.Bytes), ir.Bool)
	case *ir.Critical:
		r.callRuntime(b, "atomic_lock", o.Address)
		b.Append(o.Body.Ops...)
		r.callRuntime(b, "atomic_unlock", o.Address)
	default:
		b.Append(o)
	}
	return nil
}

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func (c *context) text(text string) ir.Value {
	if c.texts[text] == nil {
		c.texts[text] = c.module.AddString(text)
	}
	return c.texts[text]
}

func (c *context) site(source ir.Source) ir.Value {
	file, line := c.File.LocateForProgram(source.At)
	_, end, _ := c.File.Locate(source.End)
	if c.hostLoops == nil {
		c.hostLoops = newHostLoops(c.File)
	}
	inner, outer := c.hostLoops.linesAround(source.At)
	return c.module.AddTable("accgo.site", c.text(file), c.text(source.Function), c.text(source.Name),
		ir.Index(int64(line)), ir.Index(int64(end)), ir.Index(int64(inner)), ir.Index(int64(outer)))
}

// table returns the address of some words, which are constant data if they can be.
func (r *caller) table(b *ir.Builder, words ...ir.Value) ir.Value {
	switch {
	case len(words) == 0:
		return null
	case slices.ContainsFunc(words, func(word ir.Value) bool { return !ir.IsConstant(word) }):
		return pack(b, words...)
	}
	return r.module.AddTable("accgo.table", words...)
}

// directive builds an accgo_directive. Each item gets the flags in set, and not those in unset.
func (r *caller) directive(b *ir.Builder, clauses *ir.Clauses, set, unset int64) ir.Value {
	var items []ir.Value
	entries := mappedEntries(clauses)
	for _, entry := range entries {
		items = append(items, r.item(b, entry, (itemFlags(entry)|set)&^unset)...)
	}
	waitCount := int64(len(clauses.Waits))
	if clauses.WaitAll {
		waitCount = abi.WaitAll
	}
	return r.table(b, r.site(clauses.Source), cmp.Or(clauses.Async, ir.Index(abi.AsyncSync)), ir.Index(waitCount), r.table(b, clauses.Waits...),
		cmp.Or(clauses.WaitDevice, ir.Index(abi.CurrentDevice)), ir.Index(int64(len(entries))), r.table(b, items...))
}

func (r *caller) executable(b *ir.Builder, o *ir.Executable) {
	if o.Name == "declare" {
		r.callRuntime(b, "declare", r.descriptor, r.directive(b, &o.Clauses, abi.Hold, 0))
		return
	}
	directive := r.directive(b, &o.Clauses, flagIf(o.Finalize, abi.Delete), flagIf(o.IfPresent, abi.Present))
	r.callRuntime(b, strings.ReplaceAll(o.Name, " ", "_"), directive)
}

func (r *caller) control(b *ir.Builder, o *ir.Control) {
	site := r.site(o.Source)
	if o.Name != "set" || o.SetsDevice {
		name := strings.Replace(o.Name, "set", "set_device", 1)
		r.callRuntime(b, name, site, ir.Index(int64(o.Kinds)), cmp.Or(o.Number, ir.Index(abi.CurrentDevice)))
	}
	if o.DefaultAsync != nil {
		r.callRuntime(b, "set_default_async", site, o.DefaultAsync)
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
		r.require(b, o.Source, []string{"num_gangs", "num_workers", "vector_length"}[max(i-2, 0)], size, 0, "positive")
	}

	layout, entries := layOut(o.Arguments), mappedEntries(&o.Clauses)
	values := slices.Clone(o.Arguments)
	var pointers, codes []ir.Value
	for i, argument := range o.Arguments {
		if pointer, ok := argument.(*ir.DevicePointer); ok {
			item := slices.IndexFunc(entries, func(entry *ir.DataEntry) bool { return entry == pointer.Entry })
			values[i] = pointer.Host
			pointers = append(pointers, r.text(pointer.Name), ir.Index(layout.offsets[i]), ir.Index(int64(item)), ir.Index(flagIf(pointer.Dereferenced, abi.Present)))
		}
	}
	for _, code := range o.Code {
		codes = append(codes, ir.Index(int64(code.Devices)), ir.Index(abi.CodeCPU), code)
	}
	region := r.table(b, ir.Index(layout.size), ir.Index(layout.align),
		ir.Index(int64(len(pointers)/4)), r.table(b, pointers...), ir.Index(int64(len(o.Code))), r.table(b, codes...))
	launch := r.table(b, append([]ir.Value{region, pack(b, values...), b.Convert(onHost, ir.Long)}, sizes...)...)
	r.callRuntime(b, "compute", r.directive(b, &o.Clauses, 0, 0), launch)
}

// require stops the program if a value is below the least that it may be.
func (c *context) require(b *ir.Builder, source ir.Source, what string, value ir.Value, least int64, requirement string) {
	b.If(b.Compare(ir.Less, value, ir.Index(least)), func() {
		c.callRuntime(b, "bad_value", c.site(source), c.text(what), value, c.text(requirement))
	}, nil)
}
