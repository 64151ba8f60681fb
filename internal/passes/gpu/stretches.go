package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Twice the GPU's mapping has code that one party must run, among code that others follow: the first
// thread of a team, and a kernel of one thread under the host. A stretch is a run of such code.

// standing is what an op means for the stretches around it.
type standing int

const (
	// anywhere ops may fall inside a stretch or outside.
	anywhere standing = iota
	confined
	// dividing ops end a stretch, and may have stretches inside them.
	dividing
)

// eachStretch visits a list of ops in order: each longest stretch from one confined op to another, and each op between those.
func eachStretch(ops []ir.Op, standingOf func(ir.Op) standing, stretch func(first, end int), single func(o ir.Op, s standing)) {
	standings := make([]standing, len(ops))
	for i, o := range ops {
		standings[i] = standingOf(o)
	}
	for i := 0; i < len(ops); i++ {
		if standings[i] != confined {
			single(ops[i], standings[i])
			continue
		}
		first := i
		for next := i + 1; next < len(ops) && standings[next] != dividing; next++ {
			if standings[next] == confined {
				i = next
			}
		}
		stretch(first, i+1)
	}
}

// breaksStructure reports whether control can leave an op, or enter it, other than at its ends.
func breaksStructure(o ir.Op, function *ir.Region) bool {
	alone := flow.Alone(o)
	if leaves(alone, false, false) {
		return true
	}
	labels, gotos := ir.All[*ir.Label](alone), ir.All[*ir.Goto](alone)
	if _, isLabel := o.(*ir.Label); isLabel || len(labels)+len(gotos) == 0 {
		return isLabel
	}
	return slices.ContainsFunc(ir.All[*ir.Goto](function), func(jump *ir.Goto) bool {
		return slices.Contains(gotos, jump) != slices.ContainsFunc(labels, func(label *ir.Label) bool { return label.Target == jump.Target })
	})
}

// leaves finds a return, or a break, continue or case that belongs to something outside the region.
func leaves(region *ir.Region, inLoop, inSwitch bool) bool {
	return region != nil && slices.ContainsFunc(region.Ops, func(o ir.Op) bool {
		inLoop, inSwitch := inLoop, inSwitch
		switch o := o.(type) {
		case *ir.Return:
			return true
		case *ir.Break:
			return !inLoop && !inSwitch
		case *ir.Continue:
			return !inLoop
		case *ir.Case:
			return !inSwitch
		case *ir.Switch:
			inSwitch = true
		case *ir.Loop:
			inLoop = true
		case *ir.For:
			return leaves(o.Condition, inLoop, inSwitch) || leaves(o.Body, true, inSwitch) || leaves(o.Step, inLoop, inSwitch)
		}
		return slices.ContainsFunc(o.Regions(), func(inner *ir.Region) bool { return leaves(inner, inLoop, inSwitch) })
	})
}

// handover is what a stretch leaves to the code after it.
type handover struct {
	// variables are declared in the stretch, and must be declared before it instead.
	variables []ir.Op
	body      *ir.Region
	// values are used by rest, which is what follows in the region. scalars have been stored, and may be read.
	values, scalars []ir.Value
	rest            *ir.Region
	// bounds are used by rest too. They are no data, so they are made again from their parts.
	bounds []*ir.Bounds
}

func newHandover(ops []ir.Op, first, end int, result ir.Value, isScalar func(ir.Value) bool, uses flow.Uses) *handover {
	h := &handover{body: &ir.Region{}, rest: &ir.Region{Ops: ops[end:], Result: result}}
	for _, o := range ops[first:end] {
		if isScalar(o) {
			h.variables = append(h.variables, o)
		} else {
			h.body.Ops = append(h.body.Ops, o)
		}
	}
	inside := h.body.Defined()
	var hand func(v ir.Value)
	hand = func(v ir.Value) {
		if bounds, ok := v.(*ir.Bounds); ok && inside[v] {
			h.bounds = append(h.bounds, bounds)
			for _, part := range bounds.Operands() {
				hand(*part)
			}
		} else if inside[v] && !slices.Contains(h.values, v) {
			h.values = append(h.values, v)
		}
	}
	for _, v := range h.rest.Free() {
		hand(v)
	}
	for _, store := range ir.All[*ir.Store](h.body) {
		scalar := store.Address
		if isScalar(scalar) && !inside[scalar] && !slices.Contains(h.scalars, scalar) && slices.ContainsFunc(uses[scalar], func(user ir.Op) bool {
			_, isStore := user.(*ir.Store)
			// A stretch may run again, unless the scalar is declared in it.
			return !isStore && (!inside[user] || !slices.Contains(h.variables, scalar.(ir.Op)))
		}) {
			h.scalars = append(h.scalars, scalar)
		}
	}
	return h
}

// outputs builds, at the end of the stretch, all that has to be handed over.
func (h *handover) outputs(b *ir.Builder) []ir.Value {
	outputs := slices.Clone(h.values)
	for _, scalar := range h.scalars {
		outputs = append(outputs, b.Load(scalar))
	}
	return outputs
}

// accept puts the outputs in place, once they have reached the other side. It returns the region's result.
func (h *handover) accept(b *ir.Builder, received []ir.Value) ir.Value {
	replacements := map[ir.Value]ir.Value{}
	for i, v := range h.values {
		if received[i] != v {
			replacements[v] = received[i]
		}
	}
	for _, bounds := range h.bounds {
		b.Append(ir.CloneOp(bounds, replacements))
	}
	for i, scalar := range h.scalars {
		b.Store(received[len(h.values)+i], scalar)
	}
	h.rest.Replace(replacements)
	return h.rest.Result
}
