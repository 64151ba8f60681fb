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
		return relateObjects(x.root(), y.root())
	case a.keepsOut(x, y) || a.keepsOut(y, x):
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

// Changes relates a read to the writes among some references. It is for a read that comes again after
// them, from an address that stays the same, so a write of another type counts as Apart.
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

func haveOtherTypes(x, y Reference) bool {
	if x.Class == "" || y.Class == "" {
		return false
	}
	return x.Class != y.Class || x.member.record != nil && x.member.record == y.member.record && x.member != y.member
}

// keepsOut reports whether what is known of x's root keeps y, which has another root, out of x's memory.
func (a *Analysis) keepsOut(x, y Reference) bool {
	if flow.IsObject(x.root()) {
		return !a.mayPointInto(y, x)
	}
	return a.isRestrictedFrom(x.root(), y.root())
}

func (a *Analysis) relateToUnknownCode(r Reference) Relation {
	root := r.root()
	if r.Address != nil && flow.IsObject(root) && !a.escapes(root) && !isStatic(root) {
		return Apart
	}
	return MayOverlap
}
