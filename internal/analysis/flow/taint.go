package flow

import (
	"slices"

	"accgo/internal/ir"
)

// Taint is the values of a region that may depend on some sources, directly, through memory or through a branch.
type Taint struct {
	region *ir.Region
	values map[ir.Value]bool
	// holders is the origins of the addresses at which a tainted value is stored.
	holders map[ir.Value]bool
}

// Spread follows sources through a region.
func Spread(region *ir.Region, sources []ir.Value) *Taint {
	t := &Taint{region: region, values: map[ir.Value]bool{}, holders: map[ir.Value]bool{}}
	t.Add(sources)
	return t
}

// Has reports whether a value is tainted.
func (t *Taint) Has(v ir.Value) bool { return t.values[v] }

// Add follows more sources.
func (t *Taint) Add(sources []ir.Value) {
	for _, source := range sources {
		t.values[source] = true
	}
	for known := 0; known < len(t.values)+len(t.holders); {
		known = len(t.values) + len(t.holders)
		t.spread(t.region, false)
	}
}

// AddAddresses follows the addresses of variables, leaving out those which are only loaded and stored.
func (t *Taint) AddAddresses(variables []ir.Value) {
	uses := UsesIn(t.region)
	t.Add(slices.DeleteFunc(slices.Clone(variables), func(v ir.Value) bool {
		private, isPrivate := v.(*ir.Private)
		return uses.IsPlainScalar(v) && !(isPrivate && private.IsSectionOfPointer())
	}))
}

// spread makes one pass over a region. isControlled says that a tainted value decides whether the region runs.
func (t *Taint) spread(region *ir.Region, isControlled bool) {
	if region == nil {
		return
	}
	for _, o := range region.Ops {
		hasTaintedOperand := t.feeds(o)
		isTainted := hasTaintedOperand || t.values[o] || t.readsHolder(o)
		for _, inner := range o.Regions() {
			t.spread(inner, isControlled || hasTaintedOperand && !ir.Is[*ir.Loop](o))
			isTainted = isTainted || inner != nil && t.values[inner.Result]
		}
		if isTainted {
			t.values[o] = true
		}
		if isTainted || isControlled {
			for _, address := range mayWrite(o) {
				t.holders[Origin(address)] = true
			}
		}
	}
}

func (t *Taint) feeds(o ir.Op) bool {
	return slices.ContainsFunc(o.Operands(), func(operand *ir.Value) bool { return t.values[*operand] })
}

func (t *Taint) readsHolder(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return t.holders[Origin(o.Address)]
	case *ir.Copy:
		return t.holders[Origin(o.From)]
	case *ir.Call:
		return slices.ContainsFunc(mayWrite(o), func(pointer ir.Value) bool { return t.holders[Origin(pointer)] })
	}
	return false
}

// mayWrite returns the addresses that an op is given and may write to.
func mayWrite(o ir.Op) []ir.Value {
	if call, isCall := o.(*ir.Call); isCall {
		isNoPointer := func(v ir.Value) bool { return v.Type().Kind != ir.PointerKind }
		return slices.DeleteFunc(slices.Clone(call.Args), isNoPointer)
	}
	if address := Written(o); address != nil {
		return []ir.Value{address}
	}
	return nil
}

// IsWrittenIn reports whether a part of the region may write at a tainted address, itself or in a call.
func (t *Taint) IsWrittenIn(part *ir.Region) bool {
	return part.Contains(func(o ir.Op) bool {
		if call, isCall := o.(*ir.Call); isCall {
			return !IsPureCall(call) && (t.feeds(call) || t.readsHolder(call))
		}
		return t.values[Written(o)]
	})
}
