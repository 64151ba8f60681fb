package depend

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// firstID keeps symbols clear of the runes that a string cannot hold, and all of one length.
const firstID = 0x10000

// symbol is an integer or pointer that the analysis does not look into, or the number of an iteration.
type symbol struct {
	id    rune
	value ir.Value
	// depth is that of the innermost counter that it may change with, from 1, or 0 for none.
	depth int
	// isEarly says that it can be computed before the nest.
	isEarly bool
	// loads is the memory that must stay unchanged for it to keep its value.
	loads []*access
	// runs must each be at least 0 for the nest to compute it, if that could raise a floating-point exception.
	runs []poly

	// A counter goes from low to high.
	low, high poly
	// kind says how it is computed from its candidates, if it has any.
	kind       symbolKind
	candidates []poly
	divisor    int64
}

type symbolKind uint8

const (
	plainSymbol symbolKind = iota
	// largerSymbol is the larger of two candidates.
	largerSymbol
	// quotientSymbol is its one candidate over the divisor, rounded down.
	quotientSymbol
	// fitsSymbol is 1 if no candidate can overflow 64 bits, and else 0.
	fitsSymbol
)

func (s *symbol) isCounter() bool { return s.high != nil }

// expression is an integer's value, provided that each of needs is at least 0.
type expression struct {
	poly
	needs []poly
	// wraps says that it is right only modulo the range of the integer's type.
	wraps bool
}

func (n *Nest) add(s symbol) *symbol {
	s.id = rune(firstID + len(n.symbols))
	if n.symbols = append(n.symbols, &s); len(n.symbols) > mostSymbols {
		panic(tooComplex{})
	}
	return &s
}

func (n *Nest) symbol(id rune) *symbol { return n.symbols[id-firstID] }

func (n *Nest) symbolsOf(polys ...poly) (symbols []*symbol) {
	for _, p := range polys {
		for _, id := range p.ids() {
			symbols = append(symbols, n.symbol(id))
		}
	}
	return symbols
}

func (n *Nest) depthOf(p poly) (depth int) {
	for _, s := range n.symbolsOf(p) {
		depth = max(depth, s.depth)
	}
	return depth
}

func (n *Nest) isEarly(polys ...poly) bool {
	return !slices.ContainsFunc(n.symbolsOf(polys...), func(s *symbol) bool { return !s.isEarly })
}

// opaque returns the symbol of a value. Values that are computed alike from the same operands share one.
func (n *Nest) opaque(v ir.Value) *symbol {
	if n.opaques[v] != nil {
		return n.opaques[v]
	}
	s := symbol{value: v, isEarly: true}
	operation, operands := n.operation(v)
	key := operation + " " + v.Type().String()
	for _, operand := range operands {
		part := n.opaque(operand)
		s.depth, s.isEarly, s.loads = max(s.depth, part.depth), s.isEarly && part.isEarly, append(s.loads, part.loads...)
		s.runs = unique(slices.Concat(s.runs, part.runs))
		if len(s.loads) > mostTerms {
			panic(tooComplex{})
		}
		key += " " + string(part.id)
	}
	if at, mayRaise := n.raising[v]; mayRaise {
		runs, isSure := n.whenReached(at)
		s.isEarly, s.runs = s.isEarly && isSure, unique(slices.Concat(s.runs, runs))
		key += fmt.Sprint(s.isEarly, s.runs)
	}
	load := n.accessOf[v]
	if load != nil && operation != "" {
		s.loads = append(s.loads, load)
		if earlier := n.numbered[key]; earlier != nil && !n.reloads(n.firstLoads[earlier], load, s.depth) {
			delete(n.numbered, key)
		}
	}
	if depth, isInside := n.depths[v]; isInside && operation == "" {
		s.depth, s.isEarly = depth, false
		if call, isCall := v.(*ir.Call); isCall && n.results[call] != nil {
			s.loads = n.opaque(n.results[call]).loads
		}
	}
	if operation == "" || n.numbered[key] == nil {
		n.numbered[key] = n.add(s)
		n.firstLoads[n.numbered[key]] = load
	}
	n.opaques[v] = n.numbered[key]
	return n.opaques[v]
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
		widest := (&proof{Nest: n, isStatic: true}).lowest(c.high.scaled(-1))
		if widest == nil || !n.isEarly(widest) || c != at.counters[len(at.counters)-1] {
			return nil, false
		}
		runs = append(runs, widest.scaled(-1))
	}
	return runs, at.isCertain && len(at.guards) == 0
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
	if name = flow.Operation(o); name == "" {
		return "", nil
	}
	return name, operands
}

