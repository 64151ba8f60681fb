package depend

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// poly is a polynomial in symbols: the coefficient of each product. It is never changed once made.
type poly map[product]int64

// product has the id of each factor, in order. The empty one is 1.
type product string

func constant(n int64) poly { return poly{}.plusTerm("", n) }

func (s *symbol) poly() poly { return poly{product(s.id): 1} }

// plusTerm changes p, so it is only for one that is being made.
func (p poly) plusTerm(factors product, coefficient int64) poly {
	p[factors] += coefficient
	if p[factors] == 0 {
		delete(p, factors)
	}
	if len(p) > mostTerms {
		panic(tooComplex{})
	}
	return p
}

func (p poly) plus(q poly) poly {
	sum := maps.Clone(p)
	for factors, coefficient := range q {
		sum.plusTerm(factors, coefficient)
	}
	return sum
}

func (p poly) minus(q poly) poly    { return p.plus(q.scaled(-1)) }
func (p poly) shifted(n int64) poly { return p.plus(constant(n)) }
func (p poly) scaled(n int64) poly  { return p.times(constant(n)) }

func (p poly) times(q poly) poly {
	result := poly{}
	for x, a := range p {
		for y, b := range q {
			if math.Abs(float64(a)*float64(b)) > largestCoefficient {
				panic(tooComplex{})
			}
			factors := []rune(x + y)
			slices.Sort(factors)
			result.plusTerm(product(factors), a*b)
		}
	}
	return result
}

func (p poly) asConstant() (int64, bool) {
	n, hasConstant := p[""]
	return n, len(p) == 0 || len(p) == 1 && hasConstant
}

// products lists the terms from the highest degree down.
func (p poly) products() []product {
	byDegree := func(x, y product) int { return cmp.Or(len(y)-len(x), cmp.Compare(y, x)) }
	return slices.SortedFunc(maps.Keys(p), byDegree)
}

// ids lists the symbols, oldest first.
func (p poly) ids() (ids []rune) {
	for factors := range p {
		ids = append(ids, []rune(factors)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (p poly) has(s *symbol) bool { return slices.Contains(p.ids(), s.id) }

// split returns the parts of coefficient*s + rest, unless a higher power of s appears.
func (p poly) split(s *symbol) (coefficient, rest poly, isLinear bool) {
	coefficient, rest = poly{}, poly{}
	for factors, n := range p {
		if others, divides := factors.over(product(s.id)); divides {
			coefficient[others] = n
		} else {
			rest[factors] = n
		}
	}
	return coefficient, rest, !coefficient.has(s)
}

// over divides one product by another.
func (x product) over(y product) (quotient product, divides bool) {
	for _, factor := range y {
		before, after, found := strings.Cut(string(x), string(factor))
		if !found {
			return "", false
		}
		x = product(before + after)
	}
	return x, true
}

// substitute replaces the symbols for which with does not return nil.
func (p poly) substitute(with func(id rune) poly) poly {
	replacements := map[rune]poly{}
	for _, id := range p.ids() {
		replacements[id] = with(id)
		if replacements[id] == nil {
			replacements[id] = poly{product(id): 1}
		}
	}
	result := poly{}
	for factors, coefficient := range p {
		term := constant(coefficient)
		for _, id := range factors {
			term = term.times(replacements[id])
		}
		result = result.plus(term)
	}
	return result
}

// with replaces one symbol.
func (p poly) with(s *symbol, value poly) poly {
	return p.substitute(func(id rune) poly {
		if id == s.id {
			return value
		}
		return nil
	})
}

// modulo takes from p as many multiples of a non-zero divisor as long division finds.
func (p poly) modulo(divisor poly) poly {
	leading := divisor.products()[0]
	for changed := true; changed; {
		changed = false
		for _, factors := range p.products() {
			quotient, divides := factors.over(leading)
			if multiple := p[factors] / divisor[leading]; divides && multiple != 0 {
				p = p.minus(divisor.times(poly{quotient: multiple}))
				changed = true
				break
			}
		}
	}
	return p
}

// likelySign is the sign that p has when its symbols are large and positive, as sizes are.
func (p poly) likelySign() int64 {
	if len(p) > 0 && p[p.products()[0]] < 0 {
		return -1
	}
	return 1
}

// grows reports whether some symbol can make p larger by being larger.
func (p poly) grows() bool {
	for factors, coefficient := range p {
		if factors != "" && coefficient > 0 {
			return true
		}
	}
	return false
}

// at evaluates p.
func (p poly) at(values map[rune]float64) (sum float64) {
	for _, factors := range p.products() {
		term := float64(p[factors])
		for _, id := range factors {
			term *= values[id]
		}
		sum += term
	}
	return sum
}

func (p poly) key() string {
	var text []byte
	for _, each := range slices.Sorted(maps.Keys(p)) {
		text = strconv.AppendInt(append(strconv.AppendQuote(text, string(each)), ':'), p[each], 10)
	}
	return "[" + string(text) + "]"
}

func (p poly) equals(q poly) bool { return maps.Equal(p, q) }

// unique drops the repeats from a list, in place.
func unique(polys []poly) []poly {
	if len(polys) < 2 {
		return polys
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(polys, func(p poly) bool {
		key := p.key()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
}

func abs(n int64) int64 { return max(n, -n) }
