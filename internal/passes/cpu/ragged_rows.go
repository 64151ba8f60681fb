package cpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// The plan for ragged rows pays only if they are short and their lengths keep changing. So a launch first looks at the
// lengths of some rows in the middle of its loop.

const (
	sampledRows = 16
	// Rows pay if they are this long on average. Shorter ones leave most lanes idle, and longer ones hide their ends.
	shortestRagged, longestRagged = 3, 16
)

// sampleRows builds that test before each launch, for the inner loops that have such a plan.
func sampleRows(function *ir.Function) map[*ir.Loop]ir.Value {
	tests := map[*ir.Loop]ir.Value{}
	ir.Expand(function.Body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
		for _, s := range samplersOf(gangs) {
			tests[s.inner] = s.build(b)
		}
		b.Append(gangs)
		return nil
	})
	return tests
}

// samplersOf returns one for each such loop whose lengths can be had before the launch.
func samplersOf(gangs *ir.Gangs) (all []sampler) {
	outer := loops.LoneGangLoop(gangs)
	if outer == nil || len(outer.Dimensions) != 1 {
		return nil
	}
	for _, o := range outer.Body.Ops {
		inner, _ := o.(*ir.Loop)
		if plan := planOf(inner); !isVectorized(plan) || plan.Ragged == nil || len(inner.Dimensions) != 1 {
			continue
		}
		s, d := sampler{gangs, outer, inner}, outer.Dimensions[0]
		if pass.LaunchHoister(gangs).Can(d.First, d.Step, d.Count) && s.hoisterAt(d.First).Can(s.length()) {
			all = append(all, s)
		}
	}
	return all
}

type sampler struct {
	gangs        *ir.Gangs
	outer, inner *ir.Loop
}

func (s sampler) length() ir.Value { return s.inner.Dimensions[0].Count }

// hoisterAt computes the values of the iteration that has some counter. It makes only the loads that the iteration
// would, before the launch has had any effect.
func (s sampler) hoisterAt(counter ir.Value) *flow.Hoister {
	var leading []ir.Op
	for _, o := range slices.Concat(s.gangs.Body.Ops, s.outer.Body.Ops) {
		store, isStore := o.(*ir.Store)
		isLocal := isStore && ir.Is[*ir.Alloca](store.Address) || ir.Is[*ir.Describe](o)
		if o != ir.Op(s.outer) && !isLocal && !ir.IsPure(o) {
			break
		}
		leading = append(leading, o)
	}
	hoister := flow.NewHoister(s.gangs.Body)
	hoister.Known[s.outer.Body.Params[0]] = counter
	hoister.MayLoad = func(load *ir.Load) bool {
		return slices.Contains(leading, ir.Op(load)) && flow.IsFromOutside(load.Address)
	}
	return hoister
}

func (s sampler) build(b *ir.Builder) ir.Value {
	hoister, d := pass.LaunchHoister(s.gangs), s.outer.Dimensions[0]
	d.First, d.Step, d.Count = hoister.Hoist(b, d.First), hoister.Hoist(b, d.Step), hoister.Hoist(b, d.Count)
	total, changes, last := b.Slot(ir.Index(0)), b.Slot(ir.Index(0)), b.Slot(ir.Index(0))
	add := func(v, sum ir.Value) { b.Store(b.Binary(ir.Add, b.Load(sum), b.Convert(v, ir.Long)), sum) }
	// A short loop gets no sample.
	first := b.Binary(ir.Div, d.Count, ir.Index(2))
	isLong := b.Compare(ir.GreaterEqual, first, ir.Index(sampledRows))
	end := b.Select(isLong, b.Binary(ir.Add, first, ir.Index(sampledRows)), first)
	b.Count(first, end, func(row ir.Value) {
		length := s.hoisterAt(b.CounterAt(d, row)).Hoist(b, s.length())
		add(length, total)
		add(b.Compare(ir.NotEqual, length, b.Load(last)), changes)
		b.Store(length, last)
	}).AsWritten = true
	isLongEnough := b.Compare(ir.GreaterEqual, b.Load(total), ir.Index(shortestRagged*sampledRows))
	isShort := b.Compare(ir.LessEqual, b.Load(total), ir.Index(longestRagged*sampledRows))
	keepsChanging := b.Compare(ir.Greater, b.Load(changes), ir.Index(sampledRows/2))
	return b.Binary(ir.And, keepsChanging, b.Binary(ir.And, isLongEnough, isShort))
}
