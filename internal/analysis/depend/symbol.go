package depend

import (
	"slices"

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
	// largerSymbol is the larger of two candidates.
	largerSymbol symbolKind = iota + 1
	// quotientSymbol is its one candidate over the divisor, rounded down.
	quotientSymbol
	// fitsSymbol is 1 if no candidate can overflow 64 bits, and else 0.
	fitsSymbol
)

func (s *symbol) isCounter() bool { return s.high != nil }

// isData reports whether a symbol is a value that only running the nest can tell.
func (s *symbol) isData() bool { return !s.isCounter() && !s.isEarly }

func (n *Nest) add(s symbol) *symbol {
	if len(n.symbols) >= mostSymbols {
		panic(tooComplex{})
	}
	s.id = rune(firstID + len(n.symbols))
	n.symbols = append(n.symbols, &s)
	return &s
}

// addCounter makes a symbol that goes from 0 to high.
func (n *Nest) addCounter(depth int, high poly) *symbol {
	return n.add(symbol{depth: depth, low: poly{}, high: high})
}

// larger returns a symbol for the larger of two polynomials that can be had before the nest.
func (n *Nest) larger(x, y poly) poly {
	key := "max " + x.key() + y.key()
	if n.numbered[key] == nil {
		n.numbered[key] = n.add(symbol{kind: largerSymbol, isEarly: true, candidates: []poly{x, y}})
	}
	return n.numbered[key].poly()
}

func (n *Nest) smaller(x, y poly) poly { return n.larger(x.scaled(-1), y.scaled(-1)).scaled(-1) }

// quotient returns a symbol for a polynomial over a positive number, rounded down.
func (n *Nest) quotient(dividend poly, divisor int64) poly {
	return n.add(symbol{kind: quotientSymbol, isEarly: true, candidates: []poly{dividend}, divisor: divisor}).poly()
}

// fits returns a symbol that is 1 if some polynomials can be computed without overflow, and else 0.
func (n *Nest) fits(polys ...poly) poly {
	return n.add(symbol{kind: fitsSymbol, isEarly: true, candidates: polys}).poly()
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

// countersOf returns the counters in a polynomial, outermost first.
func (n *Nest) countersOf(p poly) []*symbol {
	return slices.DeleteFunc(n.symbolsOf(p), func(s *symbol) bool { return !s.isCounter() })
}

func (n *Nest) hasData(p poly) bool { return slices.ContainsFunc(n.symbolsOf(p), (*symbol).isData) }

// depthOf returns the depth of the innermost counter that a polynomial may change with.
func (n *Nest) depthOf(p poly) (depth int) {
	for _, s := range n.symbolsOf(p) {
		depth = max(depth, s.depth)
	}
	return depth
}

// isEarly reports whether some polynomials can be computed before the nest.
func (n *Nest) isEarly(polys ...poly) bool {
	return !slices.ContainsFunc(n.symbolsOf(polys...), func(s *symbol) bool { return !s.isEarly })
}
