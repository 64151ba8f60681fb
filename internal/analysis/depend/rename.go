package depend

// renaming gives fresh symbols to all that changes with the counter at a depth, so that one access
// can stand in two iterations at once.
type renaming struct {
	*Nest
	depth int
	names map[rune]poly
}

// rename starts a renaming for the counters around an access, from a depth inward. If iteration is not
// nil it stands for the first of them.
func (n *Nest) rename(a *access, depth int, iteration poly) *renaming {
	r := &renaming{n, depth, map[rune]poly{}}
	for _, c := range a.counters[depth-1:] {
		if c.depth == depth && iteration != nil {
			r.names[c.id] = iteration
		} else {
			r.names[c.id] = n.addCounter(c.depth, r.apply(c.high)).poly()
		}
	}
	return r
}

func (r *renaming) apply(p poly) poly {
	return p.substitute(func(id rune) poly {
		if s := r.symbol(id); r.names[id] == nil && s.depth >= r.depth {
			r.names[id] = r.add(symbol{depth: s.depth}).poly()
		}
		return r.names[id]
	})
}
