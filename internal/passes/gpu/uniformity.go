package gpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Which ops of a team's code each thread may run for itself.

// effects is the kinds of access to memory that a team's threads have in common.
type effects struct{ reads, writes bool }

var anyEffects = effects{reads: true, writes: true}

func (e effects) union(other effects) effects {
	return effects{reads: e.reads || other.reads, writes: e.writes || other.writes}
}

// conflictsWith reports whether a barrier must stand between two sets of accesses.
func (e effects) conflictsWith(next effects) bool {
	return e.writes && next.reads || next.writes && (e.reads || e.writes)
}

// classifier classifies the ops of a body that a team runs.
type classifier struct {
	body *ir.Region
	uses flow.Uses
	// scalars is the variables of which every thread has its own copy.
	scalars map[ir.Value]bool
}

func newClassifier(body *ir.Region) *classifier {
	c := &classifier{body: body, uses: flow.UsesIn(body), scalars: map[ir.Value]bool{}}
	for _, variable := range ir.All[*ir.Alloca](body) {
		c.scalars[variable] = c.uses.IsPlainScalar(variable)
	}
	for _, loop := range ir.All[*ir.Loop](body) {
		for _, partial := range loop.Partials {
			c.scalars[partial.Variable] = true
		}
	}
	return c
}

// isCollective reports whether all of a team must run an op together. After ExpandCopies, that is so of every loop.
func isCollective(o ir.Op) bool { return ir.Is[*ir.Loop](o) || isTeamCall(o) }

func (c *classifier) of(o ir.Op) opClass {
	switch {
	case flow.Alone(o).Contains(isCollective) || isUnstructured(o, c.body):
		return boundary
	case c.effectsOf(o).writes:
		return singleThreaded
	}
	return uniform
}

// effectsOf takes for a write whatever must not happen once for each thread.
func (c *classifier) effectsOf(o ir.Op) (e effects) {
	inside := flow.Alone(o).Defined()
	isCommon := func(address ir.Value) bool {
		root := flow.Root(address)
		return !c.scalars[root] && !(ir.Is[*ir.Alloca](root) && inside[root])
	}
	flow.Alone(o).Walk(func(o ir.Op) bool {
		e = e.union(ownEffects(o, isCommon))
		return true
	})
	return e
}

func ownEffects(o ir.Op, isCommon func(address ir.Value) bool) effects {
	switch o := o.(type) {
	case *ir.Load:
		if isCommon(o.Address) {
			return effects{reads: !o.ReadOnly, writes: !ir.IsPure(o)}
		}
	case *ir.Store, *ir.Fill:
		return effects{writes: isCommon(flow.Written(o))}
	case *ir.Copy:
		return effects{reads: isCommon(o.From), writes: isCommon(o.To)}
	case *ir.AtomicUpdate, *ir.Critical:
		return anyEffects
	case *ir.Call:
		if !flow.IsPureCall(o) {
			return anyEffects
		}
	}
	return effects{}
}
