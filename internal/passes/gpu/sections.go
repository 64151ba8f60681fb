package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A single-threaded section is a run of ops that only one thread of the GPU may execute, such as stores outside a
// vector loop. Split makes a kernel of each in the host's code, and RunInTeams gives each in a team's code to the
// team's first thread. Both must pass the section's live-out values to the code that follows it.

// opClass is where an op may stand, with respect to single-threaded sections.
type opClass int

const (
	// uniform ops give the same result wherever they run, inside a section or outside.
	uniform opClass = iota
	// singleThreaded ops must be inside a section.
	singleThreaded
	// boundary ops must be outside. Their regions may have sections of their own.
	boundary
)

// sectionVisitor divides a region into single-threaded sections and other ops.
type sectionVisitor struct {
	classOf func(ir.Op) opClass
	// isScalar tells the variables of which the section and the code around it each have their own copy.
	isScalar func(ir.Value) bool
	uses     flow.Uses

	// section and other build what takes the place of a section, and of an op that is in none.
	section func(b *ir.Builder, s *section)
	other   func(b *ir.Builder, o ir.Op, class opClass)
}

// rebuild visits a region in order. A section starts and ends with a single-threaded op, and is as long as it can be.
func (v sectionVisitor) rebuild(region *ir.Region) {
	ops := region.Ops
	classes := make([]opClass, len(ops))
	for i, o := range ops {
		classes[i] = v.classOf(o)
	}
	b := ir.NewBuilder(0)
	for i := 0; i < len(ops); {
		b.At = ops[i].Pos()
		if classes[i] != singleThreaded {
			v.other(b, ops[i], classes[i])
			i++
			continue
		}
		end := sectionEnd(classes, i)
		rest := &ir.Region{Ops: ops[end:], Result: region.Result}
		v.section(b, v.newSection(ops[i:end], rest))
		region.Result = rest.Result
		i = end
	}
	region.Ops = b.Region.Ops
}

func sectionEnd(classes []opClass, first int) (end int) {
	for i := first; i < len(classes) && classes[i] != boundary; i++ {
		if classes[i] == singleThreaded {
			end = i + 1
		}
	}
	return end
}

// section is a single-threaded section.
type section struct {
	body *ir.Region
	// declarations is the scalars that were declared among the ops of body. They must come before it instead.
	declarations []ir.Op
	// rest is what follows in the region.
	rest *ir.Region
	// liveValues is defined in body and used in rest. liveScalars is stored in body, and may be read later.
	liveValues, liveScalars []ir.Value
	// liveBounds is used in rest too. Bounds are not data, so they are rebuilt from their parts.
	liveBounds []*ir.Bounds
}

func (v sectionVisitor) newSection(ops []ir.Op, rest *ir.Region) *section {
	s := &section{body: &ir.Region{}, rest: rest}
	for _, o := range ops {
		if v.isScalar(o) {
			s.declarations = append(s.declarations, o)
		} else {
			s.body.Ops = append(s.body.Ops, o)
		}
	}
	inside := s.body.Defined()
	for _, used := range rest.Free() {
		s.addLiveValue(used, inside)
	}
	for _, store := range ir.All[*ir.Store](s.body) {
		scalar := store.Address
		if !v.isScalar(scalar) || inside[scalar] || slices.Contains(s.liveScalars, scalar) {
			continue
		}
		// A read inside counts too, since the section may run again, unless the scalar is declared in it.
		isDeclaredHere := slices.Contains(s.declarations, scalar.(ir.Op))
		isLaterRead := func(user ir.Op) bool { return !ir.Is[*ir.Store](user) && !(inside[user] && isDeclaredHere) }
		if slices.ContainsFunc(v.uses[scalar], isLaterRead) {
			s.liveScalars = append(s.liveScalars, scalar)
		}
	}
	return s
}

func (s *section) addLiveValue(v ir.Value, inside map[ir.Value]bool) {
	bounds, isBounds := v.(*ir.Bounds)
	switch {
	case !inside[v]:
	case isBounds:
		s.liveBounds = append(s.liveBounds, bounds)
		for _, part := range bounds.Operands() {
			s.addLiveValue(*part, inside)
		}
	case !slices.Contains(s.liveValues, v):
		s.liveValues = append(s.liveValues, v)
	}
}

// liveOuts builds, at the end of the section, all the values that have to leave it.
func (s *section) liveOuts(b *ir.Builder) []ir.Value {
	values := slices.Clone(s.liveValues)
	for _, scalar := range s.liveScalars {
		values = append(values, b.Load(scalar))
	}
	return values
}

// receive makes the code after the section use the live-out values, as they have arrived there.
func (s *section) receive(b *ir.Builder, received []ir.Value) {
	replacements := map[ir.Value]ir.Value{}
	for i, v := range s.liveValues {
		if received[i] != v {
			replacements[v] = received[i]
		}
	}
	for _, bounds := range s.liveBounds {
		b.Append(ir.CloneOp(bounds, replacements))
	}
	for i, scalar := range s.liveScalars {
		b.Store(received[len(s.liveValues)+i], scalar)
	}
	s.rest.Replace(replacements)
}

// isUnstructured reports whether control can leave an op, or enter it, other than at its ends.
func isUnstructured(o ir.Op, function *ir.Region) bool {
	alone := flow.Alone(o)
	if ir.Is[*ir.Label](o) || hasOuterJump(alone, false, false) {
		return true
	}
	labels, gotos := ir.All[*ir.Label](alone), ir.All[*ir.Goto](alone)
	if len(labels)+len(gotos) == 0 {
		return false
	}
	return slices.ContainsFunc(ir.All[*ir.Goto](function), func(jump *ir.Goto) bool {
		landsInside := slices.ContainsFunc(labels, func(label *ir.Label) bool { return label.Target == jump.Target })
		return slices.Contains(gotos, jump) != landsInside
	})
}

// hasOuterJump finds a return, or a break, continue or case that belongs to something outside the region.
func hasOuterJump(region *ir.Region, inLoop, inSwitch bool) bool {
	return region != nil && slices.ContainsFunc(region.Ops, func(o ir.Op) bool {
		return isOuterJump(o, inLoop, inSwitch)
	})
}

func isOuterJump(o ir.Op, inLoop, inSwitch bool) bool {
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
		return hasOuterJump(o.Condition, inLoop, inSwitch) || hasOuterJump(o.Body, true, inSwitch) ||
			hasOuterJump(o.Step, inLoop, inSwitch)
	}
	return slices.ContainsFunc(o.Regions(), func(inner *ir.Region) bool {
		return hasOuterJump(inner, inLoop, inSwitch)
	})
}
