// Package tidy removes from raised code what only clang's way of compiling, and inlining, have put there: temporaries,
// their stores, and choices between addresses. What is left is much as C would give. The user's own scalars stay in
// memory, since the passes look for the ways in which those are updated.
package tidy

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Options says what tidying may assume and change.
type Options struct {
	// KeepsVariables leaves the user's structs whole, for a debugger.
	KeepsVariables bool
	// IsFixed reports whether nothing can change one of the host's variables while the code runs. It may be nil.
	IsFixed func(*ir.Variable) bool
}

// mostRounds bounds the work. Each round sees through one more level of temporaries that point to temporaries.
const mostRounds = 16

// Region tidies a region that has no result. It may be given one that has been tidied and then changed.
func Region(region *ir.Region, options Options) {
	sink(region)
	t := tidier{Options: options}
	for round, before := 0, ""; round < mostRounds; round++ {
		t.isAtomic = atomicOps(region)
		region.Rewrite(t.simplify)
		region.RemoveUnused()
		t.splitAggregates(region)
		temporariesIn(region).Forward(region)
		joinArms(region, temporariesIn(region))
		removeDeadStores(region)
		t.countByIndex(region)
		after := census(region)
		if after == before {
			break
		}
		before = after
	}
	dropStepChecks(region)
}

type tidier struct {
	Options
	// isAtomic has the ops of atomic constructs. Their loads must stay as they are.
	isAtomic map[ir.Op]bool
}

func atomicOps(region *ir.Region) map[ir.Op]bool {
	ops := map[ir.Op]bool{}
	region.Walk(func(o ir.Op) bool {
		if directive, isDirective := o.(statement); isDirective && directive.IsAtomic() {
			for _, inner := range directive.Statement().Ops {
				ops[inner] = true
			}
		}
		return true
	})
	return ops
}

// census changes with nearly any change to a region.
func census(region *ir.Region) string {
	var kinds []byte
	region.Walk(func(o ir.Op) bool {
		kinds = append(kinds, byte(o.Type().Kind), byte(len(o.Operands())))
		return true
	})
	return string(kinds)
}

// temporariesIn returns the scalars that have no name, and that no pointer reaches.
func temporariesIn(region *ir.Region) flow.Scalars {
	uses, scalars := flow.UsesIn(region), flow.Scalars{}
	for _, alloca := range ir.All[*ir.Alloca](region) {
		if alloca.Variable == nil && uses.IsPlainScalar(alloca) {
			scalars[alloca] = true
		}
	}
	return scalars
}

// removeDeadStores drops the stores to temporaries that nothing reads.
func removeDeadStores(region *ir.Region) {
	uses, isDead := flow.UsesIn(region), map[ir.Value]bool{}
	for _, alloca := range ir.All[*ir.Alloca](region) {
		isDead[alloca] = alloca.Variable == nil && !uses.Through(alloca).Reads
	}
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if address := flow.Written(o); address == nil || !isDead[flow.Root(address)] {
			b.Append(o)
		}
		return nil
	})
	region.RemoveUnused()
}

// statement is an op whose statement runs anew for each gang or iteration.
type statement interface {
	Statement() *ir.Region
	IsAtomic() bool
}

func isRepeated(o ir.Op, region *ir.Region) bool {
	if loop, isLoop := o.(*ir.For); isLoop {
		return region == loop.Body
	}
	directive, isDirective := o.(statement)
	return isDirective && region == directive.Statement()
}

// place is where an op stands, or the op that holds it.
type place struct {
	region *ir.Region
	op     ir.Op
}

// sink moves each variable into the innermost loop or construct that holds all its uses, just before the first. Its
// declaration counts as one, and is then dropped: that is a Describe with no Variable.
func sink(region *ir.Region) {
	homes := map[*ir.Alloca][]place{}
	var walk func(region *ir.Region, path []place, isHome bool)
	walk = func(region *ir.Region, path []place, isHome bool) {
		use := func(v ir.Value, path []place) {
			if alloca, isAlloca := v.(*ir.Alloca); isAlloca && alloca.Bytes == nil {
				homes[alloca] = commonPath(homes[alloca], path)
			}
		}
		for _, o := range region.Ops {
			here := path
			if isHome {
				here = append(slices.Clip(path), place{region, o})
			}
			for _, operand := range o.Operands() {
				use(*operand, here)
			}
			for _, inner := range o.Regions() {
				if inner != nil {
					use(inner.Result, here)
					walk(inner, here, isRepeated(o, inner))
				}
			}
		}
	}
	walk(region, nil, true)
	moveVariables(region, homes)
}

// commonPath returns the places of the first use, in the regions that another use is in too.
func commonPath(first, other []place) []place {
	if first == nil {
		return other
	}
	depth := 0
	for depth < min(len(first), len(other)) && first[depth].region == other[depth].region {
		depth++
	}
	return first[:depth]
}

func moveVariables(region *ir.Region, homes map[*ir.Alloca][]place) {
	before, isMoved := map[ir.Op][]ir.Op{}, map[ir.Op]bool{}
	var walk func(region *ir.Region, isHome bool)
	walk = func(region *ir.Region, isHome bool) {
		for _, o := range region.Ops {
			// One that belongs to a clause's expression stays there.
			if alloca, isAlloca := o.(*ir.Alloca); isAlloca && isHome && len(homes[alloca]) > 0 {
				first := homes[alloca][len(homes[alloca])-1].op
				before[first], isMoved[o] = append(before[first], o), true
			}
			for _, inner := range o.Regions() {
				if inner != nil {
					walk(inner, isRepeated(o, inner))
				}
			}
		}
	}
	walk(region, true)
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		b.Append(before[o]...)
		if declaration, isDescribe := o.(*ir.Describe); !isMoved[o] && (!isDescribe || declaration.Variable != nil) {
			b.Append(o)
		}
		return nil
	})
}
