// Package alias tells whether two accesses may touch the same memory. Every pass asks here.
//
// It relies on four facts of C, and on nothing about subscripts:
//
//   - A pointer reaches only an object whose address has escaped, and that is large enough for the access.
//   - A declared object keeps its type. Other memory takes the type that was last stored in it.
//   - An object that is declared const is never written.
//   - What is written through a restrict pointer is reached only by pointers made from it, while its block runs.
package alias

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Relation is what is known of two accesses, of which at least one writes. A greater one says less.
type Relation uint8

const (
	// Apart accesses have no byte in common.
	Apart Relation = iota
	// OtherType means that neither can read what the other wrote. But one may overwrite what the other read
	// or wrote, as a conversion in place does.
	OtherType
	// MayOverlap depends on the value of some pointer.
	MayOverlap
	// SameRoot accesses are within one object, or go through one pointer, so it depends on their subscripts.
	SameRoot
)

// Analysis answers for the accesses of one execution of a construct or routine.
type Analysis struct {
	// Uses is that of the whole construct or routine. Without it, any local variable may have escaped.
	Uses flow.Uses
	// safePointers treats each of the host's pointers as restrict.
	safePointers bool
	// predates reports whether a pointer had its value before a local object came to be.
	predates func(pointer, object ir.Value) bool

	// summaries caches what each routine touches.
	summaries map[*ir.Function][]Reference
}

// New makes the analysis of a construct's or a routine's body.
func New(body *ir.Region, safePointers bool) *Analysis {
	return &Analysis{
		Uses: flow.UsesIn(body), safePointers: safePointers, summaries: map[*ir.Function][]Reference{},
		predates: func(pointer, _ ir.Value) bool {
			param, _ := pointer.(*ir.Param)
			return slices.Contains(body.Params, param)
		},
	}
}

// Outlined makes an analysis for a part of an outlined function, whose other uses of variables are not in sight.
// predates may be nil.
func Outlined(safePointers bool, predates func(pointer, object ir.Value) bool) *Analysis {
	return &Analysis{safePointers: safePointers, predates: predates, summaries: map[*ir.Function][]Reference{}}
}

// Include adds the uses in a copy of a routine's body, which is then analysed as if it were inlined.
func (a *Analysis) Include(body *ir.Region) {
	for v, users := range flow.UsesIn(body) {
		a.Uses[v] = append(a.Uses[v], users...)
	}
}

// Relate compares two accesses that may belong to different iterations of any loops.
func (a *Analysis) Relate(x, y Reference) Relation {
	switch {
	case x.Writes && isConstant(y.root()) || y.Writes && isConstant(x.root()):
		return Apart
	case x.Address == nil:
		return a.relateToUnknownCode(y)
	case y.Address == nil:
		return a.relateToUnknownCode(x)
	case x.root() == y.root() || areSameVariable(x.root(), y.root()):
		return SameRoot
	case flow.IsObject(x.root()) && flow.IsObject(y.root()):
		return a.relateAccessesOfObjects(x, y)
	case a.keepsOut(x, y) || a.keepsOut(y, x):
		return Apart
	case haveOtherTypes(x, y):
		return OtherType
	}
	return MayOverlap
}

// relateAccessesOfObjects is for two different roots. One that has no declaration in sight is much like a pointer.
func (a *Analysis) relateAccessesOfObjects(x, y Reference) Relation {
	isHidden := func(r Reference) bool { return hostObject(r.root()) != nil && !a.escapes(r.root()) }
	switch relation := relateObjects(x.root(), y.root()); {
	case relation == Apart || !isReferent(x.root()) && !isReferent(y.root()):
		return relation
	case isHidden(x) || isHidden(y):
		return Apart
	case haveOtherTypes(x, y):
		return OtherType
	}
	return MayOverlap
}

// RelateInIteration compares two accesses for which each value in their addresses is the same.
func (a *Analysis) RelateInIteration(x, y Reference) Relation {
	relation := a.Relate(x, y)
	switch {
	case relation <= OtherType || x.Address == nil || y.Address == nil:
		return relation
	case areAtDifferentOffsets(x, y):
		return Apart
	case haveOtherTypes(x, y):
		return OtherType
	}
	return relation
}

// Changes tells whether the writes among some references may change what a read gives, if it keeps its address and
// its place among them. A write of another type then counts as Apart, since C lets nothing read what that has left.
func (a *Analysis) Changes(references []Reference, read Reference) (worst Relation) {
	for _, r := range references {
		if !r.Writes {
			continue
		}
		if relation := a.RelateInIteration(r, read); relation > OtherType {
			worst = max(worst, relation)
		}
	}
	return worst
}

// root returns the object or pointer that a reference's address is computed from.
func (r Reference) root() ir.Value {
	if r.Origin != nil {
		return r.Origin
	}
	return flow.Root(r.Address)
}

// haveOtherTypes reports whether two accesses are of different alias classes, or of different members of one struct.
func haveOtherTypes(x, y Reference) bool {
	if x.Class == "" || y.Class == "" {
		return false
	}
	areOfOneStruct := x.member.record != nil && x.member.record == y.member.record
	return x.Class != y.Class || areOfOneStruct && x.member != y.member
}

// keepsOut reports whether what is known of x's root keeps y, which has another root, out of x's memory.
func (a *Analysis) keepsOut(x, y Reference) bool {
	if flow.IsObject(x.root()) {
		return !a.mayPointInto(y, x)
	}
	return a.isRestrictedFrom(x.root(), y.root())
}

// relateToUnknownCode compares an access with code that reaches every global, and whatever has escaped.
func (a *Analysis) relateToUnknownCode(r Reference) Relation {
	root := r.root()
	if r.Address != nil && flow.IsObject(root) && !a.escapes(root) && !isStatic(root) {
		return Apart
	}
	return MayOverlap
}
