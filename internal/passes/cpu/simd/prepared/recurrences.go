package prepared

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Where an inner loop loads what its last iteration has stored, a variable carries the value. That spares a gather, and
// takes the trip through memory out of the chain that each iteration waits for. It is predictive commoning.
//
//	for (k = 1; k < n; k++)           if (1 < n) {
//	  u[k] += c[k] * u[k - 1];   =>     t = u[0];
//	                                    for (k = 1; k < n; k++) t = u[k] += c[k] * t;
//	                                  }

// recurrence is a load, and the store that has written its place one iteration earlier.
type recurrence struct {
	load  *ir.Load
	store *ir.Store
}

// mostRecurrences is about how many values the registers can carry.
const mostRecurrences = 8

// recurrences finds those whose load and store every iteration makes, with no other write to the place between them.
func (p *promoter) recurrences() (found []recurrence) {
	if len(p.written) == 0 || p.loop.Step.Contains(p.isMoreThanCounting) {
		return nil
	}
	now, next := p.evaluators()
	stores, body := map[string]int{}, p.loop.Body.Ops
	for i, o := range p.leading {
		if store, isStore := o.(*ir.Store); isStore && !p.IsVariable(store.Address) && now.of(store.Address) != nil {
			stores[now.of(store.Address).String()] = i
		}
	}
	for i, o := range p.leading {
		load, isLoad := o.(*ir.Load)
		if !isLoad || p.IsVariable(load.Address) || p.hoister.Can(load.Address) || next.of(load.Address) == nil {
			continue
		}
		j, isStored := stores[next.of(load.Address).String()]
		if !isStored || len(found) == mostRecurrences {
			continue
		}
		store := body[j].(*ir.Store)
		isAlike := ir.Same(store.Value.Type(), load.Type()) && store.MayAlias == load.MayAlias
		if isAlike && !p.mayChange(load, body[:i]) && !p.mayChange(store, body[j+1:]) && i < j {
			found = append(found, recurrence{load, store})
		}
	}
	return found
}

// isMoreThanCounting reports whether an op of a loop's step is a branch, or writes memory.
func (p *promoter) isMoreThanCounting(o ir.Op) bool {
	return o.Regions() != nil || len(p.WrittenBy(o)) > 0
}

// mayChange reports whether some ops may write the place of a load or a store.
func (p *promoter) mayChange(access ir.Op, ops []ir.Op) bool {
	place, _ := p.ReferenceOf(access)
	return slices.ContainsFunc(ops, func(o ir.Op) bool { return p.MayReadAny(place, p.WrittenBy(o)) })
}

// evaluators returns those for the values of the running iteration and of the next. Both are in terms of what the
// variables hold when the running one starts.
func (p *promoter) evaluators() (now, next *evaluator) {
	now = newEvaluator(func(v ir.Value) bool { return p.hoister.Can(v) })
	// last has what each variable is surely left with, or nil where that depends on the path.
	last := map[ir.Value]ir.Value{}
	var starting []*ir.Load
	for i, o := range slices.Concat(p.loop.Body.Ops, p.loop.Step.Ops) {
		for _, variable := range p.Variables.AssignedIn(flow.Alone(o)) {
			last[variable] = nil
		}
		switch o := o.(type) {
		case *ir.Store:
			if isSure := i < len(p.leading) || i >= len(p.loop.Body.Ops); isSure && p.IsVariable(o.Address) {
				last[o.Address] = o.Value
			}
		case *ir.Load:
			if _, isAssigned := last[o.Address]; !isAssigned {
				starting = append(starting, o)
			}
		}
	}
	starting = slices.DeleteFunc(starting, func(load *ir.Load) bool { return last[load.Address] == nil })
	for _, load := range starting {
		now.known[load] = now.symbol(load.Address)
	}
	next = &evaluator{symbols: now.symbols, isInvariant: now.isInvariant, known: map[ir.Value]polynomial{}}
	for _, load := range starting {
		next.known[load] = now.of(last[load.Address])
	}
	return now, next
}

// carry makes the first iteration's load before the loop, and has a variable take the place of the others.
func (p *promoter) carry(r recurrence, before *ir.Builder) {
	inside, first := flow.Alone(p.loop).Defined(), map[ir.Value]ir.Value{}
	var repeat func(v ir.Value)
	repeat = func(v ir.Value) {
		if !inside[v] || first[v] != nil {
			return
		}
		for _, place := range v.(ir.Op).Operands() {
			repeat(*place)
		}
		before.Append(ir.CloneOp(v.(ir.Op), first))
	}
	repeat(r.load)
	variable := p.NewVariable(r.load.Type())
	before.Store(first[r.load], variable)
	p.loop.Body.InsertAfter(r.store, func(b *ir.Builder) { b.Store(r.store.Value, variable) })
	r.load.Address, r.load.Access = variable, ir.Access{}
}
