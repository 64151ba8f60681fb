package structure

import (
	"slices"

	"accgo/internal/ir"
)

// removeGotos replaces the gotos to some targets, each of which lies ahead of them in an enclosing region.
//
//	for (...) { if (c) goto done; A }  B  done:
//
// becomes
//
//	jumped = false;  for (...) { if (c) { jumped = true; break; } A }  if (!jumped) B
func removeGotos(region *ir.Region, targets []*ir.Target) {
	if region == nil || len(targets) == 0 {
		return
	}
	for _, o := range region.Ops {
		for _, inner := range o.Regions() {
			removeGotos(inner, targets)
		}
	}
	for {
		at := slices.IndexFunc(region.Ops, func(o ir.Op) bool {
			label, isLabel := o.(*ir.Label)
			return isLabel && slices.Contains(targets, label.Target)
		})
		if at < 0 {
			return
		}
		label := region.Ops[at].(*ir.Label)
		f := &flagger{target: label.Target}
		first := slices.IndexFunc(region.Ops[:at], f.jumps)
		b := ir.NewBuilder(label.Pos())
		b.Append(region.Ops[:first]...)
		f.flag = b.Slot(ir.Truth(false))
		f.guard(b, region.Ops[first:at], false)
		b.Append(region.Ops[at+1:]...)
		region.Ops = b.Region.Ops
	}
}

// flagger removes the gotos to one target.
type flagger struct {
	target *ir.Target
	flag   ir.Value
}

// jumps reports whether an op is such a goto, or holds one.
func (f *flagger) jumps(o ir.Op) bool {
	return (&ir.Region{Ops: []ir.Op{o}}).Contains(func(inner ir.Op) bool {
		jump, isJump := inner.(*ir.Goto)
		return isJump && jump.Target == f.target
	})
}

// guard emits some ops so that none runs after a goto. inLoop says that they are in a loop which the goto leaves.
func (f *flagger) guard(b *ir.Builder, ops []ir.Op, inLoop bool) {
	for i, o := range ops {
		if !f.jumps(o) {
			b.Append(o)
			continue
		}
		b.At = o.Pos()
		leave := func() { ir.Do(b, &ir.Break{}) }
		f.replace(b, o, inLoop)
		switch {
		case inLoop && ir.Is[*ir.Goto](o):
			leave()
		case inLoop && (&ir.Region{Ops: []ir.Op{o}}).Contains(func(o ir.Op) bool { return ir.Is[*ir.For](o) }):
			b.If(b.Load(f.flag), leave, nil)
		case !inLoop && i+1 < len(ops):
			b.If(b.Not(b.Load(f.flag)), func() { f.guard(b, ops[i+1:], false) }, nil)
			return
		}
	}
}

// replace emits what takes the place of a goto, or of an op that holds some.
func (f *flagger) replace(b *ir.Builder, o ir.Op, inLoop bool) {
	if ir.Is[*ir.Goto](o) {
		b.Store(ir.Truth(true), f.flag)
		return
	}
	for _, inner := range o.Regions() {
		if inner != nil {
			inner.Ops = b.Block(func() { f.guard(b, inner.Ops, inLoop || ir.Is[*ir.For](o)) }).Ops
		}
	}
	b.Append(o)
}
