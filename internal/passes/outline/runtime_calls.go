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
	// descriptor is the struct accgo_module.
	descriptor *ir.Global
	// function is the one being rewritten.
	function *ir.Function
}

// RuntimeCalls turns each directive into a call of the runtime, with records that describe its clauses:
//
//	%in = acc.copyin varPtr(%a) bounds(%b)
//	acc.enter_data dataOperands(%in)
//
// becomes
//
//	%items = an accgo_item for %a
//	%directive = an accgo_directive with %items
//	cir.call @accgo1_enter_data(%directive)
//
// It also adds the functions by which the host's code registers the module and ends a data construct.
func RuntimeCalls(c *pass.Context) {
	r := &caller{Context: c}
	r.descriptor = c.Module.AddTable("accgo.module", abi.Words(abi.ModuleOf(c.Module))...)
	c.Module.Descriptor = r.descriptor
	features := r.features()
	for _, function := range c.Module.Functions {
		r.function = function
		if function.Role == ir.HostCode {
			guardByCondition(function.Body)
		}
		function.Body.Rewrite(r.lower)
	}
	register := r.addHostFunction(abi.RegisterFunction)
	c.CallRuntime(register, rt.Register, r.descriptor)
	r.registerStatics(register)
	if features != 0 {
		c.CallRuntime(register, rt.Require, ir.Index(features))
	}
	unregister := r.addHostFunction(abi.UnregisterFunction)
	c.CallRuntime(unregister, rt.Unregister, r.descriptor)
	if targets := r.simTargets(); targets != nil {
		c.CallRuntime(register, rt.AddTargets, targets)
		c.CallRuntime(unregister, rt.RemoveTargets, targets)
	}
	dataEnd := r.addHostFunction(abi.DataEndFunction, ir.Address)
	c.CallRuntime(dataEnd, rt.DataEnd, dataEnd.Region.Params[0])
}

// simTargets adds the table of the routines that pointers may stand for on sim. It returns nil if there are none.
func (r *caller) simTargets() *ir.Global {
	var pairs []abi.Target
	for _, routine := range r.Targets(device.Sim) {
		pairs = append(pairs, abi.Target{Function: routine.TargetOf, Routine: routine})
	}
	if len(pairs) == 0 {
		return nil
	}
	table := r.Module.AddTable("accgo.targets", abi.Words(abi.Targets{Count: int64(len(pairs)), Pairs: pairs})...)
	table.Writable = true
	return table
}

// features returns what the module needs of the whole program.
func (r *caller) features() int64 {
	module := r.Module
	isCaptured := func(entry *ir.DataEntry) bool { return entry.Modifiers.Has(ir.Capture) }
	captures := func(f *ir.Function) bool { return slices.ContainsFunc(ir.All[*ir.DataEntry](f.Body), isCaptured) }
	return abi.FlagIf(r.UnifiedMemory, abi.Unified) |
		abi.FlagIf(slices.ContainsFunc(module.Functions, captures), abi.Captures) |
		abi.FlagIf(module.AsksForPlaces, abi.GangNumbers) |
		abi.FlagIf(module.KnowsOnlyNvidia, abi.SimIsNvidia)
}

// addHostFunction adds a function for the host's code to call, and returns a builder of its body.
func (r *caller) addHostFunction(name string, params ...*ir.Type) *ir.Builder {
	function := r.Module.AddFunction(name, ir.FunctionOf(ir.Void, params...), ir.HostCode)
	return &ir.Builder{Region: function.Body}
}

// guardByCondition puts all of a data directive's site that follows the value of its if clause under that
// condition, so that the other clauses are not evaluated when it is false.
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
		// They become part of the records of the directive that lists them.
	case *ir.Data:
		handle := r.CallRuntime(b, rt.DataBegin, r.directive(b, &o.Clauses, flagChange{}))
		ir.Do(b, &ir.Return{Value: handle})
	case *ir.Executable:
		r.executable(b, o)
	case *ir.Compute:
		r.compute(b, o)
	case *ir.Control:
		r.control(b, o)
	case *ir.UseDevice:
		flags := ir.Index(abi.FlagIf(!o.IfPresent, abi.Present))
		return r.CallRuntime(b, rt.UseDevice, r.Site(o.Source), r.Module.Text(o.Name), flags, o.Host)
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
func (r *caller) table(b *ir.Builder, words []ir.Value) ir.Value {
	switch {
	case len(words) == 0:
		return ir.Null
	case slices.ContainsFunc(words, func(word ir.Value) bool { return !ir.IsConstant(word) }):
		return abi.Pack(b, words...)
	}
	return r.Module.AddTable("accgo.table", words...)
}

// flagChange is the flags that a directive sets and clears in each of its items.
type flagChange struct{ set, clear int64 }

// directive returns the address of an accgo_directive.
func (r *caller) directive(b *ir.Builder, clauses *ir.Clauses, change flagChange) ir.Value {
	var items []abi.Item
	for _, entry := range abi.MappedEntries(clauses) {
		items = append(items, r.item(b, entry, (itemFlags(entry)|change.set)&^change.clear))
	}
	directive := abi.Directive{
		Site:       r.Site(clauses.Source),
		Async:      cmp.Or(clauses.Async, ir.Index(abi.AsyncSync)),
		WaitCount:  int64(len(clauses.Waits)),
		Waits:      r.table(b, clauses.Waits),
		WaitDevice: cmp.Or(clauses.WaitDevice, ir.Index(abi.CurrentDevice)),
		ItemCount:  int64(len(items)),
		Items:      r.table(b, abi.Words(items...)),
	}
	if clauses.WaitAll {
		directive.WaitCount = abi.WaitAll
	}
	return r.table(b, abi.Words(directive))
}

var entryPoints = map[ir.Directive]*rt.Function{
	ir.EnterData: rt.EnterData, ir.ExitData: rt.ExitData, ir.Update: rt.Update, ir.Wait: rt.Wait,
	ir.Init: rt.Init, ir.Shutdown: rt.Shutdown, ir.Set: rt.SetDevice,
}

func (r *caller) executable(b *ir.Builder, o *ir.Executable) {
	if o.Directive == ir.Shape {
		for _, member := range o.Entries() {
			r.CallRuntime(b, rt.ShapeMember, r.function.Body.Params[1], r.table(b, abi.Words(r.item(b, member, 0))))
		}
		return
	}
	if o.Directive == ir.Declare {
		r.CallRuntime(b, rt.Declare, r.descriptor, r.directive(b, &o.Clauses, flagChange{set: abi.Hold}))
		return
	}
	change := flagChange{set: abi.FlagIf(o.Finalize, abi.Delete), clear: abi.FlagIf(o.IfPresent, abi.Present)}
	r.CallRuntime(b, entryPoints[o.Directive], r.directive(b, &o.Clauses, change))
}

func (r *caller) control(b *ir.Builder, o *ir.Control) {
	site := r.Site(o.Source)
	if o.Directive != ir.Set || o.SetsDevice {
		number := cmp.Or(o.Number, ir.Index(abi.CurrentDevice))
		r.CallRuntime(b, entryPoints[o.Directive], site, ir.Index(int64(o.Kinds)), number)
	}
	if o.DefaultAsync != nil {
		r.CallRuntime(b, rt.SetDefaultAsync, site, o.DefaultAsync)
	}
}
