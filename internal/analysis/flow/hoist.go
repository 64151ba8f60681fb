package flow

import (
	"maps"
	"slices"

	"accgo/internal/ir"
)

// Hoister computes, outside a region, values that the region computes the same way each time.
type Hoister struct {
	// Inside is the values that are not visible where the copies go.
	Inside map[ir.Value]bool
	// MayLoad reports whether a load can be made early and gives the same value then. If nil, none can.
	MayLoad func(*ir.Load) bool
	// Known gives values to use in place of those inside, and gains each copy.
	Known map[ir.Value]ir.Value
	// AllWouldRun says that the region would compute each value wherever its copy runs. Otherwise a copy
	// must neither trap nor be undefined, whatever its operands are.
	AllWouldRun bool
	// OnTrap, if not nil, is given the test that the original of a division would have trapped.
	OnTrap func(b *ir.Builder, traps ir.Value)

	verdicts map[ir.Value]bool
}

// NewHoister makes a hoister for the values of a region.
func NewHoister(region *ir.Region) *Hoister {
	return &Hoister{Inside: region.Defined(), Known: map[ir.Value]ir.Value{}, verdicts: map[ir.Value]bool{}}
}

// Can reports whether every value can be computed outside.
func (h *Hoister) Can(values ...ir.Value) bool {
	return !slices.ContainsFunc(values, func(v ir.Value) bool { return !h.can(v) })
}

func (h *Hoister) can(v ir.Value) bool {
	if !h.Inside[v] || h.Known[v] != nil {
		return true
	}
	verdict, isDecided := h.verdicts[v]
	if !isDecided {
		o, isOp := v.(ir.Op)
		verdict = isOp && h.isSpeculable(o) &&
			!slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return !h.can(*place) })
		h.verdicts[v] = verdict
	}
	return verdict
}

func (h *Hoister) isSpeculable(o ir.Op) bool {
	if ir.IsStrict(o) || !h.AllWouldRun && ir.MayRaise(o) {
		return false
	}
	switch o := o.(type) {
	case *ir.Load:
		return ir.IsPure(o) && h.MayLoad != nil && h.MayLoad(o)
	case *ir.If:
		// Its arms stay conditional, so whatever they hold is as safe as it was.
		return o.Type().Kind != ir.VoidKind && h.Can(o.Then.Result, o.Else.Result)
	case *ir.GetMember, *ir.PtrStride, *ir.Cast, *ir.Binary, *ir.Compare, *ir.Select, *ir.Intrinsic, *ir.Bounds:
		return true
	}
	return false
}

// Hoist returns a value for which Can holds, building what computes it.
func (h *Hoister) Hoist(b *ir.Builder, v ir.Value) ir.Value {
	if known := h.Known[v]; known != nil {
		return known
	}
	if !h.Inside[v] {
		return v
	}
	o := v.(ir.Op)
	for _, place := range o.Operands() {
		h.Hoist(b, *place)
	}
	if choice, ok := o.(*ir.If); ok {
		arm := func(region *ir.Region) *ir.Region {
			return b.Yielding(func() ir.Value { return h.Scoped().Hoist(b, region.Result) })
		}
		h.Known[v] = b.Ternary(h.Hoist(b, choice.Condition), arm(choice.Then), arm(choice.Else))
		return h.Known[v]
	}
	clone := ir.CloneOp(o, h.Known)
	if binary, ok := clone.(*ir.Binary); ok && !h.AllWouldRun && binary.Type().IsInteger() {
		h.makeTotal(b, binary)
	}
	b.Append(clone)
	return clone
}

// makeTotal gives an op on integers a result for the operands that it has none for.
func (h *Hoister) makeTotal(b *ir.Builder, o *ir.Binary) {
	t := o.Type()
	o.NoWrap = false
	if y, isConstant := ir.AsInt(o.Y); isConstant && y > 0 {
		return
	}
	switch o.Operator {
	case ir.Div, ir.Rem:
		traps := b.Compare(ir.Equal, o.Y, ir.Number(t, 0))
		if t.Signed {
			least := b.Binary(ir.ShiftLeft, ir.Number(t, 1), ir.Number(t, int64(t.Bits()-1)))
			overflows := b.Binary(ir.And, b.Compare(ir.Equal, o.X, least), b.Compare(ir.Equal, o.Y, ir.Number(t, -1)))
			traps = b.Binary(ir.Or, traps, overflows)
		}
		if h.OnTrap != nil {
			h.OnTrap(b, traps)
		}
		o.Y = b.Select(traps, ir.Number(t, 1), o.Y)
	case ir.ShiftLeft, ir.ShiftRight:
		o.Y = b.Binary(ir.And, o.Y, ir.Number(t, int64(t.Bits()-1)))
	}
}

// Scoped returns a hoister for a nested region, whose copies are forgotten with it.
func (h *Hoister) Scoped() *Hoister {
	scoped := *h
	scoped.Known = maps.Clone(h.Known)
	return &scoped
}

// LeadingLoads returns the loads that a region makes before it stores anything but its own variables.
func LeadingLoads(region *ir.Region) map[*ir.Load]bool {
	loads := map[*ir.Load]bool{}
	for _, o := range region.Ops {
		switch o := o.(type) {
		case *ir.Load:
			loads[o] = true
		case *ir.Private, *ir.Describe:
		case *ir.Store:
			if variable, ok := o.Address.(*ir.Alloca); !ok || !slices.Contains(region.Ops, ir.Op(variable)) {
				return loads
			}
		default:
			if !ir.IsPure(o) {
				return loads
			}
		}
	}
	return loads
}
