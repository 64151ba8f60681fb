package cxx

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/raise"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/structure"
)

// The store of x is known by the place of its operator. The loads of x are those whose address is computed in the same
// way. An update in which none is found is an error, so that no access is ever left plain.

func (f *function) atomic(d *raise.Directive) {
	site := d.Marked
	form := f.acc.AtomicForm(accSite(site))
	body := f.Block(func() { f.copyOps(d.Body.Ops) })
	a := &atomic{function: f, body: body}
	for _, o := range body.Ops {
		if store, isStore := o.(*ir.Store); isStore && o.Pos() == site.Atomic.Operator && !isTemporary(store.Address) {
			a.stores = append(a.stores, store)
		}
	}
	f.At = site.Statement.Start
	if len(a.stores) == 0 {
		f.Constructs.Rejectf(f.At, "what 'atomic %s' assigns must be an lvalue of scalar type", form)
	}
	result := f.Block(func() {
		if form == directive.ReadClause {
			a.read()
		} else {
			a.change(site.Atomic.Reads)
		}
	})
	structure.Repair(result)
	f.Append(result.Ops...)
}

func isTemporary(address ir.Value) bool {
	alloca, isAlloca := address.(*ir.Alloca)
	return isAlloca && alloca.Variable == nil
}

// atomic is the work on one construct.
type atomic struct {
	*function
	body *ir.Region
	// stores has that of the assignment, or one for each part of a complex number.
	stores []*ir.Store
}

// fitsProcessor reports whether an access can be atomic without a lock.
func fitsProcessor(address ir.Value, access ir.Access) bool {
	size := address.Type().Elem.Size()
	return size <= ir.Long.Size() && size&(size-1) == 0 && (access.Align == 0 || access.Align >= size)
}

func (a *atomic) read() {
	var loads []*ir.Load
	for _, store := range a.stores {
		if load := a.sourceOf(store.Value, store); load != nil {
			loads = append(loads, load)
		}
	}
	switch {
	case len(loads) == 0:
		// Clang knows the value of a constant.
		a.Append(a.body.Ops...)
	case len(loads) == 1 && fitsProcessor(loads[0].Address, loads[0].Access):
		loads[0].Ordering = ir.Relaxed
		a.Append(a.body.Ops...)
	default:
		a.underLock(loads[0].Address, func(o ir.Op) bool { return slices.Contains(ir.Values(loads), ir.Value(o)) })
	}
}

// sourceOf returns the load that a value is a conversion or some bits of, other than one of what a store replaces.
func (a *atomic) sourceOf(v ir.Value, store *ir.Store) *ir.Load {
	if load, isLoad := v.(*ir.Load); isLoad && load.Address != store.Address {
		return load
	}
	if o, isOp := v.(ir.Op); isOp && flow.Operation(o) != "" {
		for _, operand := range o.Operands() {
			if load := a.sourceOf(*operand, store); load != nil {
				return load
			}
		}
	}
	return nil
}

// change expands a write, an update or a capture.
func (a *atomic) change(reads int) {
	store := a.stores[len(a.stores)-1]
	isAccess := func(o ir.Op) bool {
		return slices.ContainsFunc(a.stores, func(s *ir.Store) bool { return a.isAccess(o, s.Address) })
	}
	isLoad := func(o ir.Op) bool { return ir.Is[*ir.Load](o) && isAccess(o) }
	loads := slices.DeleteFunc(slices.Clone(a.body.Ops), func(o ir.Op) bool { return !isLoad(o) })
	switch {
	case len(loads) < reads:
		a.Constructs.Rejectf(store.Pos(), "'atomic' cannot tell that what is read here is what is written; "+
			"bind a reference to it before the directive")
	case len(a.stores) > 1 || !fitsProcessor(store.Address, store.Access):
		a.underLock(a.stores[0].Address, isAccess)
	case len(loads) > 0:
		a.update(store, isLoad)
	default:
		store.Ordering = ir.Relaxed
		a.Append(a.body.Ops...)
	}
}

// dependents returns the ops that are some accesses, or that use what those give.
func (a *atomic) dependents(isAccess func(ir.Op) bool) map[ir.Value]bool {
	depends := map[ir.Value]bool{}
	for _, o := range a.body.Ops {
		usesOne := slices.ContainsFunc(flow.Alone(o).Free(), func(v ir.Value) bool { return depends[v] })
		depends[o] = usesOne || isAccess(o)
	}
	return depends
}

func (a *atomic) underLock(address ir.Value, isAccess func(ir.Op) bool) {
	depends, locked := a.dependents(isAccess), &ir.Region{}
	for _, o := range a.body.Ops {
		if depends[o] {
			locked.Ops = append(locked.Ops, o)
		} else {
			a.Append(o)
		}
	}
	ir.Do(&a.Builder, &ir.Critical{Address: address, Body: locked})
}

// update makes the body of an acc.atomic.update of the ops from the loads of x to its store. They are repeated after
// it, for a capture.
func (a *atomic) update(store *ir.Store, isLoad func(ir.Op) bool) {
	t := store.Value.Type()
	update := &ir.AtomicUpdate{Address: store.Address, Ordering: ir.Relaxed, MayAlias: store.MayAlias}
	update.Body = ir.NewRegion(t)
	depends, at := a.dependents(isLoad), slices.Index(a.body.Ops, ir.Op(store))
	inside, after, values := map[ir.Value]ir.Value{}, &ir.Region{}, map[ir.Value]ir.Value{}
	for _, o := range a.body.Ops[:at] {
		switch {
		case isLoad(o):
			inside[o], values[o] = update.Body.Params[0], update
		case !depends[o]:
			a.Append(o)
		case ir.IsPure(o) || ir.IsStrict(o):
			update.Body.Ops = append(update.Body.Ops, ir.CloneOp(o, inside))
			fallthrough
		default:
			after.Ops = append(after.Ops, o)
		}
	}
	update.Body.Result = store.Value
	if depends[store.Value] {
		update.Body.Result = inside[store.Value]
	}
	if update.Body.Result == nil || slices.ContainsFunc(update.Body.Free(), func(v ir.Value) bool { return depends[v] }) {
		a.Constructs.Rejectf(store.Pos(), "in 'atomic', the new value cannot come from a call that takes the old one")
	}
	a.At = store.Pos()
	ir.Emit(&a.Builder, t, update)
	for _, o := range a.body.Ops[at+1:] {
		if isLoad(o) {
			values[o] = store.Value
		} else {
			after.Ops = append(after.Ops, o)
		}
	}
	after.Replace(values)
	a.Append(after.Ops...)
}