// integer returns a value as a polynomial. Those of 64 bits never wrap, since addresses do so alike.
func (n *Nest) integer(v ir.Value) expression {
	e, done := n.expressions[v]
	if !done {
		if e = n.derive(v); e.poly == nil {
			e = expression{poly: n.opaque(v).poly()}
		}
		e.wraps = e.wraps && v.Type().Size() < 8
		n.expressions[v] = e
	}
	return e
}

func (n *Nest) derive(v ir.Value) expression {
	if v.Type().Kind != ir.IntKind || v.Type().Size() > 8 {
		return expression{}
	}
	switch o := v.(type) {
	case *ir.IntConst:
		if value := int64(ir.NewIntConst(ir.Size, o.Value).Value.Uint64()); -largestLiteral < value && value < largestLiteral {
			return expression{poly: constant(value)}
		}
	case *ir.Call:
		if n.results[o] != nil {
			return n.integer(n.results[o])
		}
	case *ir.Cast:
		from, to := o.Value.Type(), o.Type()
		if from.Kind != ir.IntKind || from.Size() > 8 {
			break
		}
		if to.Size() > from.Size() {
			e := n.exact(o.Value)
			e.wraps = from.Signed && !to.Signed
			return e
		}
		e := n.integer(o.Value)
		e.wraps = e.wraps || !ir.Same(from, to)
		return e
	case *ir.Binary:
		return n.arithmetic(o)
	}
	return expression{}
}

func (n *Nest) arithmetic(o *ir.Binary) expression {
	operand := n.integer
	if o.NoWrap {
		operand = n.exact
	}
	x, y := operand(o.X), operand(o.Y)
	e := expression{needs: unique(slices.Concat(x.needs, y.needs)), wraps: !o.NoWrap}
	switch bits, isConstant := y.asConstant(); {
	case len(x.poly)*len(y.poly) > mostTerms/4:
	case o.Operator == ir.Add:
		e.poly = x.plus(y.poly)
	case o.Operator == ir.Sub:
		e.poly = x.minus(y.poly)
	case o.Operator == ir.Mul:
		e.poly = x.times(y.poly)
	case o.Operator == ir.ShiftLeft && isConstant && 0 <= bits && bits < 31:
		e.poly = x.scaled(1 << bits)
	}
	return e
}

// exact is integer for a value that is about to be widened, so that it must not have wrapped.
func (n *Nest) exact(v ir.Value) expression {
	e := n.integer(v)
	if !e.wraps {
		return e
	}
	if !slices.ContainsFunc(n.symbolsOf(e.poly), (*symbol).isCounter) {
		return expression{poly: n.opaque(v).poly()}
	}
	least, most := limits(v.Type())
	return expression{poly: e.poly, needs: append(slices.Clip(e.needs), e.shifted(-least), constant(most).minus(e.poly))}
}

// limits returns the range of an integer type of less than 64 bits.
func limits(t *ir.Type) (least, most int64) {
	if t.Signed {
		return -1 << (t.Bits() - 1), 1<<(t.Bits()-1) - 1
	}
	return 0, 1<<t.Bits() - 1
}

func unique(polys []poly) []poly {
	seen := map[string]bool{}
	return slices.DeleteFunc(polys, func(p poly) bool {
		key := p.key()
		defer func() { seen[key] = true }()
		return seen[key]
	})
}

// tripCount returns the count of a dimension as it is when the loop runs at all.
func (n *Nest) tripCount(d ir.Dimension) expression {
	if choice, ok := d.Count.(*ir.Select); ok && ir.IsInt(choice.Else, 0) {
		return n.integer(choice.Then)
	}
	return n.integer(d.Count)
}

// valueRange is like limits, but also knows what a mask or an unsigned remainder leaves.
func valueRange(v ir.Value) (least, most int64) {
	if o, ok := v.(*ir.Binary); ok {
		switch y, _ := ir.AsInt(o.Y); {
		case y > 0 && o.Operator == ir.And:
			return 0, y
		case y > 0 && o.Operator == ir.Rem && !v.Type().Signed:
			return 0, y - 1
		}
	}
	return limits(v.Type())
}
