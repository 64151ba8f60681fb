package depend

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// opaque returns the symbol of a value. Values that are computed alike from the same operands share one.
func (n *Nest) opaque(v ir.Value) *symbol {
	if n.opaques[v] == nil {
		n.opaques[v] = n.number(v)
	}
	return n.opaques[v]
}

func (n *Nest) number(v ir.Value) *symbol {
	operation, operands := n.operation(v)
	s, key := n.computedFrom(v, operands)
	if operation == "" {
		return n.unnumbered(s)
	}
	key = operation + " " + key
	earlier, load := n.numbered[key], n.accessOf[v]
	if earlier != nil && (load == nil || n.reloads(n.firstLoads[earlier], load, s.depth)) {
		return earlier
	}
	if load != nil {
		s.loads = append(s.loads, load)
	}
	added := n.add(s)
	n.numbered[key] = added
	n.firstLoads[added] = load
	return added
}

// computedFrom returns what a value's operands and context say of its symbol, and a key that tells them from others.
func (n *Nest) computedFrom(v ir.Value, operands []ir.Value) (s symbol, key string) {
	s = symbol{value: v, isEarly: true}
	key = v.Type().String()
	for _, operand := range operands {
		part := n.opaque(operand)
		s.depth = max(s.depth, part.depth)
		s.isEarly = s.isEarly && part.isEarly
		s.loads = append(s.loads, part.loads...)
		s.runs = unique(slices.Concat(s.runs, part.runs))
		if len(s.loads) > mostTerms {
			panic(tooComplex{})
		}
		key += " " + string(part.id)
	}
	if at, mayRaise := n.raising[v]; mayRaise {
		runs, isSure := n.whenReached(at)
		s.isEarly = s.isEarly && isSure
		s.runs = unique(slices.Concat(s.runs, runs))
		key += fmt.Sprint(s.isEarly, s.runs)
	}
	return s, key
}

// unnumbered adds the symbol of a value that is like no other. If the nest defines it, it may differ each time.
func (n *Nest) unnumbered(s symbol) *symbol {
	if depth, isInside := n.depths[s.value]; isInside {
		s.depth = depth
		s.isEarly = false
		if call, isCall := s.value.(*ir.Call); isCall && n.results[call] != nil {
			s.loads = n.opaque(n.results[call]).loads
		}
	}
	return n.add(s)
}

// operation names what gives a value from its operands alone, and is empty if nothing does.
func (n *Nest) operation(v ir.Value) (name string, operands []ir.Value) {
	if literal, ok := v.(*ir.IntConst); ok {
		return fmt.Sprint(literal.Value), nil
	}
	o, isOp := v.(ir.Op)
	if _, isInside := n.depths[v]; !isOp || !isInside && flow.Operation(o) == "" {
		return "", nil
	}
	for _, place := range o.Operands() {
		operands = append(operands, *place)
	}
	switch o := o.(type) {
	case *ir.Load:
		if load := n.accessOf[o]; load != nil && ir.IsPure(o) && !n.isLocal(load.place, 0) {
			return "load", operands
		}
	case *ir.If:
		if ir.IsPure(o) {
			return "?:", append(operands, o.Then.Result, o.Else.Result)
		}
	}
	name = flow.Operation(o)
	if name == "" {
		return "", nil
	}
	return name, operands
}

// reloads reports whether two loads from one address may share a symbol. If a write may come between them they do
// so only where the address is the same throughout, and then every proof rests on that write's going elsewhere.
func (n *Nest) reloads(first, second *access, depth int) bool {
	from, to := slices.Index(n.accesses, first), slices.Index(n.accesses, second)
	var between []alias.Reference
	for _, a := range n.accesses[min(from, to):max(from, to)] {
		between = append(between, a.Reference)
	}
	if first.repeater != second.repeater {
		// A write later in an inner loop comes before that loop's next load.
		between = n.effects()
	}
	if n.Aliases.Changes(between, second.Reference) == alias.Apart {
		return true
	}
	if depth == 0 {
		n.reloaded = append(n.reloaded, second)
	}
	return depth == 0
}

// whenReached returns what must be at least 0 for the nest to reach an op, and whether that is enough.
func (n *Nest) whenReached(at context) (runs []poly, isSure bool) {
	for _, c := range at.counters {
		count := n.integer(c.count).poly
		if n.isEarly(count) {
			runs = append(runs, count.shifted(-1))
			continue
		}
		// A triangular loop runs if it does at its widest.
		widest := (&proof{Nest: n, isStatic: true}).highest(c.high)
		if widest == nil || !n.isEarly(widest) || c != at.counters[len(at.counters)-1] {
			return nil, false
		}
		runs = append(runs, widest)
	}
	return runs, at.isAlwaysRun()
}
